#include "kernels/transform/transform.cuh"
#include "suites/transform/suite.h"

namespace
{

int run_tuned(const assay_job *job)
{
    transform_call call = transform_call_of(job);
    return assay_cuda_transform(call.out, call.op, call.in, call.value, job->items, job->stream);
}

template <class Op>
__global__ void plain_transform_kernel(uint32_t *out, Inputs<uint32_t, Op::reads> in, size_t count,
                                       Op op)
{
    size_t i = thread_index();
    if (i >= count)
        return;
    uint32_t x[TRANSFORM_MAX_INPUTS] = {};
    for (int n = 0; n < Op::reads; n++)
        x[n] = in.at[n][i];
    out[i] = op(i, x);
}

int run_plain(const assay_job *job)
{
    transform_call call = transform_call_of(job);
    return with_transform(call.op, call.out, call.in, call.value, [&](auto op, auto inputs) {
        return launch(plain_transform_kernel<decltype(op)>, thread_each(job->items, job->stream),
                      call.out, inputs, job->items, op);
    });
}

const assay_variant variants[] = {
    {.suite = "transform", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned},
    {.suite = "transform", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain},
};

} // namespace

ASSAY_MODULE(transform_cuda_module, ASSAY_NONE, ASSAY_ALL(variants));
