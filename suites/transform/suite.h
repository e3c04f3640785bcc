/* The parameters and buffers of transform. */
#ifndef SUITES_TRANSFORM_SUITE_H
#define SUITES_TRANSFORM_SUITE_H

#include "kernels/transform/ops.h"
#include "suites/common.h"

enum { TRANSFORM_OP, TRANSFORM_VALUE };
enum { TRANSFORM_A, TRANSFORM_B, TRANSFORM_C, TRANSFORM_D, TRANSFORM_OUT };

struct transform_call {
    uint32_t *out;
    enum assay_op op;
    const uint32_t *in[TRANSFORM_MAX_INPUTS];
    uint32_t value;
};

static inline struct transform_call transform_call_of(const struct assay_job *job)
{
    struct transform_call call;
    call.out = ASSAY_DATA(job, TRANSFORM_OUT, uint32_t);
    call.op = (enum assay_op)job->param[TRANSFORM_OP].word;
    call.value = (uint32_t)job->param[TRANSFORM_VALUE].lo;
    for (int n = 0; n < TRANSFORM_MAX_INPUTS; n++)
        call.in[n] = ASSAY_DATA(job, TRANSFORM_A + n, const uint32_t);
    return call;
}

#endif
