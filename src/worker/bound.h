/* The tolerance of each output of an example. docs/signatures.md explains the automatic one. */
#ifndef WORKER_BOUND_H
#define WORKER_BOUND_H

#include "worker/workspace.h"

/* Sets example->tolerance and example->cancels. It may run the reference once more, in the host's
 * work buffers. */
int bound_outputs(struct workspace *workspace, struct example *example);

/* Whether a float of the expected output is not finite, or nearly too large to be. */
bool bound_overflows(const struct workspace *workspace, const struct example *example);

#endif
