/* The kernels for keys so long that shared memory would hold only a few. */
#pragma once

#include "kernels/murmur/tiling.cuh"
#include "kernels/murmur/walks.cuh"

/* Stages each lane's window in that lane's row. The whole warp calls this. */
static __device__ __forceinline__ void fill_rows(unsigned shared, const Window &own)
{
    const Stage<false> stage = {};
    auto from_of = [&](unsigned row) {
        return own.array.data + __shfl_sync(WHOLE_WARP, own.from - own.array.data, row);
    };
    for (unsigned rows = __ballot_sync(WHOLE_WARP, own.overhangs); rows; rows &= rows - 1) {
        const unsigned row = __ffs(rows) - 1;
        Window window = own;
        window.from = from_of(row);
        window.size = __shfl_sync(WHOLE_WARP, own.size, row);
        window.overhangs = true;
        stage.start_fill(shared + row * SLICE_ROW, window);
    }

    const unsigned at = lane_index() * 16;
    const unsigned size = own.overhangs ? 0 : own.size;
#pragma unroll
    for (unsigned row = 0; row < WARP; row++) {
        const uint8_t *from = from_of(row) + at;
        if (at < __shfl_sync(WHOLE_WARP, size, row))
            stage.start_pack(shared + row * SLICE_ROW + at, from);
    }
    finish_copies();
}

/* Many keys: a lane takes one, and the warp stages the next slice of each in turn. */
template <class Reader, class Hasher>
static __global__ void sliced_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    const Tile tile(tiling);
    if (!tile.count)
        return;
    const unsigned lane = lane_index();
    const size_t end = murmur_offset(&keys, tile.first + min(lane + 1, tile.count));
    size_t start = murmur_offset(&keys, tile.first + min(lane, tile.count));
    const size_t length = end - start;
    auto h = hash.start();

    for (bool done = false; !__all_sync(WHOLE_WARP, done);) {
        const unsigned size = min(end - start, (size_t)SLICE);
        const Window window({keys.bytes, keys.size}, start, size, 16);
        __syncwarp();
        fill_rows(tile.shared, window);
        if (done)
            continue;
        start += size;
        const Reader key({}, tile.shared + lane * SLICE_ROW + window.skip);
        const uint4 tail = chain_by_lane<Pace::FOURS>(hash, h, key, size);
        done = start == end;
        if (done)
            h = hash.finish(h, tail, length);
    }
    store_each(hash, tile.first, tile.count, [&](unsigned) { return h; });
}

/* Few keys: a warp takes one, and the length of its chain is the limit. */
template <class Hasher>
static __global__ void single_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    const Tile tile(tiling);
    if (tile.count)
        hash_by_warp<WordReader<false>>(hash, tile.first, {keys.bytes, keys.size},
                                        murmur_offset(&keys, tile.first),
                                        murmur_offset(&keys, tile.first + 1), tile.shared, tiling);
}
