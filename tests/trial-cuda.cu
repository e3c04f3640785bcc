/* Adds trial.cuda to the suite of trial.c. */
#include "assay.h"
#include "trial.h"

static __global__ void copy(const uint32_t *in, uint32_t *out, size_t count, unsigned rounds)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = trial_detour(in[i], rounds);
}

static int run(const assay_job *job)
{
    constexpr unsigned threads = 128;
    copy<<<(unsigned)(job->items / threads + 1), threads, 0, job->stream>>>(
        ASSAY_DATA(job, 0, const uint32_t), ASSAY_DATA(job, 1, uint32_t), job->items,
        trial_rounds());
    return cudaGetLastError();
}

static const assay_variant variants[] = {
    {.suite = "trial", .name = "cuda", .where = ASSAY_CUDA, .run = run},
};

ASSAY_MODULE(assay_plugin, ASSAY_NONE, ASSAY_ALL(variants));
