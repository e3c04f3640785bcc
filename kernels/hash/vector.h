/* The hashes on a CPU: a lane an item. Arithmetic is the limit in cache. */
#ifndef KERNELS_HASH_VECTOR_H
#define KERNELS_HASH_VECTOR_H

#include "kernels/common/vector.h"
#include "kernels/hash/rounds.h"

#define DEFINE_HASH_LOOP(bits, Real, scale)                                                 \
    INLINE void hash##bits##_items(struct hash_task task, size_t i, size_t end, bool array, \
                                   bool real)                                               \
    {                                                                                       \
        const uint##bits##_t *in = task.in;                                                 \
        uint##bits##_t *words = task.out;                                                   \
        Real *reals = task.out;                                                             \
        u##bits##v counter = lanes##bits() + (uint##bits##_t)(task.start + i);              \
        _Pragma("GCC unroll 2")                                                             \
        for (size_t steps = (end - i) / LANES##bits; steps; steps--, i += LANES##bits) {    \
            u##bits##v h = array ? load##bits(in + i) : counter;                            \
            counter += (uint##bits##_t)LANES##bits;                                         \
            HASH##bits##_ROUNDS(h);                                                         \
            if (real)                                                                       \
                STORE(reals + i, fractions##bits(h));                                       \
            else                                                                            \
                STORE(words + i, h);                                                        \
        }                                                                                   \
        for (; i < end; i++) {                                                              \
            uint##bits##_t h = array ? in[i] : (uint##bits##_t)(task.start + i);            \
            HASH##bits##_ROUNDS(h);                                                         \
            if (real)                                                                       \
                reals[i] = (Real)h * (scale);                                               \
            else                                                                            \
                words[i] = h;                                                               \
        }                                                                                   \
    }                                                                                       \
                                                                                            \
    static void hash##bits##_loop(const void *any, size_t i, size_t end)                    \
    {                                                                                       \
        const struct hash_task task = *(const struct hash_task *)any;                       \
        if (task.in && task.real)                                                           \
            hash##bits##_items(task, i, end, true, true);                                   \
        else if (task.in)                                                                   \
            hash##bits##_items(task, i, end, true, false);                                  \
        else if (task.real)                                                                 \
            hash##bits##_items(task, i, end, false, true);                                  \
        else                                                                                \
            hash##bits##_items(task, i, end, false, false);                                 \
    }

DEFINE_HASH_LOOP(32, float, 0x1p-32F)
DEFINE_HASH_LOOP(64, double, 0x1p-64)

#endif
