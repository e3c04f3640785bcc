#include "reference/reference.h"

static const unsigned rotations32[8] = {13, 15, 26, 6, 17, 29, 16, 24};
static const unsigned rotations64[8] = {16, 42, 12, 31, 16, 32, 24, 21};

/* Threefry-2xW, with W = bits, on words kept in the low bits of a uint64_t. The loop is unrolled
 * so that the rotations are constants, as in any serious scalar Threefry. */
static inline __attribute__((always_inline)) void
encrypt(unsigned bits, uint64_t x[2], uint64_t key0, uint64_t key1, unsigned rounds)
{
    const uint64_t parity = bits == 32 ? 0x1bd11bda : 0x1bd11bdaa9fc1a22;
    const uint64_t schedule[3] = {key0, key1, key0 ^ key1 ^ parity};
    uint64_t a = x[0] + schedule[0];
    uint64_t b = x[1] + schedule[1];

#pragma GCC unroll 32
    for (unsigned round = 1; round <= 32; round++) {
        if (round > rounds)
            break;
        a += b;
        if (bits == 32) {
            unsigned n = rotations32[(round - 1) % 8];
            b = (uint32_t)b << n | (uint32_t)b >> (32 - n);
        } else {
            unsigned n = rotations64[(round - 1) % 8];
            b = b << n | b >> (64 - n);
        }
        b ^= a;
        if (round % 4 == 0) {
            unsigned injection = round / 4;
            a += schedule[injection % 3];
            b += schedule[(injection + 1) % 3] + injection;
        }
    }
    x[0] = a;
    x[1] = b;
}

void reference_threefry2x32_block(uint32_t x[2], const uint32_t key[2], unsigned rounds)
{
    uint64_t wide[2] = {x[0], x[1]};
    encrypt(32, wide, key[0], key[1], rounds);
    x[0] = (uint32_t)wide[0];
    x[1] = (uint32_t)wide[1];
}

void reference_threefry2x64_block(uint64_t x[2], const uint64_t key[2], unsigned rounds)
{
    encrypt(64, x, key[0], key[1], rounds);
}

void reference_threefry2x32(void *out, size_t count, struct reference_stream stream, bool real)
{
    const uint32_t key[2] = {(uint32_t)stream.seed, (uint32_t)(stream.seed >> 32)};
    uint64_t counter = (stream.subsequence << 32) + stream.offset / 2;
    unsigned word = stream.offset % 2;

    for (size_t j = 0; j < count; counter++, word = 0) {
        uint32_t x[2] = {(uint32_t)counter, (uint32_t)(counter >> 32)};
        reference_threefry2x32_block(x, key, stream.rounds);
        for (; word < 2 && j < count; word++, j++) {
            if (real)
                ((float *)out)[j] = 0x1p-32F + (float)x[word] * 0x1p-32F;
            else
                ((uint32_t *)out)[j] = x[word];
        }
    }
}

void reference_threefry2x64(void *out, size_t count, struct reference_stream stream, bool real)
{
    const uint64_t key[2] = {stream.seed, stream.seed >> 32};
    /* offset / 2 is under 2^63 and count is under 2^61, so the low word never carries. */
    uint64_t counter = stream.offset / 2;
    unsigned word = stream.offset % 2;

    for (size_t j = 0; j < count; counter++, word = 0) {
        uint64_t x[2] = {counter, stream.subsequence};
        reference_threefry2x64_block(x, key, stream.rounds);
        for (; word < 2 && j < count; word++, j++) {
            if (real)
                ((double *)out)[j] = (double)((x[word] >> 11) + 1) * 0x1p-53;
            else
                ((uint64_t *)out)[j] = x[word];
        }
    }
}
