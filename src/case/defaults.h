/* The workloads of a default run. */
#ifndef CASE_DEFAULTS_H
#define CASE_DEFAULTS_H

#include "case/selection.h"

typedef LIST(struct workload) workload_list;

/* A purpose's `expand`: the default sizes or shapes, each with every type and the suite's sweep. */
int defaults_expand(struct selection *selection, const struct workload *base, const void *unused);

/* Adds `base`, of a suite with axes, in each default shape. What is given stays. */
int defaults_shapes(const struct workload *base, workload_list *shapes);

#endif
