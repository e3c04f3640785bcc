/* Both ends of an example's way from a maker, which supervisor/makers.h describes, to the worker
 * that times the variants. The worker reads it straight from the maker's memory. */
#ifndef WORKER_HANDOVER_H
#define WORKER_HANDOVER_H

#include "worker/protocol.h"
#include "worker/workspace.h"

/* Serves MODE_MAKE. The example stays where it is until the maker's next order. */
struct answer handover_make(struct workspace *workspace, const struct order *order);

/* Takes over the examples that the order names. One that cannot be read is simply not in hand, and
 * is made here when it is needed. */
void handover_take(struct workspace *workspace, const struct order *order);

#endif
