/* What poison is and when a word is right, for the host and the GPU alike. */
#ifndef DEVICE_MATCH_H
#define DEVICE_MATCH_H

#include <math.h>

#include "assay.h"

/* Poison repeats every four bytes. Each pattern is a NaN as a float and as a double, and the two
 * differ in every byte, so no expected value can hide behind both. */
#define POISON_A 0x7ff5a5c3U
#define POISON_B 0xfffa5a3cU

/* A buffer in a device's memory, with guard bytes on either side. */
struct span {
    uint8_t *data;
    size_t size, before, after;
    unsigned word; /* bytes */
    bool is_real;
    struct assay_tolerance tolerance;
    uint32_t poison;

    unsigned index;          /* of the buffer, under which its mismatch is kept */
    const uint8_t *source;   /* what `prepare` copies in; NULL for poison */
    const uint8_t *expected; /* what `verify` compares with; NULL checks only the guards */
    bool wiped;              /* `verify` leaves zeros in place of the data */
};

/* All zero is right. */
struct mismatch {
    uint64_t wrong;     /* words */
    uint64_t unwritten; /* those of them that still hold poison */
    uint64_t first;     /* the index of the first, which held `got` */
    uint64_t got;
    uint64_t before, after; /* guard bytes that changed */
};

ASSAY_ANYWHERE uint64_t match_load(const uint8_t *at, unsigned word)
{
    return word == 1   ? *at
           : word == 2 ? *(const uint16_t *)at
           : word == 4 ? *(const uint32_t *)at
                       : *(const uint64_t *)at;
}

/* The poisoned word at an address. */
ASSAY_ANYWHERE uint64_t match_poison(uint32_t poison, const uint8_t *at, unsigned word)
{
    uint64_t twice = (uint64_t)poison << 32 | poison;
    return twice >> (uintptr_t)at % 4 * 8 & UINT64_MAX >> (64 - 8 * word);
}

ASSAY_ANYWHERE double match_real(uint64_t bits, unsigned word)
{
    uint32_t low = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return word == 4 ? narrow : wide;
}

ASSAY_ANYWHERE bool match_is_tolerant(const struct span *span)
{
    const struct assay_tolerance bound = span->tolerance;
    return span->is_real && (bound.absolute > 0 || bound.relative > 0 || bound.ulps);
}

/* For two words whose bits differ. */
ASSAY_ANYWHERE bool match_tolerates(const struct span *span, uint64_t expected, uint64_t got)
{
    const struct assay_tolerance bound = span->tolerance;
    if (!match_is_tolerant(span))
        return false;
    double want = match_real(expected, span->word);
    double have = match_real(got, span->word);
    if (!isfinite(want) || !isfinite(have))
        return isnan(want) && isnan(have) &&
               got != match_poison(span->poison, span->data, span->word);

    uint64_t sign = (uint64_t)1 << (8 * span->word - 1);
    uint64_t a = expected & ~sign;
    uint64_t b = got & ~sign;
    uint64_t ulps = (expected ^ got) & sign ? a + b : a > b ? a - b : b - a;
    double error = fabs(have - want);
    return ulps <= bound.ulps || error <= bound.absolute || error <= bound.relative * fabs(want);
}

/* Adds the words in bytes [begin, end) of the span to the mismatch. */
ASSAY_ANYWHERE void match_words(const struct span *span, const uint8_t *expected, size_t begin,
                                size_t end, struct mismatch *mismatch)
{
    for (size_t at = begin; at < end; at += span->word) {
        uint64_t want = match_load(expected + at, span->word);
        uint64_t got = match_load(span->data + at, span->word);
        if (got == want || match_tolerates(span, want, got))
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
    return assay_random(match_load(span->data + at * span->word, span->word), span->index, at);
}

#endif
