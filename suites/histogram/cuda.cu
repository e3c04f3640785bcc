#include <algorithm>

#include "kernels/common/launch.cuh"
#include "suites/histogram/suite.h"

namespace
{

int run_tuned(const assay_job *job)
{
    return assay_cuda_histogram(HISTOGRAM_ARGUMENTS(job), job->stream);
}

/* A table a block in shared memory, and a byte a thread in a grid-stride loop. */
__global__ void plain_histogram_kernel(uint64_t *counts, unsigned bins, const uint8_t *bytes,
                                       size_t size)
{
    __shared__ uint32_t table[256];
    const unsigned shift = bins == 64 ? 2 : 0;

    for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x)
        table[bin] = 0;
    __syncthreads();
    for (size_t i = thread_index(); i < size; i += (size_t)gridDim.x * blockDim.x)
        atomicAdd(&table[bytes[i] >> shift], 1);
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x)
        if (table[bin])
            atomicAdd((unsigned long long *)&counts[bin], (unsigned long long)table[bin]);
}

int run_plain(const assay_job *job)
{
    const assay_buffer *counts = &job->buffer[HISTOGRAM_COUNTS];
    int multiprocessors;
    if (cudaError_t status = device_attribute(&multiprocessors, cudaDevAttrMultiProcessorCount))
        return status;
    if (cudaError_t status = cudaMemsetAsync(counts->data, 0, assay_bytes(counts), job->stream))
        return status;

    /* Blocks enough to fill the card, and to keep each one's counts within 32 bits. */
    Grid grid = thread_each(job->items, job->stream);
    grid.blocks = std::min(grid.blocks, 8 * (size_t)multiprocessors + (job->items >> 31));
    return launch(plain_histogram_kernel, grid, HISTOGRAM_ARGUMENTS(job));
}

const assay_variant variants[] = {
    {.suite = "histogram64", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned},
    {.suite = "histogram64", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain},
    {.suite = "histogram256", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned},
    {.suite = "histogram256", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain},
};

} // namespace

ASSAY_MODULE(histogram_cuda_module, ASSAY_NONE, ASSAY_ALL(variants));
