/* A variant in the place of a reference that would be too slow. The supervisor has held it to the
 * reference on smaller workloads. */
#ifndef WORKER_STAND_IN_H
#define WORKER_STAND_IN_H

#include "worker/protocol.h"
#include "worker/workspace.h"

/* Makes the example's expected output in the host's memory. Its input is ready on the stand-in's
 * side. -1 sets *failure. */
int stand_in_answer(struct workspace *workspace, struct example *example, struct answer *failure);

#endif
