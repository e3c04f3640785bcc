#include "reference/reference.h"

static const unsigned rotations32[8] = {13, 15, 26, 6, 17, 29, 16, 24};
static const unsigned rotations64[8] = {16, 42, 12, 31, 16, 32, 24, 21};

#define INLINE [[gnu::always_inline]] static inline

/* Threefry-2xW. The loop is unrolled so that the rotations are constants, as in any serious scalar
 * Threefry. */
#define DEFINE_ENCRYPT(W, parity)                                                       \
    INLINE void encrypt##W(uint##W##_t x[2], const uint##W##_t key[2], unsigned rounds) \
    {                                                                                   \
        const uint##W##_t schedule[3] = {key[0], key[1], key[0] ^ key[1] ^ (parity)};   \
        uint##W##_t a = x[0] + schedule[0];                                             \
        uint##W##_t b = x[1] + schedule[1];                                             \
        _Pragma("GCC unroll 32")                                                        \
        for (unsigned round = 1; round <= 32; round++) {                                \
            if (round > rounds)                                                         \
                break;                                                                  \
            unsigned n = rotations##W[(round - 1) % 8];                                 \
            a += b;                                                                     \
            b = (b << n | b >> ((W) - n)) ^ a;                                          \
            if (round % 4 == 0) {                                                       \
                unsigned injection = round / 4;                                         \
                a += schedule[injection % 3];                                           \
                b += schedule[(injection + 1) % 3] + injection;                         \
            }                                                                           \
        }                                                                               \
        x[0] = a;                                                                       \
        x[1] = b;                                                                       \
    }

DEFINE_ENCRYPT(32, 0x1bd11bda)
DEFINE_ENCRYPT(64, 0x1bd11bdaa9fc1a22)

void reference_threefry2x32_block(uint32_t x[2], const uint32_t key[2], unsigned rounds)
{
    encrypt32(x, key, rounds);
}

void reference_threefry2x64_block(uint64_t x[2], const uint64_t key[2], unsigned rounds)
{
    encrypt64(x, key, rounds);
}

INLINE void put32(void *out, size_t j, uint32_t value, bool real)
{
    if (real)
        ((float *)out)[j] = 0x1p-32F + (float)value * 0x1p-32F;
    else
        ((uint32_t *)out)[j] = value;
}

INLINE void put64(void *out, size_t j, uint64_t value, bool real)
{
    if (real)
        ((double *)out)[j] = (double)((value >> 11) + 1) * 0x1p-53;
    else
        ((uint64_t *)out)[j] = value;
}

void reference_threefry2x32(void *out, size_t count, struct reference_stream stream, bool real)
{
    const uint32_t key[2] = {(uint32_t)stream.seed, (uint32_t)(stream.seed >> 32)};
    uint64_t counter = (stream.subsequence << 32) + stream.offset / 2;

    for (size_t j = 0; j < count; counter++) {
        uint32_t x[2] = {(uint32_t)counter, (uint32_t)(counter >> 32)};
        if (stream.rounds == 20) /* the usual count is a constant, as it is in a library */
            encrypt32(x, key, 20);
        else
            encrypt32(x, key, stream.rounds);
        if (j > 0 || stream.offset % 2 == 0)
            put32(out, j++, x[0], real);
        if (j < count)
            put32(out, j++, x[1], real);
    }
}

void reference_threefry2x64(void *out, size_t count, struct reference_stream stream, bool real)
{
    const uint64_t key[2] = {stream.seed, stream.seed >> 32};
    /* offset / 2 is under 2^63 and count is under 2^61, so the low word never carries. */
    uint64_t counter = stream.offset / 2;

    for (size_t j = 0; j < count; counter++) {
        uint64_t x[2] = {counter, stream.subsequence};
        if (stream.rounds == 20)
            encrypt64(x, key, 20);
        else
            encrypt64(x, key, stream.rounds);
        if (j > 0 || stream.offset % 2 == 0)
            put64(out, j++, x[0], real);
        if (j < count)
            put64(out, j++, x[1], real);
    }
}
