/* CUB is fastest with 32-bit counters. They open the scratch, before CUB's own storage, and are
 * widened after the clock stops. */
#include <cub/device/device_histogram.cuh>

#include "kernels/common/launch.cuh"
#include "suites/histogram/suite.h"

namespace
{

constexpr size_t COUNTERS_SIZE = 256 * sizeof(uint32_t);

const char *declines(const assay_job *job)
{
    /* Below INT_MAX it counts bytes in an int, to which each block adds the grid's stride. */
    if (job->items < INT32_MAX && job->items > INT32_MAX - (16 << 20))
        return "CUB's offsets can overflow just under 2 GiB";
    return job->items > UINT32_MAX ? "CUB's 32-bit counters cannot hold 4 GiB" : nullptr;
}

/* With no storage, only says how much it needs. */
cudaError_t count(const assay_job *job, void *storage, size_t &storage_size)
{
    return cub::DeviceHistogram::HistogramEven(
        storage, storage_size, ASSAY_DATA(job, HISTOGRAM_BYTES, const uint8_t),
        (uint32_t *)job->scratch, (int)histogram_bins(job) + 1, 0, 256, (int64_t)job->items,
        job->stream);
}

int scratch(const assay_job *job, size_t *size)
{
    size_t storage_size = 0;
    cudaError_t status = count(job, nullptr, storage_size);
    *size = COUNTERS_SIZE + storage_size;
    return status;
}

int run(const assay_job *job)
{
    size_t storage_size = job->scratch_size - COUNTERS_SIZE;
    return count(job, (char *)job->scratch + COUNTERS_SIZE, storage_size);
}

__global__ void widen_kernel(uint64_t *counts, const uint32_t *counters)
{
    counts[threadIdx.x] = counters[threadIdx.x];
}

int finish(const assay_job *job)
{
    return launch(widen_kernel, {1, histogram_bins(job), job->stream},
                  ASSAY_DATA(job, HISTOGRAM_COUNTS, uint64_t), (const uint32_t *)job->scratch);
}

constexpr assay_variant peer_of(const char *suite)
{
    return {.suite = suite,
            .name = "cuda-cub",
            .where = ASSAY_CUDA,
            .role = ASSAY_PEER,
            .declines = declines,
            .scratch = scratch,
            .run = run,
            .finish = finish};
}

constexpr assay_variant variants[] = {peer_of("histogram64"), peer_of("histogram256")};

} // namespace

ASSAY_MODULE(histogram_cub_module, ASSAY_NONE, ASSAY_ALL(variants));
