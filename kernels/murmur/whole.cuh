/* The kernels for keys short enough that a warp stages those of its tile together, as one stream.
 * Memory is the limit for fixed keys. For ragged ones a warp runs as long as its longest key, and
 * instructions can be. */
#pragma once

#include "kernels/murmur/bulk.cuh"
#include "kernels/murmur/scouts.cuh"
#include "kernels/murmur/tiling.cuh"
#include "kernels/murmur/walks.cuh"

/* A width is Known | (width & Unknown): what the compiler knows of it, it need not test. */
template <class Reader, unsigned Known, unsigned Unknown, class Hasher>
static __global__ void fixed_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    const Tile tile(tiling, own_tile(tiling));
    if (!tile.count)
        return;
    const unsigned width = Known | ((unsigned)keys.width & Unknown);
    const typename Reader::Source stage = {tiling.swizzle};
    const Window window({keys.bytes, keys.size}, tile.first * width, tile.count * width);

    const unsigned origin = stage.fill(tile.shared, window);
    store_each(hash, tile.first, tile.count, [&](unsigned i) {
        return hash_by_lane<Pace::FOURS>(hash, Reader(stage, origin + i * width), width);
    });
}

/* The first key from `done` on that does not fit in the room with those before it. */
template <class Offset>
static __device__ unsigned end_of_fit(const Offset *offsets, unsigned done, unsigned count,
                                      unsigned room)
{
    const Offset start = offsets[done];
    if (offsets[count] - start <= room)
        return count;
    unsigned end = done;
#pragma unroll 1
    for (unsigned step = done; step < count; step += WARP) {
        const unsigned i = step + lane_index();
        end += __popc(__ballot_sync(WHOLE_WARP, i < count && offsets[i + 1] - start <= room));
    }
    return end;
}

/* Ten blocks a multiprocessor hold a thread to 48 registers. Left alone, the rare paths would take
 * more, at a cost to every tile. Swizzling does need more. */
constexpr unsigned ragged_blocks([[maybe_unused]] bool swizzled)
{
#if __CUDA_ARCH__ >= 800
    return swizzled ? 9 : 10;
#else
    return 1;
#endif
}

constexpr unsigned MOST_THREADS = MOST_WARPS * WARP;

template <class Reader, class Offset, Pace pace, class Hasher>
static __global__
__launch_bounds__(MOST_THREADS,
                  ragged_blocks(Reader::Source::swizzled)) void ragged_kernel(Hasher hash,
                                                                              assay_keys keys,
                                                                              Tiling tiling)
{
    const Offset *column =
        sizeof(Offset) == 4 ? (const Offset *)keys.offsets32 : (const Offset *)keys.offsets64;
    const bool is_scout = blockIdx.x < tiling.scouts;
    const unsigned index = is_scout ? scout_tile(column, tiling) : own_tile(tiling);
    const Tile tile(tiling, index);
    if (!tile.count)
        return;
    const typename Reader::Source stage = {tiling.swizzle};
    const Bytes bytes = {keys.bytes, keys.size};
    const Offset start = column[tile.first], size = column[tile.first + tile.count] - start;
    const Copy own_bytes = {tile.shared, Window(bytes, start, size)};
    const Copy own_offsets = {tile.shared + tiling.room + AROUND_ROOM,
                              Window({(const uint8_t *)column, (keys.count + 1) * sizeof(Offset)},
                                     tile.first * sizeof(Offset), (tile.count + 1) * sizeof(Offset),
                                     16)};
    const Offset *offsets = &Stage<false>().at<Offset>(own_offsets.to + own_offsets.window.skip);

    auto hash_staged = [&](unsigned first, unsigned end, unsigned address) {
        const Offset *own = offsets + first;
        const unsigned origin = address - (unsigned)own[0];
        store_each(hash, tile.first + first, end - first, [&](unsigned i) {
            return hash_by_lane<pace>(hash, Reader(stage, origin + (unsigned)own[i]),
                                      unsigned(own[i + 1] - own[i]));
        });
    };

    /* The room is sized for the mean length with a margin, so a tile fits as a rule. */
    const bool fits = size <= tiling.room;
    if (stage.swizzled || !fits || !copy_in_bulk(own_offsets.to - 8, own_bytes, own_offsets)) {
        if (fits)
            stage.start_fill(own_bytes.to, own_bytes.window);
        else
            prefetch_start(keys.bytes + start, size);
        Stage<false>().fill(own_offsets.to, own_offsets.window);
    }
    if (fits)
        return hash_staged(0, tile.count, own_bytes.to + own_bytes.window.skip);

    const bool takes_long_keys = is_scout || !has_scout(column, tiling, index);
    for (unsigned done = 0, end; done < tile.count; done = end) {
        __syncwarp();
        end = end_of_fit(offsets, done, tile.count, tiling.room);
        const bool is_long = end == done;
        end += is_long;
        if (!is_long && !is_scout) {
            const Window window(bytes, offsets[done], offsets[end] - offsets[done]);
            hash_staged(done, end, stage.fill(tile.shared, window));
        } else if (is_long && takes_long_keys) {
            hash_by_warp<Reader>(hash, tile.first + done, bytes, offsets[done], offsets[end],
                                 tile.shared, tiling, is_scout);
        }
    }
}
