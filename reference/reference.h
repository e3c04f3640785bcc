/* The scalar definitions that every variant is held to. They share no code with kernels/, and are
 * built with vectorisation off. A function fills its whole output. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include <stddef.h>
#include <stdint.h>

/* Hashes in[i], or start + i where in is NULL; to floats or doubles where real. */
void reference_hash32(void *out, const uint32_t *in, uint32_t start, size_t count, bool real);
void reference_hash64(void *out, const uint64_t *in, uint64_t start, size_t count, bool real);

/* Each hashes one key. */
uint32_t reference_murmur32(const uint8_t *key, size_t length, uint32_t seed);
void reference_murmur128(const uint8_t *key, size_t length, uint32_t seed, uint64_t out[2]);

struct reference_stream {
    uint64_t seed, subsequence, offset;
    unsigned rounds;
};

/* Each turns the counter x into its block. */
void reference_threefry2x32_block(uint32_t x[2], const uint32_t key[2], unsigned rounds);
void reference_threefry2x64_block(uint64_t x[2], const uint64_t key[2], unsigned rounds);

void reference_threefry2x32(void *out, size_t count, struct reference_stream stream, bool real);
void reference_threefry2x64(void *out, size_t count, struct reference_stream stream, bool real);

/* bins is 64 or 256. */
void reference_histogram(uint64_t *counts, unsigned bins, const uint8_t *bytes, size_t size);

/* Even bins from lower up to, but not including, upper. */
void reference_histogram_u16(uint64_t *counts, unsigned bins, uint32_t lower, uint32_t upper,
                             const uint16_t *samples, size_t count);
void reference_histogram_u32(uint64_t *counts, unsigned bins, uint64_t lower, uint64_t upper,
                             const uint32_t *samples, size_t count);
void reference_histogram_f32(uint64_t *counts, unsigned bins, float lower, float upper,
                             const float *samples, size_t count);

enum reference_op {
    REFERENCE_UNARY,
    REFERENCE_FILL,
    REFERENCE_GENERATE,
    REFERENCE_BINARY,
    REFERENCE_IF,
    REFERENCE_IF_NOT,
    REFERENCE_IF_STENCIL,
    REFERENCE_BINARY_IF,
    REFERENCE_FLAGS,
    REFERENCE_NOT_EQUAL,
    REFERENCE_PAIR_LESS,
};

/* The conditional ops leave some items of out as they are. */
void reference_transform(uint32_t *out, enum reference_op op, const uint32_t *const in[4],
                         uint32_t value, size_t count);

#endif
