/* Kernels that only do arithmetic, for the roofline. They are PTX text for the driver to compile,
 * since the fastest instruction differs from card to card, and Hopper's needs a target that no
 * other card can run. Their operands are random, as a card is faster on zeros. */
#ifndef DEVICE_COMPUTE_PTX_H
#define DEVICE_COMPUTE_PTX_H

#include "assay.h"

enum { COMPUTE_THREADS = 256, COMPUTE_WAYS = 14 };

/* One instruction, repeated. */
struct compute_way {
    enum assay_math math;
    int oldest, newest; /* the compute capabilities on which it is among the fastest: 90 for 9.0 */
    enum { FMA, MMA, WGMMA } form;
    const char *instruction;
    unsigned multiply_adds; /* that it does for a warp; or for WGMMA, for four */
    unsigned a, b, sums;    /* registers of each operand */
    const char *last;       /* WGMMA's further operands */
};

extern const struct compute_way compute_ways[COMPUTE_WAYS];

/* Way number `index` on that card, or NULL. */
const struct compute_way *compute_way_for(int capability, enum assay_math math, unsigned index);

/* Of `compute(void *sink, unsigned loops)`. The caller frees it. */
char *compute_ptx(const struct compute_way *way);

/* Blocks for each multiprocessor, and the FLOPs of one loop of one block. */
unsigned compute_blocks(const struct compute_way *way);
double compute_loop_flops(const struct compute_way *way);

#endif
