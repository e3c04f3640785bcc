/* What the built-in suites share. */
#ifndef SUITES_COMMON_H
#define SUITES_COMMON_H

#include "assay.h"
#include "assay/kernels.h"

/* Shares the next loop among the cores, where it makes enough bytes to repay waking them. */
#ifdef _OPENMP
#define SUITE_PRAGMA(text) _Pragma(#text)
#define SUITE_PARALLEL_FOR(bytes) SUITE_PRAGMA(omp parallel for if ((bytes) >= 4 << 20))
#else
#define SUITE_PARALLEL_FOR(bytes)
#endif

/* The words of an `output` parameter, in the order of enum assay_output. */
#define SUITE_OUTPUTS "bits,real"

static inline enum assay_type suite_word_type(size_t word_size, enum assay_output output)
{
    if (word_size == 4)
        return output == ASSAY_REAL ? ASSAY_F32 : ASSAY_U32;
    return output == ASSAY_REAL ? ASSAY_F64 : ASSAY_U64;
}

/* Tells the twins of a family apart, so that one function serves both. */
static inline bool suite_is_64_bit(const struct assay_job *job, int slot)
{
    return assay_type_size(job->buffer[slot].type) == 8;
}

#endif
