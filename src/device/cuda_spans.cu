/* Poisoning, fingerprinting and verifying on the GPU. A launch serves several spans, one for each
 * row of its grid, since every launch that waits behind a short kernel can add to its time. */
#include <algorithm>

#include "device/gpu.h"
#include "kernels/common/launch.cuh"

namespace assay_harness
{
namespace
{

constexpr unsigned THREADS = 256;
constexpr unsigned BATCH = 5;

struct Batch {
    span at[BATCH];
};

/* A span is bytes up to a multiple of 16, whole packs, and the bytes left over. */
struct Parts {
    size_t head, tail;

    __device__ Parts(const uint8_t *data, size_t size)
        : head(min((0 - (uintptr_t)data) % 16, size)), tail(head + (size - head) / 16 * 16)
    {
    }
};

/* Calls each(i) for this thread's share of begin, begin + step, ... up to end. */
template <class Each> __device__ void share(size_t begin, size_t end, size_t step, Each each)
{
    for (size_t i = begin + thread_index() * step; i < end; i += (size_t)gridDim.x * THREADS * step)
        each(i);
}

__device__ unsigned stamp_index()
{
    unsigned multiprocessor;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    return multiprocessor % STAMPS;
}

__global__ void prepare_kernel(Batch batch, stamp *stamps)
{
    const span span = batch.at[blockIdx.y];
    auto poison = [](uint32_t pattern, uint8_t *at) { *at = match_poison(pattern, at, 1); };
    share(0, span.before, 1, [&](size_t i) { poison(span.poison_before, span.data - 1 - i); });
    share(0, span.after, 1, [&](size_t i) { poison(span.poison, span.data + span.size + i); });

    const Parts parts(span.data, span.size);
    auto set_byte = [&](size_t i) {
        span.data[i] = span.source ? span.source[i] : match_poison(span.poison, span.data + i, 1);
    };
    share(0, parts.head, 1, set_byte);
    share(parts.tail, span.size, 1, set_byte);
    share(parts.head, parts.tail, 16, [&](size_t i) {
        *(uint4 *)(span.data + i) = span.source
                                        ? *(const uint4 *)(span.source + i)
                                        : uint4{span.poison, span.poison, span.poison, span.poison};
    });
    if (!threadIdx.x)
        stamps[stamp_index()] = {(unsigned long long)clock64(), nanoseconds()};
}

/* A warp a multiprocessor, and one load a thread: all is read within a microsecond of its start. */
__global__ void fingerprint_kernel(Batch batch, unsigned salt, unsigned which, const stamp *stamps,
                                   findings *findings)
{
    const stamp now = {(unsigned long long)clock64(), nanoseconds()};
    const span span = batch.at[blockIdx.y];
    unsigned long long sum = match_fingerprint(&span, thread_index(), gridDim.x * WARP, salt);
    for (unsigned distance = WARP / 2; distance; distance /= 2)
        sum += __shfl_down_sync(WHOLE_WARP, sum, distance);
    if (threadIdx.x)
        return;
    atomicAdd(&findings->fingerprint[which], sum);

    const stamp then = stamps[stamp_index()];
    if (!which && then.nanoseconds && now.nanoseconds > then.nanoseconds &&
        now.cycles > then.cycles)
        findings->megahertz =
            1e3f * float(now.cycles - then.cycles) / float(now.nanoseconds - then.nanoseconds);
}

__device__ void compare(const span &span, mismatch &own)
{
    const Parts parts(span.data, span.compared);
    auto match_word = [&](size_t i) {
        match_words(&span, span.expected, i, i + span.word, &own);
        for (unsigned k = 0; span.wiped && k < span.word; k++)
            span.data[i + k] = 0;
    };
    share(0, parts.head, span.word, match_word);
    share(parts.tail, span.compared, span.word, match_word);
    share(parts.head, parts.tail, 16, [&](size_t i) {
        uint4 got = *(const uint4 *)(span.data + i);
        uint4 want = *(const uint4 *)(span.expected + i);
        if ((got.x ^ want.x) | (got.y ^ want.y) | (got.z ^ want.z) | (got.w ^ want.w))
            match_words(&span, span.expected, i, i + 16, &own);
        if (span.wiped)
            *(uint4 *)(span.data + i) = {};
    });
}

__global__ void verify_kernel(Batch batch, findings *findings)
{
    const span span = batch.at[blockIdx.y];
    mismatch own = {};
    auto changed = [](uint32_t pattern, const uint8_t *at) {
        return *at != match_poison(pattern, at, 1);
    };
    share(0, span.before, 1,
          [&](size_t i) { own.before += changed(span.poison_before, span.data - 1 - i); });
    share(0, span.after, 1,
          [&](size_t i) { own.after += changed(span.poison, span.data + span.size + i); });
    if (span.expected)
        compare(span, own);

    tally *tally = &findings->tallies[span.index];
    if (own.before)
        atomicAdd(&tally->before, own.before);
    if (own.after)
        atomicAdd(&tally->after, own.after);
    /* Floats above zero are ordered like their bits. Looking first spares most of the atomics. */
    const unsigned long long worst =
        (unsigned long long)__float_as_uint(own.worst) << 32 | __float_as_uint(own.worst_bound);
    if (worst > *(volatile unsigned long long *)&tally->worst)
        atomicMax(&tally->worst, worst);
    if (own.wrong) {
        atomicAdd(&tally->wrong, own.wrong);
        atomicAdd(&tally->unwritten, own.unwritten);
        for (unsigned k = 0; k < 4; k++)
            atomicMax(&tally->first[k], ~(own.first << 16 | (own.got >> 16 * k & 0xffff)));
    }
}

/* `row` is the grid for one span. */
template <class... Params, class... Args>
cudaError_t launch_batches(void (*kernel)(Batch, Params...), Grid row, const span *spans,
                           unsigned count, Args... args)
{
    cudaError_t status = cudaSuccess;
    for (unsigned first = 0; first < count && !status; first += BATCH) {
        const unsigned rows = std::min(count - first, BATCH);
        Batch batch = {};
        std::copy_n(spans + first, rows, batch.at);
        const cudaLaunchConfig_t config = {dim3((unsigned)row.blocks, rows), dim3(row.threads), 0,
                                           row.stream};
        status = cudaLaunchKernelEx(&config, kernel, batch, args...);
    }
    return status;
}

Grid row_for(queue queue, const span *spans, unsigned count)
{
    size_t threads = 1;
    for (const span *span = spans; span < spans + count; span++)
        threads = std::max({threads, span->size / 16, span->before, span->after});
    return {std::min<size_t>(divide_up(threads, THREADS), 16 * queue.multiprocessors), THREADS,
            queue.stream};
}

} // namespace
} // namespace assay_harness

using namespace assay_harness;

cudaError_t launch_prepare(queue queue, const span *spans, unsigned count, stamp *stamps)
{
    return launch_batches(prepare_kernel, row_for(queue, spans, count), spans, count, stamps);
}

cudaError_t launch_fingerprint(queue queue, const span *spans, unsigned count, unsigned salt,
                               unsigned which, const stamp *stamps, findings *findings)
{
    return launch_batches(fingerprint_kernel, {queue.multiprocessors, WARP, queue.stream}, spans,
                          count, salt, which, stamps, findings);
}

cudaError_t launch_verify(queue queue, const span *spans, unsigned count, findings *findings)
{
    return launch_batches(verify_kernel, row_for(queue, spans, count), spans, count, findings);
}
