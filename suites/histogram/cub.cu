/* CUB is fastest with 32-bit counters. They open the scratch, before CUB's own storage, and are
 * widened after the clock stops. */
#include <cmath>
#include <cub/device/device_histogram.cuh>
#include <cub/version.cuh>
#include <limits>

#include "kernels/common/launch.cuh"
#include "kernels/histogram/bins.h"
#include "suites/histogram/wide.h"

namespace
{

/* CUB's own storage. With no address, a call only says how much it needs. */
struct Storage {
    void *address;
    size_t size;
};

using Call = int(const assay_job *job, Storage &storage);

/* The counters take whole KiB, which keeps CUB's storage aligned. */
size_t counters_size(const assay_job *job)
{
    return 1024 * divide_up(histogram_bins(job) * sizeof(uint32_t), 1024);
}

template <class Sample, class Level>
int histogram_even(const assay_job *job, Storage &storage, Level lower, Level upper)
{
    return cub::DeviceHistogram::HistogramEven(
        storage.address, storage.size, ASSAY_DATA(job, HISTOGRAM_SAMPLES, const Sample),
        (uint32_t *)job->scratch, (int)histogram_bins(job) + 1, lower, upper, (int64_t)job->items,
        job->stream);
}

int count_bytes(const assay_job *job, Storage &storage)
{
    return histogram_even<uint8_t>(job, storage, 0, 256);
}

/* CUB finds an integer's bin fastest where the bounds have a narrow type, which must also hold the
 * number of bins. Before version 2.2 it multiplies in that type, so only 64 bits are safe. */
template <class Sample, class Wider> int count_integers(const assay_job *job, Storage &storage)
{
    const assay_bins bins = wide_histogram_bins(job);
#if CUB_VERSION < 200200
    return histogram_even<Sample, int64_t>(job, storage, bins.lower, bins.upper);
#else
    constexpr Sample most = std::numeric_limits<Sample>::max();
    return bins.upper <= most && bins.count <= most
               ? histogram_even<Sample, Sample>(job, storage, bins.lower, bins.upper)
               : histogram_even<Sample, Wider>(job, storage, bins.lower, bins.upper);
#endif
}

int count_wide(const assay_job *job, Storage &storage)
{
    if (job->type == ASSAY_U16)
        return count_integers<uint16_t, int32_t>(job, storage);
    if (job->type == ASSAY_U32)
        return count_integers<uint32_t, int64_t>(job, storage);
    const assay_bins bins = wide_histogram_bins(job);
    return histogram_even<float, float>(job, storage, bins.lower, bins.upper);
}

const char *declines_bytes(const assay_job *job)
{
    /* Below INT_MAX it counts bytes in an int, to which each block adds the grid's stride. */
    if (job->items < INT32_MAX && job->items > INT32_MAX - (16 << 20))
        return "CUB's offsets can overflow just under 2 GiB";
    return job->items > UINT32_MAX ? "CUB's 32-bit counters cannot hold 4 GiB" : nullptr;
}

/* CUB does not cap a float's bin: it loses such a sample, or counts it in another block's table.
 * Bins rise with the sample, so the last float of the range shows whether that can happen. */
bool rounds_past_last_bin(assay_bins bins)
{
    const bin_scale scale = bin_scale_of(bins, ASSAY_F32);
    const float last = std::nextafter(scale.real_upper, scale.real_lower);
    return BIN_POSITION(scale, last) >= scale.bins;
}

const char *declines_wide(const assay_job *job)
{
    if (job->type == ASSAY_F32 && rounds_past_last_bin(wide_histogram_bins(job)))
        return "CUB would put a float just under upper past the last bin";
    return job->items > UINT32_MAX ? "CUB's 32-bit counters cannot hold 2^32 samples" : nullptr;
}

template <Call count> int scratch(const assay_job *job, size_t *size)
{
    Storage storage = {};
    const int status = count(job, storage);
    *size = counters_size(job) + storage.size;
    return status;
}

template <Call count> int run(const assay_job *job)
{
    const size_t counters = counters_size(job);
    Storage storage = {(char *)job->scratch + counters, job->scratch_size - counters};
    return count(job, storage);
}

__global__ void widen_kernel(uint64_t *counts, const uint32_t *counters, unsigned bins)
{
    if (thread_index() < bins)
        counts[thread_index()] = counters[thread_index()];
}

int finish(const assay_job *job)
{
    return launch(widen_kernel, thread_each(histogram_bins(job), job->stream),
                  ASSAY_DATA(job, HISTOGRAM_COUNTS, uint64_t), (const uint32_t *)job->scratch,
                  histogram_bins(job));
}

template <Call count, auto declines> constexpr assay_variant peer_of(const char *suite)
{
    return {.suite = suite,
            .name = "cuda-cub",
            .where = ASSAY_CUDA,
            .role = ASSAY_PEER,
            .declines = declines,
            .scratch = scratch<count>,
            .run = run<count>,
            .finish = finish};
}

constexpr assay_variant variants[] = {
    peer_of<count_bytes, declines_bytes>("histogram64"),
    peer_of<count_bytes, declines_bytes>("histogram256"),
    peer_of<count_wide, declines_wide>("histogram"),
};

} // namespace

ASSAY_MODULE(histogram_cub_module, ASSAY_NONE, ASSAY_ALL(variants));
