/* What poison is and when a word is right, for the host and the GPU alike. */
#ifndef DEVICE_MATCH_H
#define DEVICE_MATCH_H

#include <math.h>

#include "assay.h"

/* Poison repeats every four bytes. The two patterns differ in every byte, so no expected value can
 * hide behind both. */
enum pattern { POISON_A, POISON_B };

/* Each pattern is a NaN in every element of a float type. For an integer under a tolerance, the two
 * lie far apart. */
static inline uint32_t match_pattern(enum pattern pattern, enum assay_type type)
{
    static const uint32_t usual[] = {0x7ff5a5c3, 0xfffa5a3c};
    static const uint32_t half[] = {0x7ff57ff5, 0xfffafffa};
    static const uint32_t quarter[] = {0x7f7f7f7f, 0xffffffff};
    static const uint32_t bytes[] = {0x45b5a5c3, 0xc5352543};
    const struct assay_format format = assay_format_of(type);
    if (format.size == 1)
        return (format.exponent ? quarter : bytes)[pattern];
    return (format.exponent && format.size == 2 ? half : usual)[pattern];
}

/* What a GPU's shared memory holds before a call. */
enum shared_fill { SHARED_AS_IT_IS, SHARED_NAN, SHARED_HUGE, SHARED_ZEROS };

/* A buffer in a device's memory, with guard bytes on either side. */
struct span {
    uint8_t *data;
    size_t size, before, after;
    enum assay_type type;
    unsigned word; /* its bytes */
    struct assay_tolerance tolerance;
    uint32_t poison, poison_before; /* the second only for the guard before the data */

    unsigned index;          /* of the buffer, under which its mismatch is kept */
    const uint8_t *source;   /* what `prepare` copies in; NULL for poison */
    const uint8_t *expected; /* what `verify` compares with; NULL checks only the guards */
    size_t compared;         /* bytes of that, from the start */
    bool wiped;              /* `verify` leaves zeros in place of the data */
};

/* Right unless `wrong`, `before` or `after` is set. */
struct mismatch {
    uint64_t wrong;     /* words */
    uint64_t unwritten; /* those of them that still hold poison */
    uint64_t first;     /* the index of the first, which held `got` */
    uint64_t got;
    uint64_t before, after; /* guard bytes that changed */
    float worst,
        worst_bound; /* the greatest finite error as a share of its bound, and that bound */
};

/* The poisoned word at an address. */
ASSAY_ANYWHERE uint64_t match_poison(uint32_t poison, const uint8_t *at, unsigned word)
{
    uint64_t twice = (uint64_t)poison << 32 | poison;
    return twice >> (uintptr_t)at % 4 * 8 & UINT64_MAX >> (64 - 8 * word);
}

ASSAY_ANYWHERE bool match_is_tolerant(struct assay_tolerance bound)
{
    return bound.absolute > 0 || bound.relative > 0 || bound.ulps;
}

/* How many steps of their type lie between two finite elements. */
ASSAY_ANYWHERE uint64_t match_ulps(enum assay_type type, uint64_t x, uint64_t y)
{
    const struct assay_format format = assay_format_of(type);
    const uint64_t sign = (uint64_t)format.is_signed << (8 * format.size - 1);
    const uint64_t a = format.exponent ? x & ~sign : x ^ sign;
    const uint64_t b = format.exponent ? y & ~sign : y ^ sign;
    return format.exponent && (x ^ y) & sign ? a + b : a > b ? a - b : b - a;
}

/* For two words whose bits differ. Keeps the worst error in the mismatch. */
ASSAY_ANYWHERE bool match_tolerates(const struct span *span, uint64_t expected, uint64_t got,
                                    struct mismatch *mismatch)
{
    const struct assay_tolerance tolerance = span->tolerance;
    if (!match_is_tolerant(tolerance))
        return false;
    const double want = assay_decode(span->type, expected);
    const double have = assay_decode(span->type, got);
    if (!isfinite(want) || !isfinite(have))
        return isnan(want) && isnan(have) &&
               got != match_poison(span->poison, span->data, span->word);

    const uint64_t ulps = match_ulps(span->type, expected, got);
    const double error = assay_format_of(span->type).exponent ? fabs(have - want) : (double)ulps;
    double bound = tolerance.relative * fabs(want);
    bound = tolerance.absolute > bound ? tolerance.absolute : bound;
    const bool passes = ulps <= tolerance.ulps || error <= bound;
    if (tolerance.ulps && ulps)
        bound = fmax(bound, error / (double)ulps * (double)tolerance.ulps);
    if (error > mismatch->worst * bound && bound > 0) {
        mismatch->worst = (float)fmin(error / bound, 1e30);
        mismatch->worst_bound = (float)fmin(bound, 1e38);
    }
    return passes;
}

/* Takes in what was found in another part of the same span. */
static inline void match_merge(struct mismatch *whole, const struct mismatch *part)
{
    if (part->wrong && (!whole->wrong || part->first < whole->first)) {
        whole->first = part->first;
        whole->got = part->got;
    }
    if (part->worst > whole->worst) {
        whole->worst = part->worst;
        whole->worst_bound = part->worst_bound;
    }
    whole->wrong += part->wrong;
    whole->unwritten += part->unwritten;
}

/* Adds the words in bytes [begin, end) of the span to the mismatch. */
ASSAY_ANYWHERE void match_words(const struct span *span, const uint8_t *expected, size_t begin,
                                size_t end, struct mismatch *mismatch)
{
    for (size_t at = begin; at < end; at += span->word) {
        uint64_t want = assay_load_bits(expected + at, span->word);
        uint64_t got = assay_load_bits(span->data + at, span->word);
        if (got == want || match_tolerates(span, want, got, mismatch))
            continue;
        if (!mismatch->wrong++ || at < mismatch->first * span->word) {
            mismatch->first = at / span->word;
            mismatch->got = got;
        }
        mismatch->unwritten += got == match_poison(span->poison, span->data + at, span->word);
    }
}

/* A fingerprint is the sum of `count` of these, for k from 0. They are spread evenly over the
 * span, from its last word down, and `salt` moves each but the first within its stretch. */
ASSAY_ANYWHERE uint64_t match_fingerprint(const struct span *span, size_t k, size_t count,
                                          unsigned salt)
{
    const size_t words = span->size / span->word;
    const size_t stretch = words / (count - 1) + 1;
    const size_t back = k && words ? k * stretch - assay_random(salt, 0, k) % stretch : 0;
    if (back >= words)
        return 0;
    const size_t at = words - 1 - back;
    return assay_random(assay_load_bits(span->data + at * span->word, span->word), span->index, at);
}

#endif
