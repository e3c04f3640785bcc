/* A hash is a serial chain, so a lane takes a key; but lanes that read their own keys from global
 * memory waste most of each access. Here a warp takes a tile of consecutive keys, copies their
 * bytes to shared memory as one asynchronous stream, and hashes them from there. Many warps at
 * different stages keep memory busy, and memory is then the limit at every length. */
#include "kernels/murmur/hashers.cuh"
#include "kernels/murmur/readers.cuh"
#include "kernels/murmur/tiling.cuh"

namespace
{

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
        : shared(threadIdx.x / WARP * tiling.shared)
    {
        const size_t index = (size_t)blockIdx.x * tiling.warps + threadIdx.x / WARP;
        const size_t end = min((index + 1) * tiling.keys - tiling.skew, keys.count);
        first = index ? index * tiling.keys - tiling.skew : 0;
        count = first < end ? end - first : 0;
    }
};

/* Long keys leave room for few warps, so four blocks at a time give each more to overlap. */
template <class Hasher, class Reader>
__device__ auto hash_by_lane(const Hasher &hash, Reader key, unsigned length)
{
    const unsigned end = key.address + length / 16 * 16;
    auto h = hash.start();
    if (length >= 16) {
#pragma unroll 1
        while (key.address + 64 <= end) {
            for (uint4 block : {key.next(), key.next(), key.next(), key.next()})
                hash.chain(h, hash.scramble(block));
        }
#pragma unroll 1
        while (key.address != end)
            hash.chain(h, hash.scramble(key.next()));
    }
    return hash.finish(h, key.next(), length);
}

/* Stores hash_of(i) for `count` keys, at least one, from key `first`. The whole warp calls this. */
template <class Hasher, class HashOf>
__device__ void store_each(const Hasher &hash, size_t first, unsigned count, HashOf hash_of)
{
    using State = typename Hasher::State;
    const unsigned lane = threadIdx.x % WARP;
    if constexpr (!Hasher::straddles) {
        for (unsigned i = lane; i < count; i += WARP)
            ((State *)hash.out)[first + i] = hash_of(i);
    } else {
        /* A lane stores the pack that its hash shares with the one before. */
        uint64_t carried = 0;
        for (unsigned i = lane; i - lane < count; i += WARP) {
            const State own = hash_of(min(i, count - 1));
            const State shifted = shift_pack(own, carried);
            uint64_t *to = hash.out + 2 * (first + i);
            if (i == 0)
                to[0] = own.at[0];
            else if (i < count)
                *(State *)(to - 1) = shifted;
            if (i + 1 == count)
                to[1] = own.at[1];
        }
    }
}

/* A key longer than the window. Lanes scramble a block each, so only the chain is left serial. */
template <class Reader, class Hasher>
__device__ void hash_by_warp(const Hasher &hash, size_t i, const uint8_t *key, size_t length,
                             const assay_keys &keys, const Tiling &tiling)
{
    constexpr unsigned STEP = WARP * 16;
    const unsigned lane = threadIdx.x % WARP;
    const unsigned shared = threadIdx.x / WARP * tiling.shared;
    const typename Reader::Source stage = {tiling.swizzle};
    const unsigned room = (tiling.window - CACHE_LINE) / STEP * STEP;
    auto h = hash.start();

    for (size_t done = 0;; done += room) {
        const Window window(key + done);
        const unsigned size = min(length - done, (size_t)room);
        __syncwarp();
        stage.fill(shared, window.from, window.skip + size, keys);
        auto block_at = [&](unsigned at) {
            return Reader(stage, shared + window.skip + at).next();
        };

        for (unsigned at = 0; at + 16 <= size; at += STEP) {
            const uint4 own = hash.scramble(block_at(min(at + lane * 16, size)));
            const unsigned blocks = min((size - at) / 16, WARP);
#pragma unroll 4
            for (unsigned from = 0; from < blocks; from++) {
                auto take = [&](uint32_t word) { return __shfl_sync(WHOLE_WARP, word, from); };
                hash.chain(h, {take(own.x), take(own.y), take(own.z), take(own.w)});
            }
        }
        if (done + size == length)
            return store_each(hash, i, 1, [&](unsigned) {
                return hash.finish(h, block_at(size / 16 * 16), length);
            });
    }
}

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
    store_each(hash, tile.first, tile.count, [&](unsigned i) {
        return hash_by_lane(hash, Reader(stage, tile.shared + window.skip + i * width), width);
    });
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
            const Offset *own = offsets + done;
            store_each(hash, tile.first + done, end - done, [&](unsigned i) {
                return hash_by_lane(hash, Reader(stage, origin + (unsigned)own[i]),
                                    unsigned(own[i + 1] - own[i]));
            });
        } else {
            end = done + 1;
            hash_by_warp<Reader>(hash, tile.first + done, keys.bytes + start, offsets[end] - start,
                                 keys, tiling);
        }
    }
}

/* For keys so long that a window would hold only a few: a tile is one key. */
template <class Hasher> __global__ void long_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    const Tile tile(keys, tiling);
    if (!tile.count)
        return;
    size_t start = murmur_offset(&keys, tile.first);
    hash_by_warp<WordReader<false>>(hash, tile.first, keys.bytes + start,
                                    murmur_offset(&keys, tile.first + 1) - start, keys, tiling);
}

template <class Hasher> using Kernel = void (*)(Hasher, assay_keys, Tiling);

template <class Hasher> Kernel<Hasher> choose_kernel(const assay_keys &keys, double mean)
{
    using Words = WordReader<false>;
    using Swizzled = WordReader<true>;
    /* Lengths that are all multiples of 32 have such a sum; others rarely do. */
    const bool conflicts =
        mean >= 24 && (murmur_is_fixed(&keys) ? keys.width : keys.size) % 32 == 0;

    if (mean > LONGEST_STAGED)
        return long_kernel<Hasher>;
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

template <class Hasher> cudaError_t murmur(Hasher hash, const assay_keys &keys, cudaStream_t stream)
{
    if (!murmur_is_valid(&keys))
        return cudaErrorInvalidValue;
    if (!keys.count)
        return cudaSuccess;
    double mean = murmur_is_fixed(&keys) ? keys.width : (double)keys.size / keys.count;

    int multiprocessors;
    if (cudaError_t status = device_attribute(&multiprocessors, cudaDevAttrMultiProcessorCount))
        return status;
    Tiling tiling = choose_tiling(keys, mean, multiprocessors);
    tiling.skew = (uintptr_t)hash.out % CACHE_LINE / sizeof(typename Hasher::State) % tiling.keys;
    Grid grid = {divide_up(keys.count + tiling.skew, tiling.keys * tiling.warps),
                 tiling.warps * WARP, stream, tiling.warps * tiling.shared};
    return launch(choose_kernel<Hasher>(keys, mean), grid, hash, keys, tiling);
}

} // namespace

int assay_cuda_murmur32(uint32_t *out, const assay_keys *keys, uint32_t seed, cudaStream_t stream)
{
    return murmur(Murmur32{out, seed}, *keys, stream);
}

int assay_cuda_murmur128(uint64_t *out, const assay_keys *keys, uint32_t seed, cudaStream_t stream)
{
    return (uintptr_t)out % 16 ? murmur(Murmur128<true>{out, seed}, *keys, stream)
                               : murmur(Murmur128<false>{out, seed}, *keys, stream);
}
