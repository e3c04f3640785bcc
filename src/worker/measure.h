/* Times a case. */
#ifndef WORKER_MEASURE_H
#define WORKER_MEASURE_H

#include "worker/runner.h"

/* Fills the measurement, but only where every call was right. With `once`, the variant's first call
 * is its one sample. */
int measure(struct runner *runner, bool once, struct measurement *measurement);

#endif
