/* Threefry on a CPU: a lane a block. A block is one chain of dependent steps, so several vectors
 * are interleaved to keep the vector units busy, and those are then the limit. */
#ifndef KERNELS_THREEFRY_VECTOR_H
#define KERNELS_THREEFRY_VECTOR_H

#include "kernels/common/vector.h"

enum { THREEFRY_VECTORS = 4, FEW_VALUES = 8 };

INLINE u32v uniform32(u32v words)
{
    return (u32v)(fractions32(words) + 0x1p-32F);
}

INLINE u64v uniform64(u64v words)
{
    return (u64v)(fractions64(words & ~(uint64_t)0x7ff) + 0x1p-53);
}

/* NAME_steps writes whole steps of blocks, in which the counter's low word does not wrap. NAME_some
 * writes as many values as suit one method, and returns how many: whole steps, part of a step, or
 * one block (at an odd position, near a wrap, and for the last few). */
#define DEFINE_THREEFRY_LOOP(name, bits)                                                         \
    INLINE void name##_steps(uint##bits##_t *out, size_t steps, const struct assay_##name *at,   \
                             unsigned rounds, bool real)                                         \
    {                                                                                            \
        const uint##bits##_t key[3] = {at->key[0], at->key[1], at->key[2]};                      \
        const u##bits##v high = (u##bits##v){} + (at->counter[1] + key[1]);                      \
        u##bits##v low = ZIP_ORDER(bits) + (at->counter[0] + key[0]);                            \
        for (; steps; steps--) {                                                                 \
            u##bits##v x0[THREEFRY_VECTORS], x1[THREEFRY_VECTORS];                               \
            UNROLL                                                                               \
            for (int n = 0; n < THREEFRY_VECTORS; n++, low += (uint##bits##_t)LANES##bits) {     \
                x0[n] = low;                                                                     \
                x1[n] = high;                                                                    \
            }                                                                                    \
            UNROLL                                                                               \
            for (unsigned round = 0; round < ASSAY_THREEFRY_MAX_ROUNDS; round++) {               \
                if (round == rounds)                                                             \
                    break;                                                                       \
                UNROLL                                                                           \
                for (int n = 0; n < THREEFRY_VECTORS; n++)                                       \
                    ASSAY_THREEFRY_ROUND(bits, round, x0[n], x1[n], key, ASSAY_PLUS, ASSAY_PLUS, \
                                         VECTOR_ROTL);                                           \
            }                                                                                    \
            UNROLL                                                                               \
            for (int n = 0; n < THREEFRY_VECTORS; n++, out += 2 * LANES##bits) {                 \
                u##bits##v first = real ? uniform##bits(x0[n]) : x0[n];                          \
                u##bits##v second = real ? uniform##bits(x1[n]) : x1[n];                         \
                STORE(out, zip_low##bits(first, second));                                        \
                STORE(out + LANES##bits, zip_high##bits(first, second));                         \
            }                                                                                    \
        }                                                                                        \
    }                                                                                            \
                                                                                                 \
    static void name##_vectors(uint##bits##_t *out, size_t steps, const struct assay_##name *at, \
                               const struct threefry_task *task)                                 \
    {                                                                                            \
        if (task->rounds == ASSAY_THREEFRY_ROUNDS)                                               \
            name##_steps(out, steps, at, ASSAY_THREEFRY_ROUNDS, task->real);                     \
        else                                                                                     \
            name##_steps(out, steps, at, task->rounds, task->real);                              \
    }                                                                                            \
                                                                                                 \
    INLINE size_t name##_some(uint##bits##_t *out, size_t count, const struct assay_##name *at,  \
                              const struct threefry_task *task)                                  \
    {                                                                                            \
        enum { STEP = 2 * THREEFRY_VECTORS * LANES##bits };                                      \
        const uint64_t before_wrap = (uint##bits##_t) ~at->counter[0] / (STEP / 2);              \
        uint##bits##_t values[STEP];                                                             \
        if (before_wrap && count >= STEP && !at->odd) {                                          \
            size_t steps = count / STEP < before_wrap ? count / STEP : before_wrap;              \
            name##_vectors(out, steps, at, task);                                                \
            return steps * STEP;                                                                 \
        }                                                                                        \
        if (before_wrap && count > FEW_VALUES && !at->odd) {                                     \
            name##_vectors(values, 1, at, task);                                                 \
            memcpy(out, values, count * sizeof *out);                                            \
            return count;                                                                        \
        }                                                                                        \
        assay_##name##_block(at, task->rounds, values);                                          \
        count = at->odd || count == 1 ? 1 : 2;                                                   \
        for (size_t k = 0; k < count; k++) {                                                     \
            if (task->real)                                                                      \
                STORE(out + k, assay_##name##_real(values[at->odd + k]));                        \
            else                                                                                 \
                out[k] = values[at->odd + k];                                                    \
        }                                                                                        \
        return count;                                                                            \
    }                                                                                            \
                                                                                                 \
    static void name##_loop(const void *any, size_t i, size_t end)                               \
    {                                                                                            \
        const struct threefry_task *task = any;                                                  \
        struct assay_##name at = *(const struct assay_##name *)task->from;                       \
        for (size_t done = i; i < end; i += done) {                                              \
            assay_##name##_discard(&at, done);                                                   \
            done = name##_some((uint##bits##_t *)task->out + i, end - i, &at, task);             \
        }                                                                                        \
    }

DEFINE_THREEFRY_LOOP(threefry2x32, 32)
DEFINE_THREEFRY_LOOP(threefry2x64, 64)

#endif
