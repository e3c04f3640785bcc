/* A wide sample's bin, with no branch: for one sample on a GPU, and for a vector of them on a CPU.
 * A sample that is not counted gets the bin `scale.bins`, one past the last. */
#ifndef KERNELS_HISTOGRAM_BIN_OF_H
#define KERNELS_HISTOGRAM_BIN_OF_H

#include "kernels/histogram/bins.h"

#ifdef __CUDACC__
typedef uint32_t bin_words;
typedef float bin_reals;
#define BIN_FUNCTION static __device__ __forceinline__
#define BIN_MIN(words, most) min(words, most)
#define BIN_MUL_HIGH(a, b) __umulhi(a, b)
#define BIN_MAD_HIGH(a, b, c) (uint32_t)(((uint64_t)(a) * (b) + (c)) >> 32)
#define BIN_TRUNCATE(reals) __float2uint_rz(reals)
#define BIN_SELECT(held, words, other) ((held) ? (words) : (other))
#else
#include "kernels/common/vector.h"
typedef u32v bin_words;
typedef f32v bin_reals;
#define BIN_FUNCTION INLINE
#define BIN_MIN(words, most) min32(words, most)
#define BIN_MUL_HIGH(a, b) mad_high32(a, b, (u32v){})
#define BIN_MAD_HIGH(a, b, c) mad_high32(a, b, c)
#define BIN_TRUNCATE(reals) ((u32v) __builtin_convertvector(reals, i32v))
#define BIN_SELECT(held, words, other) select32(held, words, (u32v){} + (other))
#endif

/* An integer below the range wraps around to a distance past it. Every distance past the range
 * becomes the range's width, whose bin is one past the last. */
BIN_FUNCTION bin_words bin_distance(struct bin_scale scale, bin_words x)
{
    return BIN_MIN(x - scale.lower, scale.width);
}

BIN_FUNCTION bin_words bin_of_u16(struct bin_scale scale, bin_words x)
{
    const bin_words distance = bin_distance(scale, x);
    return distance * scale.whole + BIN_MUL_HIGH(distance, scale.fraction[0]);
}

BIN_FUNCTION bin_words bin_of_u32(struct bin_scale scale, bin_words x)
{
    const bin_words distance = bin_distance(scale, x);
    const bin_words carried = BIN_MUL_HIGH(distance, scale.fraction[1]);
    return distance * scale.whole + BIN_MAD_HIGH(distance, scale.fraction[0], carried);
}

/* Rounding can carry a float just under the upper bound past the last bin, so the bin is capped. A
 * NaN fails both comparisons. */
BIN_FUNCTION bin_words bin_of_f32(struct bin_scale scale, bin_reals x)
{
    const bin_words bin = BIN_MIN(BIN_TRUNCATE(BIN_POSITION(scale, x)), scale.bins - 1);
    return BIN_SELECT((x >= scale.real_lower) & (x < scale.real_upper), bin, scale.bins);
}

#ifdef __CUDACC__
BIN_FUNCTION uint32_t bin_of(const bin_scale &scale, uint16_t x)
{
    return bin_of_u16(scale, x);
}

BIN_FUNCTION uint32_t bin_of(const bin_scale &scale, uint32_t x)
{
    return bin_of_u32(scale, x);
}

BIN_FUNCTION uint32_t bin_of(const bin_scale &scale, float x)
{
    return bin_of_f32(scale, x);
}
#endif

#endif
