/* Thomas Wang's hashes, in place, on a word or a vector of words. */
#ifndef KERNELS_HASH_ROUNDS_H
#define KERNELS_HASH_ROUNDS_H

#define HASH32_ROUNDS(h)               \
    do {                               \
        (h) = ((h) << 15) - (h) - 1;   \
        (h) = ((h) ^ (h) >> 12) * 5;   \
        (h) = ((h) ^ (h) >> 4) * 2057; \
        (h) ^= (h) >> 16;              \
    } while (0)

#define HASH64_ROUNDS(h)               \
    do {                               \
        (h) = ((h) << 21) - (h) - 1;   \
        (h) = ((h) ^ (h) >> 24) * 265; \
        (h) = ((h) ^ (h) >> 14) * 21;  \
        (h) ^= (h) >> 28;              \
        (h) += (h) << 31;              \
    } while (0)

#endif
