/* Times a case. */
#ifndef WORKER_MEASURE_H
#define WORKER_MEASURE_H

#include "worker/runner.h"

/* Fills the measurement, but only where every call was right. */
int measure(struct runner *runner, enum sampling sampling, struct measurement *measurement);

/* Where the reference gets one sample, the call that made the workload's own example can be it.
 * Returns whether it is; that example is in hand. */
bool measure_by_example(struct workspace *workspace, enum sampling sampling,
                        struct measurement *measurement);

#endif
