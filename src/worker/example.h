/* Makes an input and the reference's answer to it, and holds the suite's hooks to the rules that
 * bind a variant. */
#ifndef WORKER_EXAMPLE_H
#define WORKER_EXAMPLE_H

#include "worker/protocol.h"
#include "worker/workspace.h"

/* The example of that draw, ready on that side; it is made unless it is in hand. It takes the place
 * of the last example that is not the workload's own or, where memory is short, of the last of all.
 * NULL sets *failure, which blames the suite or the machine. */
struct example *example_get(struct workspace *workspace, uint64_t draw, enum side side,
                            struct answer *failure);

/* Whether other draws give other inputs. They do not for a generator, a file or special values. */
bool example_can_vary(const struct workspace *workspace);

/* Of the buffers of an arena in the host's memory that `counts`, as docs/commands.md defines it. */
uint64_t example_checksum(const struct workspace *workspace, const struct arena *arena,
                          bool (*counts)(const struct assay_buffer *buffer));

#endif
