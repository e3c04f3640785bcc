/* Finds a check that proves nothing: one that a variant could pass without doing the work. */
#ifndef WORKER_WEAKNESS_H
#define WORKER_WEAKNESS_H

#include "worker/workspace.h"

/* NULL, or why outputs that match the example's may still be wrong; the caller frees it. A small
 * output beside a sound, larger one is no weakness: a residual may well be nearly zero. */
char *weakness_of(const struct workspace *workspace, const struct example *example);

#endif
