/* MurmurHash3's steps, on words or vectors of words, and the hash of one key at any address.
 * Scrambling zero gives zero, so a tail that is padded with zeros needs no test of its length. */
#ifndef KERNELS_MURMUR_ROUNDS_H
#define KERNELS_MURMUR_ROUNDS_H

#include <string.h>

#include "assay/kernels.h"

#ifdef __CUDA_ARCH__
/* The multiplier pipe is the limit. Given plain C, the compiler turns half of each rotation into
 * one more multiplication, and adds partial products in steps of their own. */
#define MURMUR_ROTL(bits, x, n) murmur_rotl##bits(x, n)
#define MURMUR_MAD64 murmur_mad64

static __device__ __forceinline__ uint32_t murmur_funnel(uint32_t low, uint32_t high, unsigned n)
{
    uint32_t word;
    asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(n));
    return word;
}

static __device__ __forceinline__ uint32_t murmur_rotl32(uint32_t x, unsigned n)
{
    return murmur_funnel(x, x, n);
}

static __device__ __forceinline__ uint64_t murmur_rotl64(uint64_t x, unsigned n)
{
    uint32_t low = n < 32 ? x : x >> 32;
    uint32_t high = n < 32 ? x >> 32 : x;
    return (uint64_t)murmur_funnel(low, high, n) << 32 | murmur_funnel(high, low, n);
}

static __device__ __forceinline__ uint64_t murmur_mad64(uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result;
    asm("{ .reg .u32 al, ah, low, high; .reg .u64 wide;"
        "mov.b64 {al, ah}, %1; mad.wide.u32 wide, al, %2, %4; mov.b64 {low, high}, wide;"
        "mad.lo.u32 high, al, %3, high; mad.lo.u32 high, ah, %2, high;"
        "mov.b64 %0, {low, high}; }"
        : "=l"(result)
        : "l"(a), "r"(uint32_t(b)), "r"(uint32_t(b >> 32)), "l"(c));
    return result;
}
#else
#define MURMUR_ROTL ASSAY_ROTL
#define MURMUR_MAD64(a, b, c) ((a) * (b) + (c))
#endif

#define MURMUR32_SCRAMBLE(k) (MURMUR_ROTL(32, (k) * 0xcc9e2d51U, 15) * 0x1b873593U)
#define MURMUR32_TAIL(h, k) ((h) ^= MURMUR32_SCRAMBLE(k))

#define MURMUR32_ADDEND 0xe6546b64U

/* The serial part of a block. */
#define MURMUR32_CHAIN(h, scrambled)                        \
    do {                                                    \
        (h) ^= (scrambled);                                 \
        (h) = MURMUR_ROTL(32, h, 13) * 5 + MURMUR32_ADDEND; \
    } while (0)

#define MURMUR32_BLOCK(h, k) MURMUR32_CHAIN(h, MURMUR32_SCRAMBLE(k))

#define MURMUR32_FINISH(h, length)             \
    do {                                       \
        (h) ^= (length);                       \
        (h) = ((h) ^ (h) >> 16) * 0x85ebca6bU; \
        (h) = ((h) ^ (h) >> 13) * 0xc2b2ae35U; \
        (h) ^= (h) >> 16;                      \
    } while (0)

#define MURMUR128_C1 0x87c37b91114253d5U
#define MURMUR128_C2 0x4cf5ad432745937fU
#define MURMUR128_SCRAMBLE1(k1) \
    MURMUR_MAD64(MURMUR_ROTL(64, MURMUR_MAD64(k1, MURMUR128_C1, 0), 31), MURMUR128_C2, 0)
#define MURMUR128_SCRAMBLE2(k2) \
    MURMUR_MAD64(MURMUR_ROTL(64, MURMUR_MAD64(k2, MURMUR128_C2, 0), 33), MURMUR128_C1, 0)
#define MURMUR128_TAIL1(h1, k1) ((h1) ^= MURMUR128_SCRAMBLE1(k1))
#define MURMUR128_TAIL2(h2, k2) ((h2) ^= MURMUR128_SCRAMBLE2(k2))

/* The serial part of a block. times5(sum, c) is any way to compute 5 * sum + c. */
#define MURMUR128_CHAIN_WITH(times5, h1, h2, scrambled1, scrambled2) \
    do {                                                             \
        (h1) ^= (scrambled1);                                        \
        (h1) = times5(MURMUR_ROTL(64, h1, 27) + (h2), 0x52dce729U);  \
        (h2) ^= (scrambled2);                                        \
        (h2) = times5(MURMUR_ROTL(64, h2, 31) + (h1), 0x38495ab5U);  \
    } while (0)

#define MURMUR_TIMES5(sum, c) MURMUR_MAD64(sum, 5, c)
#define MURMUR128_CHAIN(...) MURMUR128_CHAIN_WITH(MURMUR_TIMES5, __VA_ARGS__)

#define MURMUR128_BLOCK(h1, h2, k1, k2) \
    MURMUR128_CHAIN(h1, h2, MURMUR128_SCRAMBLE1(k1), MURMUR128_SCRAMBLE2(k2))

#define MURMUR128_AVALANCHE(h)                                       \
    do {                                                             \
        (h) = MURMUR_MAD64((h) ^ (h) >> 33, 0xff51afd7ed558ccdU, 0); \
        (h) = MURMUR_MAD64((h) ^ (h) >> 33, 0xc4ceb9fe1a85ec53U, 0); \
        (h) ^= (h) >> 33;                                            \
    } while (0)

#define MURMUR128_FINISH(h1, h2, length) \
    do {                                 \
        (h2) ^= (length);                \
        (h1) = ((h1) ^ (length)) + (h2); \
        (h2) += (h1);                    \
        MURMUR128_AVALANCHE(h1);         \
        MURMUR128_AVALANCHE(h2);         \
        (h1) += (h2);                    \
        (h2) += (h1);                    \
    } while (0)

/* Where key i starts; key `count` starts where the last one ends. */
ASSAY_INLINE size_t murmur_offset(const struct assay_keys *keys, size_t i)
{
    return keys->offsets32   ? keys->offsets32[i]
           : keys->offsets64 ? keys->offsets64[i]
                             : i * keys->width;
}

ASSAY_INLINE bool murmur_is_fixed(const struct assay_keys *keys)
{
    return !keys->offsets32 && !keys->offsets64;
}

/* Offsets are taken on trust: they may be in another device's memory. */
ASSAY_INLINE bool murmur_is_valid(const struct assay_keys *keys)
{
    if (murmur_is_fixed(keys))
        return !keys->width || keys->count <= keys->size / keys->width;
    return !keys->offsets32 || !keys->offsets64;
}

/* The first `length` bytes at p, or the first eight, as a word. */
ASSAY_INLINE uint64_t murmur_load(const uint8_t *p, size_t length)
{
    uint64_t word = 0;
    if (length >= 8)
        memcpy(&word, p, 8);
    else
        while (length--)
            word = word << 8 | p[length];
    return word;
}

ASSAY_INLINE uint32_t murmur32_key(const uint8_t *key, size_t length, uint32_t h)
{
    for (const uint8_t *end = key + length / 4 * 4; key < end; key += 4) {
        uint32_t k;
        memcpy(&k, key, 4);
        MURMUR32_BLOCK(h, k);
    }
    uint32_t tail = (uint32_t)murmur_load(key, length % 4);
    MURMUR32_TAIL(h, tail);
    MURMUR32_FINISH(h, (uint32_t)length);
    return h;
}

/* Chains the whole blocks [at, end), and returns where they end. */
ASSAY_INLINE const uint8_t *murmur128_blocks(uint64_t h[2], const uint8_t *at, const uint8_t *end)
{
    for (; at < end; at += 16) {
        uint64_t k1 = murmur_load(at, 8);
        uint64_t k2 = murmur_load(at + 8, 8);
        MURMUR128_BLOCK(h[0], h[1], k1, k2);
    }
    return at;
}

/* `key` is past the blocks of a key of `length` bytes. */
ASSAY_INLINE void murmur128_end(const uint64_t h[2], const uint8_t *key, size_t length,
                                uint64_t out[2])
{
    uint64_t h1 = h[0];
    uint64_t h2 = h[1];
    uint64_t tail = murmur_load(key, length % 16);
    MURMUR128_TAIL1(h1, tail);
    if (length % 16 > 8) {
        tail = murmur_load(key + 8, length % 8);
        MURMUR128_TAIL2(h2, tail);
    }
    MURMUR128_FINISH(h1, h2, length);
    out[0] = h1;
    out[1] = h2;
}

ASSAY_INLINE void murmur128_key(const uint8_t *key, size_t length, uint32_t seed, uint64_t out[2])
{
    uint64_t h[2] = {seed, seed};
    const uint8_t *tail = murmur128_blocks(h, key, key + length / 16 * 16);
    murmur128_end(h, tail, length, out);
}

#endif
