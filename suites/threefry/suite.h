/* The parameters and buffer of threefry2x32 and threefry2x64. */
#ifndef SUITES_THREEFRY_SUITE_H
#define SUITES_THREEFRY_SUITE_H

#include "suites/common.h"

enum { THREEFRY_SEED, THREEFRY_SUBSEQUENCE, THREEFRY_OFFSET, THREEFRY_ROUNDS, THREEFRY_OUTPUT };
enum { THREEFRY_OUT };

static inline unsigned threefry_rounds(const struct assay_job *job)
{
    return (unsigned)job->param[THREEFRY_ROUNDS].lo;
}

static inline enum assay_output threefry_output(const struct assay_job *job)
{
    return (enum assay_output)job->param[THREEFRY_OUTPUT].word;
}

/* Seed, subsequence and offset, as arguments. */
#define THREEFRY_POSITION(job)                                             \
    (job)->param[THREEFRY_SEED].lo, (job)->param[THREEFRY_SUBSEQUENCE].lo, \
        (job)->param[THREEFRY_OFFSET].lo

static inline struct assay_threefry2x32 threefry2x32_start(const struct assay_job *job)
{
    struct assay_threefry2x32 engine;
    assay_threefry2x32_init(&engine, THREEFRY_POSITION(job));
    return engine;
}

static inline struct assay_threefry2x64 threefry2x64_start(const struct assay_job *job)
{
    struct assay_threefry2x64 engine;
    assay_threefry2x64_init(&engine, THREEFRY_POSITION(job));
    return engine;
}

/* The arguments that the kernels start with. */
#define THREEFRY_ARGUMENTS(job, from) \
    (job)->buffer[THREEFRY_OUT].data, (job)->items, from, threefry_rounds(job), threefry_output(job)

#endif
