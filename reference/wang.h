/* Thomas Wang's integer hashes, step by step. */
#ifndef REFERENCE_WANG_H
#define REFERENCE_WANG_H

#include <stdint.h>

static inline uint32_t wang32(uint32_t h)
{
    h = ~h + (h << 15);
    h ^= h >> 12;
    h *= 5;
    h ^= h >> 4;
    h *= 2057;
    h ^= h >> 16;
    return h;
}

static inline uint64_t wang64(uint64_t h)
{
    h = ~h + (h << 21);
    h ^= h >> 24;
    h *= 265;
    h ^= h >> 14;
    h *= 21;
    h ^= h >> 28;
    h += h << 31;
    return h;
}

#endif
