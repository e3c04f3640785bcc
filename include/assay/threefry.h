/* Threefry-2x32 and Threefry-2x64 as rocRAND streams them, for host C, C++ and CUDA kernels.
 * Header only. With W for 32 or 64, struct assay_threefry2xW is a position in a stream:
 *
 *   assay_threefry2xW_init(&engine, seed, subsequence, offset)
 *   assay_threefry2xW_next(&engine)                   one value
 *   assay_threefry2xW_next2(&engine, pair)            two successive values, from any position
 *   assay_threefry2xW_discard(&engine, n)             skips n values
 *   assay_threefry2xW_discard_subsequence(&engine, n) keeps the position within the subsequence
 *   assay_threefry2xW_block(&engine, rounds, block)   the block at the position; 0 to 32 rounds
 *   assay_threefry2xW_real(value)                     uniform in (0, 1]
 *
 * Each takes constant time. next and next2 use 20 rounds.
 */
#ifndef ASSAY_THREEFRY_H
#define ASSAY_THREEFRY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define ASSAY_INLINE static __host__ __device__ __forceinline__
#else
#define ASSAY_INLINE static inline
#endif

#if defined __CUDA_ARCH__
#define ASSAY_UNROLL _Pragma("unroll")
#elif defined __CUDACC__
#define ASSAY_UNROLL
#else
#define ASSAY_UNROLL _Pragma("GCC unroll 32")
#endif

enum { ASSAY_THREEFRY_ROUNDS = 20, ASSAY_THREEFRY_MAX_ROUNDS = 32 };

/* The macros below take words or vectors of words alike. */
#define ASSAY_ROTL(bits, x, n) ((x) << (n) | (x) >> ((bits) - (n)))
#define ASSAY_PLUS(a, b) ((a) + (b))

/* The eight rotations, a byte each, the first lowest. */
#define ASSAY_THREEFRY_ROTATION(bits, round) \
    ((unsigned)(((bits) == 32 ? 0x18101d11061a0f0dU : 0x151820101f0c2a10U) >> (round) % 8 * 8) & 63)

/* Round number `round`, with the key injection that follows every fourth. */
#define ASSAY_THREEFRY_ROUND(bits, round, x0, x1, key, add, inject, rotl)        \
    do {                                                                         \
        (x0) = add(x0, x1);                                                      \
        (x1) = rotl(bits, x1, ASSAY_THREEFRY_ROTATION(bits, round)) ^ (x0);      \
        if ((round) % 4 == 3) {                                                  \
            (x0) = inject(x0, (key)[((round) / 4 + 1) % 3]);                     \
            (x1) = inject(x1, (key)[((round) / 4 + 2) % 3] + ((round) / 4 + 1)); \
        }                                                                        \
    } while (0)

#define ASSAY_THREEFRY_ENGINE(name, bits, parity)                                            \
    struct name {                                                                            \
        uint##bits##_t key[3];                                                               \
        uint##bits##_t counter[2];                                                           \
        uint##bits##_t spare; /* word 1 of the block at counter, where has_spare */          \
        bool odd;             /* the next value is word 1 */                                 \
        bool has_spare;                                                                      \
    };                                                                                       \
                                                                                             \
    ASSAY_INLINE void name##_block(const struct name *engine, unsigned rounds,               \
                                   uint##bits##_t block[2])                                  \
    {                                                                                        \
        uint##bits##_t x0 = engine->counter[0] + engine->key[0];                             \
        uint##bits##_t x1 = engine->counter[1] + engine->key[1];                             \
        ASSAY_UNROLL                                                                         \
        for (unsigned round = 0; round < ASSAY_THREEFRY_MAX_ROUNDS; round++) {               \
            if (round == rounds)                                                             \
                break;                                                                       \
            ASSAY_THREEFRY_ROUND(bits, round, x0, x1, engine->key, ASSAY_PLUS, ASSAY_PLUS,   \
                                 ASSAY_ROTL);                                                \
        }                                                                                    \
        block[0] = x0;                                                                       \
        block[1] = x1;                                                                       \
    }                                                                                        \
                                                                                             \
    ASSAY_INLINE void name##_discard(struct name *engine, uint64_t values)                   \
    {                                                                                        \
        uint64_t blocks = values / 2 + (values & engine->odd);                               \
        engine->counter[0] += (uint##bits##_t)blocks;                                        \
        engine->counter[1] += (uint##bits##_t)(blocks >> ((bits) - 1) >> 1);                 \
        engine->counter[1] += engine->counter[0] < (uint##bits##_t)blocks;                   \
        engine->odd = engine->odd != (values & 1);                                           \
        engine->has_spare = false;                                                           \
    }                                                                                        \
                                                                                             \
    ASSAY_INLINE void name##_discard_subsequence(struct name *engine, uint64_t subsequences) \
    {                                                                                        \
        engine->counter[1] += (uint##bits##_t)subsequences;                                  \
        engine->has_spare = false;                                                           \
    }                                                                                        \
                                                                                             \
    ASSAY_INLINE void name##_init(struct name *engine, uint64_t seed, uint64_t subsequence,  \
                                  uint64_t offset)                                           \
    {                                                                                        \
        engine->key[0] = (uint##bits##_t)seed;                                               \
        engine->key[1] = (uint##bits##_t)(seed >> 32);                                       \
        engine->key[2] = engine->key[0] ^ engine->key[1] ^ (parity);                         \
        engine->counter[0] = engine->counter[1] = engine->spare = 0;                         \
        engine->odd = false;                                                                 \
        name##_discard_subsequence(engine, subsequence);                                     \
        name##_discard(engine, offset);                                                      \
    }                                                                                        \
                                                                                             \
    ASSAY_INLINE uint##bits##_t name##_next(struct name *engine)                             \
    {                                                                                        \
        uint##bits##_t block[2] = {0, engine->spare};                                        \
        if (!engine->has_spare)                                                              \
            name##_block(engine, ASSAY_THREEFRY_ROUNDS, block);                              \
        uint##bits##_t value = engine->odd ? block[1] : block[0];                            \
        name##_discard(engine, 1);                                                           \
        engine->spare = block[1];                                                            \
        engine->has_spare = engine->odd;                                                     \
        return value;                                                                        \
    }                                                                                        \
                                                                                             \
    ASSAY_INLINE void name##_next2(struct name *engine, uint##bits##_t pair[2])              \
    {                                                                                        \
        pair[0] = name##_next(engine);                                                       \
        pair[1] = name##_next(engine);                                                       \
    }

ASSAY_THREEFRY_ENGINE(assay_threefry2x32, 32, 0x1bd11bdaU)
ASSAY_THREEFRY_ENGINE(assay_threefry2x64, 64, 0x1bd11bdaa9fc1a22U)

/* The products are exact, so a fused multiply-add gives the same bits. */
ASSAY_INLINE float assay_threefry2x32_real(uint32_t value)
{
    return (float)value * 0x1p-32F + 0x1p-32F;
}

ASSAY_INLINE double assay_threefry2x64_real(uint64_t value)
{
    return (double)(value & ~(uint64_t)0x7ff) * 0x1p-64 + 0x1p-53;
}

#endif
