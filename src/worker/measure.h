/* Times a case. */
#ifndef WORKER_MEASURE_H
#define WORKER_MEASURE_H

#include "worker/runner.h"

/* Adds the measured fields of a report's row to `row`, but only where every call was right. With
 * `once` there is no warm-up and a single sample. */
int measure(struct runner *runner, bool once, json_t *row);

#endif
