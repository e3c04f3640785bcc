/* How a column of keys is cut into tiles, a warp each. */
#pragma once

#include <algorithm>
#include <cmath>

#include "assay/kernels.h"
#include "kernels/common/launch.cuh"

/* Past this mean length, a tile is one key. */
constexpr unsigned LONGEST_STAGED = 8 << 10;

struct Tiling {
    unsigned keys;    /* a tile */
    unsigned skew;    /* keys that the first tile lacks, so that the others' hashes start a line */
    unsigned window;  /* bytes of keys that a warp can stage, from the start of a cache line */
    unsigned shared;  /* bytes a warp: the window, a row for readers to overrun, the offsets */
    unsigned swizzle; /* Stage::shift */
    unsigned warps;   /* a block */
};

/* Short keys share the cost of a tile, as long as there are tiles enough to fill the card. Long
 * ones leave lanes idle, since shared memory is what runs out. */
static inline size_t keys_a_tile(size_t count, double mean, unsigned offset_size,
                                 int multiprocessors)
{
    constexpr double USUAL_BYTES = 4 << 10;
    constexpr double MOST_BYTES = 32 << 10;
    constexpr size_t MOST_KEYS = 512;
    constexpr size_t TILES_A_MULTIPROCESSOR = 64;

    if (mean > LONGEST_STAGED)
        return 1;
    if (WARP * mean > MOST_BYTES)
        return MOST_BYTES / mean;
    size_t keys = std::min({size_t(USUAL_BYTES / std::max(mean + offset_size, 1.0)), MOST_KEYS,
                            count / (multiprocessors * TILES_A_MULTIPROCESSOR)});
    return std::max<size_t>((keys + WARP / 2) / WARP * WARP, WARP);
}

static inline size_t window_bytes(size_t keys, double mean, bool is_ragged)
{
    constexpr double LEAST = 2 << 10; /* for a long key to pass through in few pieces */
    constexpr double MOST = 46 << 10; /* a block gets 48 KiB without asking */

    if (mean > LONGEST_STAGED)
        return LEAST;
    /* The margin is three standard deviations, of lengths spread evenly up to twice the mean. */
    return is_ragged ? std::clamp((keys + 1.75 * std::sqrt(keys)) * mean, LEAST, MOST)
                     : keys * mean;
}

static inline Tiling choose_tiling(const assay_keys &keys, double mean, int multiprocessors)
{
    constexpr unsigned BLOCK_BYTES = 12 << 10;
    const unsigned offset_size = keys.offsets32 ? 4 : keys.offsets64 ? 8 : 0;
    auto rows = [](size_t bytes) { return unsigned(divide_up(bytes, CACHE_LINE) * CACHE_LINE); };

    Tiling tiling = {};
    tiling.keys = keys_a_tile(keys.count, mean, offset_size, multiprocessors);
    tiling.window = CACHE_LINE + rows(window_bytes(tiling.keys, mean, offset_size));
    tiling.shared = tiling.window + CACHE_LINE + rows((tiling.keys + 1) * offset_size);
    tiling.warps = std::clamp(BLOCK_BYTES / tiling.shared, 1U, 4U);
    /* The lowest address bits above a row in which successive keys differ. */
    tiling.swizzle = std::max(__builtin_ctzll(size_t(mean + 0.5) | 1 << 16), 7) - 4;
    return tiling;
}
