/* What a GPU can do at best: the yardsticks that stand beside a kernel's time. All in ns. */
#ifndef WORKER_CEILING_H
#define WORKER_CEILING_H

#include "worker/workspace.h"

/* Sets workspace->ceiling. It overwrites the GPU's work buffers. */
int ceiling_measure(struct workspace *workspace);

/* Of a kernel that does nothing. */
int ceiling_empty_kernel(struct device *gpu, double *time);

#endif
