/* The kernels for keys so long that shared memory would hold only a few. */
#pragma once

#include "kernels/murmur/tiling.cuh"
#include "kernels/murmur/walks.cuh"

/* Stages each lane's window in that lane's row. The whole warp calls this. */
template <unsigned Slice>
__device__ __forceinline__ void fill_rows(unsigned rows, const Window &own)
{
    const Stage<false> stage = {};
    auto from_of = [&](unsigned row) {
        return (const uint8_t *)__shfl_sync(WHOLE_WARP, (uintptr_t)own.from, row);
    };
    const unsigned overhanging = __ballot_sync(WHOLE_WARP, own.size && own.overhangs);
    for (unsigned left = overhanging; left; left &= left - 1) {
        const unsigned row = __ffs(left) - 1;
        Window window = own;
        window.from = from_of(row);
        window.size = __shfl_sync(WHOLE_WARP, own.size, row);
        window.overhangs = true;
        stage.start_fill(rows + row * slice_row(Slice), window);
    }

    const unsigned at = lane_index() * 16;
    const unsigned own_size = own.overhangs ? 0 : own.size;
#pragma unroll
    for (unsigned row = 0; row < WARP; row++) {
        const uint8_t *from = from_of(row) + at;
        const unsigned size = __shfl_sync(WHOLE_WARP, own_size, row);
        for (unsigned step = 0; step < Slice; step += WARP * 16)
            if (at + step < size)
                start_last_use(rows + row * slice_row(Slice) + at + step, from + step);
    }
    finish_copies();
}

/* A warp runs until its longest key ends, so the SORTED_TILES tiles of a group share out its keys
 * by length: the first takes the longest. Returns this lane's key, which may be past the last. The
 * whole warp calls this, and lends it WARP bytes at `shared`. */
static __device__ size_t key_by_length(const assay_keys &keys, const Tiling &tiling, unsigned index,
                                       unsigned shared)
{
    constexpr unsigned GROUP = SORTED_TILES * WARP, GRADES = 32;
    const size_t first = size_t(index / SORTED_TILES) * GROUP;
    const unsigned taken = index % SORTED_TILES * WARP; /* by the tiles before this one */

    /* Rough lengths will do. Their places make them all differ. */
    unsigned weights[SORTED_TILES];
    for (unsigned k = 0; k < SORTED_TILES; k++) {
        const unsigned place = k * WARP + lane_index();
        const size_t length = murmur_offset(&keys, min(first + place + 1, keys.count)) -
                              murmur_offset(&keys, min(first + place, keys.count));
        weights[k] =
            min(unsigned(length * tiling.grades_a_byte), GRADES - 1) * GROUP + GROUP - 1 - place;
    }
    auto count_from = [&](unsigned least) {
        unsigned count = 0;
        for (unsigned weight : weights)
            count += __popc(__ballot_sync(WHOLE_WARP, weight >= least));
        return count;
    };
    /* Two binary searches, for this tile's lightest weight and for that of the tile before. */
    unsigned lightest = 0, too_heavy = 0;
#pragma unroll 1
    for (unsigned bit = GRADES * GROUP; bit; bit /= 2) {
        lightest |= count_from(lightest | bit) >= taken + WARP ? bit : 0;
        too_heavy |= count_from(too_heavy | bit) >= taken ? bit : 0;
    }

    const Stage<false> stage = {};
    for (unsigned k = 0, listed = 0; k < SORTED_TILES; k++) {
        const bool is_own = weights[k] >= lightest && weights[k] < too_heavy;
        const unsigned owners = __ballot_sync(WHOLE_WARP, is_own);
        if (is_own)
            stage.at<uint8_t>(shared + listed + __popc(owners & lanes_below(lane_index()))) =
                k * WARP + lane_index();
        listed += __popc(owners);
    }
    __syncwarp();
    return first + stage.at<uint8_t>(shared + lane_index());
}

/* Many keys: a lane takes one, and the warp stages the next slice of each in turn. The L2 is too
 * small to keep bytes from one turn to the next, so slices end where the memory's own accesses do.
 * A block that straddles two slices has its start carried over, in the pack before the row. */
template <class Reader, unsigned Slice, class Hasher>
static __global__ void sliced_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    constexpr unsigned ACCESS = 64;
    const Tile tile(tiling, blockIdx.x);
    const size_t i = murmur_is_fixed(&keys) ? tile.first + lane_index()
                                            : key_by_length(keys, tiling, blockIdx.x, tile.shared);
    const size_t end = murmur_offset(&keys, min(i + 1, keys.count));
    size_t start = murmur_offset(&keys, min(i, keys.count));
    const size_t length = end - start;
    const Stage<false> stage = {};
    const unsigned rows = tile.shared + 16, row = rows + lane_index() * slice_row(Slice);
    auto h = hash.start();
    unsigned carried = 0; /* bytes */

    for (bool done = false; !__all_sync(WHOLE_WARP, done);) {
        const unsigned skip = (uintptr_t)(keys.bytes + start) % ACCESS;
        const unsigned size = min(end - start, size_t(Slice - skip));
        Window window({keys.bytes, keys.size}, start, size, ACCESS);
        window.size = size ? window.size : 0;
        const uint4 last_pack = stage.at<uint4>(row + Slice - 16);
        __syncwarp();
        stage.at<uint4>(row - 16) = last_pack;
        fill_rows<Slice>(rows, window);
        if (done)
            continue;
        start += size;
        const uint4 tail =
            chain_by_lane<Pace::FOURS>(hash, h, Reader({}, row + skip - carried), carried + size);
        carried = (carried + size) % 16;
        done = start == end;
        if (done)
            h = hash.finish(h, tail, length);
    }
    if (i < keys.count)
        store_one(hash, i, h);
}

/* Few keys: a warp takes one, and the length of its chain is the limit. */
template <class Hasher>
static __global__ void single_kernel(Hasher hash, assay_keys keys, Tiling tiling)
{
    const Tile tile(tiling, own_tile(tiling));
    if (tile.count)
        hash_by_warp<WordReader<false>>(
            hash, tile.first, {keys.bytes, keys.size}, murmur_offset(&keys, tile.first),
            murmur_offset(&keys, tile.first + 1), tile.shared, tiling, false);
}
