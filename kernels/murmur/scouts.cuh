/* A long key among short ones is a serial chain that outlasts many tiles, so one that starts late
 * leaves the card idle at the end. The grid's first blocks are therefore scouts. Each looks at the
 * sizes of a group of WARP of the last tiles, and its warps take one oversized tile each. A scout
 * hashes only the keys that are too long for the room, and the tile's own warp only the rest.
 *
 * Both work out who has what from the offsets alone, so they never wait for each other. The whole
 * warp calls each function. */
#pragma once

#include "kernels/murmur/tiling.cuh"

/* A bit for each tile of the group whose keys do not fit in the room together. */
template <class Offset>
__device__ unsigned oversized_tiles(const Offset *column, const Tiling &tiling, unsigned group)
{
    const Tile tile(tiling, tiling.first_scouted + group * WARP + lane_index());
    return __ballot_sync(WHOLE_WARP,
                         tile.count &&
                             column[tile.first + tile.count] - column[tile.first] > tiling.room);
}

/* The tile of this warp of a scout block, or one past the last. */
template <class Offset> __device__ unsigned scout_tile(const Offset *column, const Tiling &tiling)
{
    unsigned left = oversized_tiles(column, tiling, blockIdx.x);
#pragma unroll 1
    for (unsigned warp = threadIdx.x / WARP; warp; warp--)
        left &= left - 1;
    return left ? tiling.first_scouted + blockIdx.x * WARP + __ffs(left) - 1 : tiling.last + 1;
}

/* Of an oversized tile. */
template <class Offset>
__device__ bool has_scout(const Offset *column, const Tiling &tiling, unsigned index)
{
    if (index < tiling.first_scouted)
        return false;
    const unsigned place = index - tiling.first_scouted;
    const unsigned before =
        oversized_tiles(column, tiling, place / WARP) & lanes_below(place % WARP);
    return __popc(before) < tiling.warps;
}
