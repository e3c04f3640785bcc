/* Vectors of VECTOR_BYTES bytes: 16 on any processor, 32 with AVX2 and 64 with AVX-512. All that
 * differs between instruction sets is here. Words are little-endian.
 *
 * A vector is made of 16-byte groups, and shuffles are cheap only within a group. */
#ifndef KERNELS_COMMON_VECTOR_H
#define KERNELS_COMMON_VECTOR_H

#include <string.h>

#include "kernels/common/cpu.h"

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif

#if VECTOR_BYTES > 16
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#define INLINE [[gnu::always_inline]] static inline
#define UNROLL _Pragma("GCC unroll 32")

typedef uint32_t u32v __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64v __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t i32v __attribute__((vector_size(VECTOR_BYTES)));
typedef float f32v __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64v __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES32 = VECTOR_BYTES / 4, LANES64 = VECTOR_BYTES / 8, GROUPS = VECTOR_BYTES / 16 };

/* Both take any address. */
INLINE u32v load32(const void *from)
{
    u32v words;
    memcpy(&words, from, sizeof words);
    return words;
}

INLINE u64v load64(const void *from)
{
    return (u64v)load32(from);
}

/* LANES32 words of 16 bits, each widened to its lane. */
INLINE u32v load16(const void *from)
{
#if VECTOR_BYTES == 64
    return (u32v)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
#elif VECTOR_BYTES == 32
    return (u32v)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
#else
    uint16_t halves __attribute__((vector_size(8)));
    memcpy(&halves, from, sizeof halves);
    return __builtin_convertvector(halves, u32v);
#endif
}

#define STORE(to, vector)                     \
    do {                                      \
        typeof(vector) stored = (vector);     \
        memcpy((to), &stored, sizeof stored); \
    } while (0)

/* 0, 1, 2... */
INLINE u32v lanes32(void)
{
    static const uint32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load32(lanes);
}

INLINE u64v lanes64(void)
{
    static const uint64_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return load64(lanes);
}

/* load_groups: group g is the 16 bytes at base + offset[g * step].
 * zip_low, zip_high: in each group, the words of one half of a and of b, in turns.
 * even32: every second word of a, then of b, across groups. */
#if VECTOR_BYTES == 16

INLINE u32v load_groups(const uint8_t *base, const size_t *offset, int)
{
    return load32(base + offset[0]);
}

#define zip_low32(a, b) ((u32v){(a)[0], (b)[0], (a)[1], (b)[1]})
#define zip_high32(a, b) ((u32v){(a)[2], (b)[2], (a)[3], (b)[3]})
#define zip_low64(a, b) ((u64v){(a)[0], (b)[0]})
#define zip_high64(a, b) ((u64v){(a)[1], (b)[1]})
#define EVERY_SECOND 0, 2, 4, 6

#else

#if VECTOR_BYTES == 32
#define X86(name, ...) _mm256_##name(__VA_ARGS__)
#define EVERY_SECOND 0, 2, 4, 6, 8, 10, 12, 14
typedef __m256i x86_vector;
#else
#define X86(name, ...) _mm512_##name(__VA_ARGS__)
#define EVERY_SECOND 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
typedef __m512i x86_vector;
#endif

INLINE u32v load_groups(const uint8_t *base, const size_t *offset, int step)
{
#define GROUP(g) _mm_loadu_si128((const __m128i *)(base + offset[(g) * step]))
#if VECTOR_BYTES == 32
    return (u32v)_mm256_inserti128_si256(_mm256_castsi128_si256(GROUP(0)), GROUP(1), 1);
#else
    __m512i two = _mm512_inserti32x4(_mm512_castsi128_si512(GROUP(0)), GROUP(1), 1);
    return (u32v)_mm512_inserti32x4(_mm512_inserti32x4(two, GROUP(2), 2), GROUP(3), 3);
#endif
#undef GROUP
}

#define zip_low32(a, b) ((u32v)X86(unpacklo_epi32, (x86_vector)(a), (x86_vector)(b)))
#define zip_high32(a, b) ((u32v)X86(unpackhi_epi32, (x86_vector)(a), (x86_vector)(b)))
#define zip_low64(a, b) ((u64v)X86(unpacklo_epi64, (x86_vector)(a), (x86_vector)(b)))
#define zip_high64(a, b) ((u64v)X86(unpackhi_epi64, (x86_vector)(a), (x86_vector)(b)))

#endif

#define even32(a, b) __builtin_shufflevector(a, b, EVERY_SECOND)

/* The lanes' numbers such that zip_low of two vectors, then zip_high, has their words in order. */
#define ZIP_ORDER(bits)                                                               \
    (lanes##bits() / (128 / (bits)) * (64 / (bits)) + lanes##bits() % (64 / (bits)) + \
     lanes##bits() / (64 / (bits)) % 2 * (LANES##bits / 2))

/* Lanes of `yes` where a comparison held, and else of `no`. */
INLINE u32v select32(i32v held, u32v yes, u32v no)
{
#if VECTOR_BYTES == 32
    return (u32v)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)held);
#else
    return (yes & (u32v)held) | (no & ~(u32v)held);
#endif
}

INLINE u32v min32(u32v words, uint32_t most)
{
    const u32v limit = (u32v){} + most;
#if VECTOR_BYTES == 16
    return select32(words < limit, words, limit);
#else
    return (u32v)X86(min_epu32, (x86_vector)words, (x86_vector)limit);
#endif
}

/* The low half of each 64-bit word, times b. */
INLINE u64v multiply_low32(u64v a, uint32_t b)
{
#if VECTOR_BYTES > 16
    return (u64v)X86(mul_epu32, (x86_vector)a, (x86_vector)((u32v){} + b));
#elif defined(__SSE2__)
    return (u64v)_mm_mul_epu32((__m128i)a, (__m128i)((u32v){} + b));
#else
    return (a & UINT32_MAX) * b;
#endif
}

/* In each lane, the high word of the 64-bit a * b + c. */
INLINE u32v mad_high32(u32v a, uint32_t b, u32v c)
{
    const u64v even = multiply_low32((u64v)a, b) + ((u64v)c & UINT32_MAX);
    const u64v odd = multiply_low32((u64v)a >> 32, b) + ((u64v)c >> 32);
    return (u32v)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX));
}

/* Each word over 2^32 or 2^64, rounded to the nearest real. Before AVX-512 there is no unsigned
 * conversion: each half becomes the low bits of a power of two, and only their sum rounds. */
INLINE f32v fractions32(u32v words)
{
#if VECTOR_BYTES == 64
    return __builtin_convertvector(words, f32v) * 0x1p-32F;
#else
#if VECTOR_BYTES == 32
    f32v low = (f32v)_mm256_blend_epi16((__m256i)words, _mm256_set1_epi32(0x3b000000), 0xaa);
#else
    f32v low = (f32v)((words & 0xffff) | 0x3b000000);
#endif
    return (f32v)(words >> 16 | 0x43000000) - (0x1p7F + 0x1p-9F) + low;
#endif
}

INLINE f64v fractions64(u64v words)
{
#if VECTOR_BYTES == 64
    return __builtin_convertvector(words, f64v) * 0x1p-64;
#else
    f64v low = (f64v)((words & 0xffffffffU) | 0x3f30000000000000U);
    return (f64v)(words >> 32 | 0x4130000000000000U) - (0x1p20 + 0x1p-12) + low;
#endif
}

/* AVX2 has no rotation: it takes three instructions, or one shuffle where n is whole bytes. */
#if VECTOR_BYTES == 32
INLINE __m256i rotate_bytes(__m256i x, unsigned word_size, unsigned n)
{
    typedef uint8_t u8v __attribute__((vector_size(32)));
    const u8v byte = (u8v)(lanes32() % 4 * 0x04040404 + 0x03020100);
    const uint8_t within = word_size - 1;
    const u8v from = (byte & (uint8_t)~within) | ((byte - (uint8_t)n) & within);
    return _mm256_shuffle_epi8(x, (__m256i)from);
}

#define VECTOR_ROTL(bits, x, n)                   \
    ((n) % 8 ? (x) << (n) | (x) >> ((bits) - (n)) \
             : (u##bits##v)rotate_bytes((__m256i)(x), (bits) / 8, (n) / 8))
#else
#define VECTOR_ROTL(bits, x, n) ((x) << (n) | (x) >> ((bits) - (n)))
#endif

#endif
