/* The parameters and buffers of murmur32 and murmur128. */
#ifndef SUITES_MURMUR_SUITE_H
#define SUITES_MURMUR_SUITE_H

#include "suites/common.h"

enum { MURMUR_LEN, MURMUR_SEED, MURMUR_OFFSET_WIDTH };
enum { MURMUR_SKEWED, MURMUR_LINES };
enum { MURMUR_AUTO, MURMUR_WIDE };
enum { MURMUR_KEYS, MURMUR_OFFSETS, MURMUR_HASHES };

/* SMHasher's verification value of a reference: the hash of the hashes of each prefix of the bytes
 * 0 to 255. */
uint32_t murmur_verification(bool of_128);

static inline uint32_t murmur_seed(const struct assay_job *job)
{
    return (uint32_t)job->param[MURMUR_SEED].lo;
}

static inline struct assay_keys murmur_keys(const struct assay_job *job)
{
    const bool wide = suite_is_64_bit(job, MURMUR_OFFSETS);
    struct assay_keys keys = {
        .bytes = ASSAY_DATA(job, MURMUR_KEYS, const uint8_t),
        .size = job->buffer[MURMUR_KEYS].count,
        .count = job->items,
        .width = job->param[MURMUR_LEN].word == ASSAY_NUMBER ? job->param[MURMUR_LEN].lo : 0,
        .offsets32 = wide ? NULL : ASSAY_DATA(job, MURMUR_OFFSETS, const uint32_t),
        .offsets64 = wide ? ASSAY_DATA(job, MURMUR_OFFSETS, const uint64_t) : NULL,
    };
    return keys;
}

#endif
