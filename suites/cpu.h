/* The CPU variants that every built-in suite has. */
#ifndef SUITES_CPU_H
#define SUITES_CPU_H

#include "suites/common.h"

static inline struct assay_cpu suite_cpu(const struct assay_job *job)
{
    return (struct assay_cpu){(enum assay_isa)job->arg, job->threads};
}

static inline const char *suite_needs_avx2(const struct assay_job *)
{
    return assay_cpu_has(ASSAY_ISA_AVX2) ? NULL : "this processor has no AVX2";
}

static inline const char *suite_needs_avx512(const struct assay_job *)
{
    return assay_cpu_has(ASSAY_ISA_AVX512) ? NULL : "this processor has no AVX-512";
}

/* `hook` passes suite_cpu(job) to its kernel. */
/* clang-format off */
#define SUITE_CPU_VARIANTS(of, hook)                                                           \
    {.suite = (of), .name = "cpu", .run = (hook)},                                             \
    {.suite = (of), .name = "cpu-threads", .where = ASSAY_CORES, .run = (hook)},               \
    {.suite = (of), .name = "cpu-base", .role = ASSAY_CHECK_ONLY, .arg = ASSAY_ISA_BASE,       \
     .run = (hook)},                                                                           \
    {.suite = (of), .name = "cpu-avx2", .role = ASSAY_CHECK_ONLY, .arg = ASSAY_ISA_AVX2,       \
     .declines = suite_needs_avx2, .run = (hook)},                                             \
    {.suite = (of), .name = "cpu-avx512", .role = ASSAY_CHECK_ONLY, .arg = ASSAY_ISA_AVX512,   \
     .declines = suite_needs_avx512, .run = (hook)}
/* clang-format on */

#endif
