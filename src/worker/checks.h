/* The calls that `assay check` makes of one case. */
#ifndef WORKER_CHECKS_H
#define WORKER_CHECKS_H

#include "worker/runner.h"

/* Past the first ROUND_SAMPLES, the order's repeats are made only while the device's patience
 * lasts. */
int checks_run(struct runner *runner, const struct order *order);

/* Whether checks_run would put the inputs beside unmapped pages, on a device that can. */
bool checks_want_fences(const struct assay_job *job);

#endif
