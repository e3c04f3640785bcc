/* The workloads on which `assay check` tries a suite that has axes. */
#ifndef CHECK_SHAPES_H
#define CHECK_SHAPES_H

#include "check/sweep.h"

int shapes_expand(struct selection *selection, const struct workload *base,
                  const struct sweep_options *options);

#endif
