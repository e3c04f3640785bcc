/* Compares outputs whose items may come in any order. All is in the host's memory. */
#ifndef WORKER_UNORDERED_H
#define WORKER_UNORDERED_H

#include "worker/workspace.h"

/* Sets example->row_hash, once the example has its tolerances. */
void unordered_hash(const struct workspace *workspace, struct example *example);

/* NULL where the unordered buffers of `got` hold the example's items, or else what differs; the
 * caller frees it. Raises *worst to the greatest error, as a share of its bound. */
char *unordered_compare(const struct workspace *workspace, const struct example *example,
                        uint8_t *const *got, float *worst);

#endif
