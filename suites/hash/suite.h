/* The parameters and buffers of hash32 and hash64. */
#ifndef SUITES_HASH_SUITE_H
#define SUITES_HASH_SUITE_H

#include "suites/common.h"

enum { HASH_SOURCE, HASH_START, HASH_OUTPUT };
enum { HASH_COUNTER, HASH_ARRAY };
enum { HASH_IN, HASH_OUT };

static inline enum assay_output hash_output(const struct assay_job *job)
{
    return (enum assay_output)job->param[HASH_OUTPUT].word;
}

/* The arguments that the reference and the kernels start with. */
#define HASH_ARGUMENTS(job, Word)                                          \
    ASSAY_DATA(job, HASH_OUT, Word), ASSAY_DATA(job, HASH_IN, const Word), \
        (Word)(job)->param[HASH_START].lo, (job)->items

#endif
