/* Makes an input and the reference's answer to it, and holds the suite's hooks to the rules that
 * bind a variant. */
#ifndef WORKER_EXAMPLE_H
#define WORKER_EXAMPLE_H

#include "worker/protocol.h"
#include "worker/workspace.h"

/* The example of that draw, ready on that side; it is made unless it is in hand, and again
 * where the host wants one that only the GPU has. NULL sets *failure, which blames the suite or the
 * machine. */
struct example *example_get(struct workspace *workspace, uint64_t draw, enum side side,
                            struct answer *failure);

/* Likewise for the workload's own draw, but on whichever side it is in hand. */
struct example *example_own(struct workspace *workspace, struct answer *failure);

/* Whether other draws give other inputs. They do not for a generator, a file or special values. */
bool example_can_vary(const struct workspace *workspace);

/* Of the outputs in an arena in the host's memory, as docs/commands.md defines it. */
uint64_t example_checksum(const struct workspace *workspace, const struct arena *arena);

/* Of the expected output of the workload's own example, which is in hand. It is worked out once. */
uint64_t example_own_checksum(struct workspace *workspace);

/* Where the example of that draw is kept. All but the workload's own share one place and, where
 * memory is short, that one does too. */
struct example *example_slot(struct workspace *workspace, uint64_t draw);

/* Makes room for the example's buffers on that side. */
int example_lay_out(const struct workspace *workspace, struct example *example, enum side side);

#endif
