/* The transform ops on a CPU: a lane an item, and no branch on a condition. */
#ifndef KERNELS_TRANSFORM_VECTOR_H
#define KERNELS_TRANSFORM_VECTOR_H

#include "kernels/common/vector.h"
#include "kernels/hash/rounds.h"
#include "kernels/transform/ops.h"

INLINE u32v hash32(u32v h)
{
    HASH32_ROUNDS(h);
    return h;
}

#define TRUTH(comparison) (-(u32v)(comparison))

INLINE u32v transform_vector(enum assay_op op, const u32v *x, u32v index, u32v value)
{
#define TRANSFORM_RETURN(name, inputs, conditional, result) \
    case name:                                              \
        return result;
    switch (op) {
        TRANSFORM_OPS(TRANSFORM_RETURN)
    }
    return value;
}

INLINE void transform_items(struct transform_task task, size_t i, size_t end, enum assay_op op,
                            int inputs, bool conditional)
{
    const int reads = inputs + conditional;
    const u32v value = (u32v){} + task.value;
    const uint32_t *in[TRANSFORM_MAX_INPUTS];
    u32v x[TRANSFORM_MAX_INPUTS] = {{0}};
    u32v index = lanes32() + (uint32_t)i;
    UNROLL
    for (int n = 0; n < reads; n++)
        in[n] = n < inputs ? task.in[n] : task.out;

    for (; i + LANES32 <= end; i += LANES32, index += (uint32_t)LANES32) {
        UNROLL
        for (int n = 0; n < reads; n++)
            x[n] = load32(in[n] + i);
        STORE(task.out + i, transform_vector(op, x, index, value));
    }
    for (; i < end; i++, index += 1) {
        UNROLL
        for (int n = 0; n < reads; n++)
            x[n] = (u32v){in[n][i]};
        task.out[i] = transform_vector(op, x, index, value)[0];
    }
}

static void transform_loop(const void *any, size_t i, size_t end)
{
    const struct transform_task task = *(const struct transform_task *)any;
#define TRANSFORM_ITEMS(name, inputs, conditional, result)        \
    case name:                                                    \
        transform_items(task, i, end, name, inputs, conditional); \
        break;
    switch (task.op) {
        TRANSFORM_OPS(TRANSFORM_ITEMS)
    }
}

#endif
