#include "reference/reference.h"

static inline uint32_t word32(const uint8_t *p)
{
    return p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

static inline uint64_t word64(const uint8_t *p)
{
    return word32(p) | (uint64_t)word32(p + 4) << 32;
}

/* Up to eight bytes as a little-endian word. */
static inline uint64_t short_word(const uint8_t *p, size_t length)
{
    uint64_t word = 0;
    while (length--)
        word = word << 8 | p[length];
    return word;
}

static inline uint32_t rotate32(uint32_t x, unsigned n)
{
    return x << n | x >> (32 - n);
}

static inline uint64_t rotate64(uint64_t x, unsigned n)
{
    return x << n | x >> (64 - n);
}

uint32_t reference_murmur32(const uint8_t *key, size_t length, uint32_t seed)
{
    const uint32_t c1 = 0xcc9e2d51;
    const uint32_t c2 = 0x1b873593;
    uint32_t h = seed;
    size_t at = 0;

    for (; at + 4 <= length; at += 4) {
        h ^= rotate32(word32(key + at) * c1, 15) * c2;
        h = rotate32(h, 13) * 5 + 0xe6546b64;
    }
    if (at < length)
        h ^= rotate32((uint32_t)short_word(key + at, length - at) * c1, 15) * c2;

    h ^= (uint32_t)length;
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    return h ^ h >> 16;
}

static inline uint64_t avalanche64(uint64_t h)
{
    h = (h ^ h >> 33) * 0xff51afd7ed558ccd;
    h = (h ^ h >> 33) * 0xc4ceb9fe1a85ec53;
    return h ^ h >> 33;
}

void reference_murmur128(const uint8_t *key, size_t length, uint32_t seed, uint64_t out[2])
{
    const uint64_t c1 = 0x87c37b91114253d5;
    const uint64_t c2 = 0x4cf5ad432745937f;
    uint64_t h1 = seed;
    uint64_t h2 = seed;
    size_t at = 0;

    for (; at + 16 <= length; at += 16) {
        h1 ^= rotate64(word64(key + at) * c1, 31) * c2;
        h1 = (rotate64(h1, 27) + h2) * 5 + 0x52dce729;
        h2 ^= rotate64(word64(key + at + 8) * c2, 33) * c1;
        h2 = (rotate64(h2, 31) + h1) * 5 + 0x38495ab5;
    }
    size_t left = length - at;
    if (left > 8)
        h2 ^= rotate64(short_word(key + at + 8, left - 8) * c2, 33) * c1;
    if (left > 0)
        h1 ^= rotate64((left >= 8 ? word64(key + at) : short_word(key + at, left)) * c1, 31) * c2;

    h1 ^= length;
    h2 ^= length;
    h1 += h2;
    h2 += h1;
    h1 = avalanche64(h1);
    h2 = avalanche64(h2);
    out[0] = h1 + h2;
    out[1] = h2 + out[0];
}
