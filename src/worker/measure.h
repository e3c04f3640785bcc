/* Times a case. */
#ifndef WORKER_MEASURE_H
#define WORKER_MEASURE_H

#include "worker/trial.h"

/* Adds the measured fields of a report's row to `row`, but only where every call was right. With
 * `once` there is no warm-up and a single sample. */
int measure(struct trial *trial, bool once, json_t *row);

#endif
