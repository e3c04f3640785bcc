/* A hash is a serial chain, so a lane takes a key; but lanes that read their own keys from global
 * memory waste most of each access. Here a warp takes a tile of consecutive keys, copies their
 * bytes to shared memory as one asynchronous stream, and hashes them from there. Many warps at
 * different stages keep memory busy, and memory is then the limit at every length. */
#include <algorithm>
#include <cmath>

#include "kernels/murmur/hashers.cuh"
#include "kernels/murmur/readers.cuh"

namespace
{

struct Tiling {
    unsigned keys;    /* a tile */
    unsigned window;  /* bytes of keys that a warp can stage, from the start of a cache line */
    unsigned shared;  /* bytes a warp: the window, a row for readers to overrun, the offsets */
    unsigned swizzle; /* Stage::shift */
    unsigned warps;   /* a block */
};

/* The bytes [start, start + size) of the column, rounded down to a cache line. */
struct Window {
    const uint8_t *from;
    unsigned skip; /* bytes before start */

    __device__ explicit Window(const uint8_t *start)
        : from(start - (uintptr_t)start % CACHE_LINE), skip((uintptr_t)start % CACHE_LINE)
    {
    }
};

struct Tile {
    size_t first;
    unsigned count;
    unsigned shared; /* the address of this warp's share */

    __device__ Tile(const assay_keys &keys, const Tiling &tiling)
        : first(((size_t)blockIdx.x * tiling.warps + threadIdx.x / WARP) * tiling.keys),
          count(first < keys.count ? min(keys.count - first, (size_t)tiling.keys) : 0),
          shared(threadIdx.x / WARP * tiling.shared)
    {
    }
};

/* A width is Known | (width & Unknown): what the compiler knows of it, it need not test. */
template <class Reader, unsigned Known, unsigned Unknown, class Hasher>
__global__ void fixed_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    const Tile tile(keys, tiling);
    if (!tile.count)
        return;
    const unsigned width = Known | ((unsigned)keys.width & Unknown);
    const typename Reader::Source stage = {tiling.swizzle};
    const Window window(keys.bytes + tile.first * width);

    stage.fill(tile.shared, window.from, window.skip + tile.count * width, keys);
    for (unsigned i = threadIdx.x % WARP; i < tile.count; i += WARP)
        hash(tile.first + i, Reader(stage, tile.shared + window.skip + i * width), width);
}

template <class Reader, class Offset, class Hasher>
__global__ void ragged_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    const Tile tile(keys, tiling);
    if (!tile.count)
        return;
    const unsigned lane = threadIdx.x % WARP;
    const typename Reader::Source stage = {tiling.swizzle};
    const Offset *column =
        sizeof(Offset) == 4 ? (const Offset *)keys.offsets32 : (const Offset *)keys.offsets64;
    Offset *offsets = (Offset *)(murmur_shared + tile.shared + tiling.window + CACHE_LINE);

    for (unsigned i = lane; i <= tile.count; i += WARP)
        __pipeline_memcpy_async(offsets + i, column + tile.first + i, sizeof(Offset));
    __pipeline_commit();
    __pipeline_wait_prior(0);

    /* The window is sized for the mean length with a margin, so one pass is the rule. */
    for (unsigned done = 0, end; done < tile.count; done = end) {
        __syncwarp();
        const Offset start = offsets[done];
        const Window window(keys.bytes + start);
        const unsigned room = tiling.window - window.skip;

        end = tile.count;
        if (offsets[end] - start > room) {
            end = done;
            for (unsigned i = done + lane; i - lane < tile.count; i += WARP)
                end += __popc(
                    __ballot_sync(WHOLE_WARP, i < tile.count && offsets[i + 1] - start <= room));
        }
        if (end > done) {
            stage.fill(tile.shared, window.from, window.skip + unsigned(offsets[end] - start),
                       keys);
            const unsigned origin = tile.shared + window.skip - (unsigned)start;
            for (unsigned i = done + lane; i < end; i += WARP) {
                unsigned at = (unsigned)offsets[i];
                hash(tile.first + i, Reader(stage, origin + at), (unsigned)offsets[i + 1] - at);
            }
        } else {
            end = min(done + WARP, tile.count);
            if (unsigned i = done + lane; i < end)
                hash(tile.first + i, GlobalReader(keys, keys.bytes + offsets[i]),
                     offsets[i + 1] - offsets[i]);
        }
    }
}

/* For keys so long that a window would hold only a few. */
template <class Hasher> __global__ void long_kernel(Hasher hash, assay_keys keys)
{
    size_t i = thread_index();
    if (i >= keys.count)
        return;
    size_t start = murmur_offset(&keys, i);
    hash(i, GlobalReader(keys, keys.bytes + start), murmur_offset(&keys, i + 1) - start);
}

struct Tuning {
    unsigned tile_bytes = 4096;
    unsigned most_keys = 512;
    unsigned most_bytes = 32 << 10;
    unsigned block_bytes = 12 << 10;
    unsigned most_warps = 4;
    unsigned tiles_a_multiprocessor = 64;
    unsigned longest = 8 << 10;
    unsigned least_window = 0;
};

Tiling choose_tiling(const assay_keys &keys, double mean, int multiprocessors, const Tuning &tuning)
{
    const unsigned offset_size = keys.offsets32 ? 4 : keys.offsets64 ? 8 : 0;
    Tiling tiling;

    /* Short keys share the cost of a tile, as long as there are tiles enough to fill the card. */
    size_t count =
        std::min<size_t>(tuning.tile_bytes / std::max(mean + offset_size, 1.0), tuning.most_keys);
    count = std::min(count, keys.count / (multiprocessors * tuning.tiles_a_multiprocessor));
    count = std::max<size_t>(count / WARP * WARP, WARP);
    if (count * mean > tuning.most_bytes)
        count = size_t(tuning.most_bytes / mean);
    tiling.keys = count;

    /* Three standard deviations, for lengths spread evenly from nothing to twice the mean. */
    double margin = offset_size ? 1.75 * std::sqrt(count) : 0;
    size_t window = std::min<size_t>(std::ceil((count + margin) * mean), 46 << 10);
    if (offset_size)
        window = std::max<size_t>(window, tuning.least_window);
    tiling.window = (divide_up(window, CACHE_LINE) + 1) * CACHE_LINE;
    tiling.shared =
        tiling.window + (1 + divide_up((count + 1) * offset_size, CACHE_LINE)) * CACHE_LINE;
    tiling.warps = std::clamp(tuning.block_bytes / tiling.shared, 1U, tuning.most_warps);
    tiling.swizzle = std::max(__builtin_ctz(unsigned(mean + 0.5) | 1 << 16), 7) - 4;
    return tiling;
}

template <class Hasher> using Kernel = void (*)(Hasher, assay_keys, Tiling);

template <class Hasher> Kernel<Hasher> choose_kernel(const assay_keys &keys, double mean)
{
    using Words = WordReader<false>;
    using Swizzled = WordReader<true>;
    const bool conflicts = mean >= 24 && unsigned(mean + 0.5) % 16 == 0;

    if (keys.offsets32)
        return conflicts ? ragged_kernel<Swizzled, uint32_t, Hasher>
                         : ragged_kernel<Words, uint32_t, Hasher>;
    if (keys.offsets64)
        return conflicts ? ragged_kernel<Swizzled, uint64_t, Hasher>
                         : ragged_kernel<Words, uint64_t, Hasher>;
    if (keys.width < 16) {
        const Kernel<Hasher> by_words[] = {fixed_kernel<Words, 0, 3>, fixed_kernel<Words, 4, 3>,
                                           fixed_kernel<Words, 8, 3>, fixed_kernel<Words, 12, 3>};
        return by_words[keys.width / 4];
    }
    if ((keys.width | (uintptr_t)keys.bytes) % 16 == 0)
        return fixed_kernel<PackReader, 0, ~15U>;
    return conflicts ? fixed_kernel<Swizzled, 0, ~15U, Hasher>
                     : fixed_kernel<Words, 0, ~0U, Hasher>;
}

template <class Hasher>
cudaError_t murmur(Hasher hash, const assay_keys &keys, cudaStream_t stream, Tuning tuning = {})
{
    if (!murmur_is_valid(&keys))
        return cudaErrorInvalidValue;
    if (!keys.count)
        return cudaSuccess;
    double mean = murmur_is_fixed(&keys) ? keys.width : (double)keys.size / keys.count;
    if (mean > tuning.longest)
        return launch(long_kernel<Hasher>, {divide_up(keys.count, WARP), WARP, stream}, hash, keys);

    int multiprocessors;
    if (cudaError_t status = device_attribute(&multiprocessors, cudaDevAttrMultiProcessorCount))
        return status;
    Tiling tiling = choose_tiling(keys, mean, multiprocessors, tuning);
    Grid grid = {divide_up(keys.count, tiling.keys * tiling.warps), tiling.warps * WARP, stream,
                 tiling.warps * tiling.shared};
    return launch(choose_kernel<Hasher>(keys, mean), grid, hash, keys, tiling);
}

} // namespace

int assay_cuda_murmur32(uint32_t *out, const assay_keys *keys, uint32_t seed, cudaStream_t stream)
{
    return murmur(Murmur32{out, seed}, *keys, stream);
}

int assay_cuda_murmur128(uint64_t *out, const assay_keys *keys, uint32_t seed, cudaStream_t stream)
{
    return murmur(Murmur128{out, seed}, *keys, stream);
}
