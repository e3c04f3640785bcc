/* The calls that `assay check` makes of one case. */
#ifndef WORKER_CHECKS_H
#define WORKER_CHECKS_H

#include "worker/runner.h"

/* `repeats` asks for further calls; past the first ROUND_SAMPLES, only while the device's patience
 * lasts. `ungated` lists the variants that wait for the GPU, and may gain this one. */
int checks_run(struct runner *runner, unsigned repeats, variant_list *ungated);

/* Whether checks_run would put the inputs beside unmapped pages, on a device that can. */
bool checks_want_fences(const struct assay_job *job);

#endif
