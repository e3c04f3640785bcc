/* The transform ops, on words or vectors of words. */
#ifndef KERNELS_TRANSFORM_OPS_H
#define KERNELS_TRANSFORM_OPS_H

#include "assay/kernels.h"

/* OP(name, inputs, conditional, result). The result is written in terms of x[] (the inputs, and
 * after them the old output where the op is conditional), `index`, `value`, hash32() and
 * TRUTH(), which turns a comparison into 0 or 1. */
#define TRANSFORM_OPS(OP)                                                        \
    OP(ASSAY_OP_UNARY, 1, false, hash32(x[0]))                                   \
    OP(ASSAY_OP_FILL, 0, false, value)                                           \
    OP(ASSAY_OP_GENERATE, 0, false, hash32(index))                               \
    OP(ASSAY_OP_BINARY, 2, false, x[0] + x[1])                                   \
    OP(ASSAY_OP_IF, 1, true, TRANSFORM_IF_ODD(x[0], hash32(x[0]), x[1]))         \
    OP(ASSAY_OP_IF_NOT, 1, true, TRANSFORM_IF_ODD(x[0], x[1], hash32(x[0])))     \
    OP(ASSAY_OP_IF_STENCIL, 2, true, TRANSFORM_IF_ODD(x[1], hash32(x[0]), x[2])) \
    OP(ASSAY_OP_BINARY_IF, 3, true, TRANSFORM_IF_ODD(x[2], x[0] + x[1], x[3]))   \
    OP(ASSAY_OP_FLAGS, 1, false, TRUTH(x[0] == value))                           \
    OP(ASSAY_OP_NOT_EQUAL, 2, false, TRUTH(x[0] != x[1]))                        \
    OP(ASSAY_OP_PAIR_LESS, 4, false, TRUTH((x[0] < x[2]) | ((x[0] == x[2]) & (x[1] < x[3]))))

#define TRANSFORM_IF_ODD(test, odd, even) (((odd) & -((test) & 1)) | ((even) & (((test) & 1) - 1)))

enum { TRANSFORM_MAX_INPUTS = 4 };

struct transform_shape {
    int inputs;
    bool conditional;
};

/* inputs is -1 where op is none. */
static inline struct transform_shape transform_shape_of(enum assay_op op)
{
#define TRANSFORM_SHAPE(name, inputs, conditional, result) {inputs, conditional},
    static const struct transform_shape shapes[] = {TRANSFORM_OPS(TRANSFORM_SHAPE){-1, false}};
    const size_t none = sizeof shapes / sizeof *shapes - 1;
    return shapes[(size_t)op < none ? (size_t)op : none];
}

#endif
