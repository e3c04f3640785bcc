/* Poisoning and verifying on the GPU, 16 bytes at a time. */
#include <algorithm>

#include "device/gpu.h"
#include "kernels/common/launch.cuh"

namespace
{

constexpr unsigned THREADS = 256;

/* A span is bytes up to a multiple of 16, whole packs, and the bytes left over. */
struct Parts {
    size_t head, tail;

    __device__ explicit Parts(const span &span)
        : head(min((0 - (uintptr_t)span.data) % 16, span.size)),
          tail(head + (span.size - head) / 16 * 16)
    {
    }
};

/* Calls each(i) for this thread's share of begin, begin + step, ... up to end. */
template <class Each> __device__ void share(size_t begin, size_t end, size_t step, Each each)
{
    for (size_t i = begin + thread_index() * step; i < end; i += (size_t)gridDim.x * THREADS * step)
        each(i);
}

__global__ void prepare_kernel(span span, const uint8_t *source)
{
    auto poison = [&](uint8_t *at) { *at = match_poison(span.poison, at, 1); };
    share(0, span.before, 1, [&](size_t i) { poison(span.data - 1 - i); });
    share(0, span.after, 1, [&](size_t i) { poison(span.data + span.size + i); });
    if (source == span.data)
        return;

    const Parts parts(span);
    auto set_byte = [&](size_t i) {
        span.data[i] = source ? source[i] : match_poison(span.poison, span.data + i, 1);
    };
    share(0, parts.head, 1, set_byte);
    share(parts.tail, span.size, 1, set_byte);
    share(parts.head, parts.tail, 16, [&](size_t i) {
        *(uint4 *)(span.data + i) = source
                                        ? *(const uint4 *)(source + i)
                                        : uint4{span.poison, span.poison, span.poison, span.poison};
    });
}

__global__ void verify_kernel(span span, const uint8_t *expected, tally *tally)
{
    mismatch own = {};
    auto changed = [&](const uint8_t *at) { return *at != match_poison(span.poison, at, 1); };
    share(0, span.before, 1, [&](size_t i) { own.before += changed(span.data - 1 - i); });
    share(0, span.after, 1, [&](size_t i) { own.after += changed(span.data + span.size + i); });

    if (expected) {
        const Parts parts(span);
        auto match_word = [&](size_t i) { match_words(&span, expected, i, i + span.word, &own); };
        share(0, parts.head, span.word, match_word);
        share(parts.tail, span.size, span.word, match_word);
        share(parts.head, parts.tail, 16, [&](size_t i) {
            uint4 got = *(const uint4 *)(span.data + i);
            uint4 want = *(const uint4 *)(expected + i);
            if ((got.x ^ want.x) | (got.y ^ want.y) | (got.z ^ want.z) | (got.w ^ want.w))
                match_words(&span, expected, i, i + 16, &own);
        });
    }

    if (own.before)
        atomicAdd(&tally->before, own.before);
    if (own.after)
        atomicAdd(&tally->after, own.after);
    if (own.wrong) {
        atomicAdd(&tally->wrong, own.wrong);
        atomicAdd(&tally->unwritten, own.unwritten);
        for (unsigned k = 0; k < 4; k++)
            atomicMax(&tally->first[k], ~(own.first << 16 | (own.got >> 16 * k & 0xffff)));
    }
}

Grid grid_for(queue queue, const span &span)
{
    size_t threads = std::max({span.size / 16, span.before, span.after, size_t(1)});
    return {std::min<size_t>(divide_up(threads, THREADS), 16 * queue.multiprocessors), THREADS,
            queue.stream};
}

} // namespace

cudaError_t launch_prepare(queue queue, const span *span, const void *source)
{
    return launch(prepare_kernel, grid_for(queue, *span), *span, (const uint8_t *)source);
}

cudaError_t launch_verify(queue queue, const span *span, const void *expected, tally *tally)
{
    return launch(verify_kernel, grid_for(queue, *span), *span, (const uint8_t *)expected, tally);
}
