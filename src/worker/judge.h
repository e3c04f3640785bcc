/* Outputs that no comparison word for word can settle: unordered ones, and those that the suite's
 * own hook judges. */
#ifndef WORKER_JUDGE_H
#define WORKER_JUDGE_H

#include "worker/workspace.h"

bool judge_is_needed(const struct assay_job *job);

/* NULL where those outputs, in the host's work buffers, are right for the example; or else what is
 * wrong, which the caller frees. Raises *worst as unordered_compare does. */
char *judge_outputs(const struct workspace *workspace, const struct example *example, float *worst);

#endif
