/* How a column of keys is cut into tiles, a warp each. */
#pragma once

#include <algorithm>
#include <cmath>

#include "assay/kernels.h"
#include "kernels/common/launch.cuh"

/* A window starts up to a row before its keys. After them is a row for readers to overrun, whose
 * last bytes serve a bulk copy as its barrier. */
constexpr unsigned AROUND_ROOM = 2 * CACHE_LINE;

/* A slice of a key, with the bytes before it in its first pack, is a pack for each lane. Its row
 * has one more, for readers to overrun and to start each row in other banks. */
constexpr unsigned SLICE = (WARP - 1) * 16;
constexpr unsigned SLICE_ROW = (WARP + 1) * 16;

enum class Method {
    WHOLE,  /* a tile's keys are staged together, and a lane takes each */
    SLICED, /* a lane takes a key, and a slice of each is staged at a time */
    SINGLE, /* a tile is one key */
};

struct Tiling {
    unsigned keys; /* a tile */
    unsigned skew; /* keys that the first tile lacks, so that the others' hashes start a line */
    unsigned last, last_keys; /* the last tile, and the keys in it */
    unsigned room;            /* bytes of keys that a warp can stage */
    unsigned shared;          /* bytes a warp: the room, AROUND_ROOM, and the offsets */
    unsigned swizzle;         /* Stage::shift */
    unsigned warps;           /* a block */
};

extern __shared__ __align__(CACHE_LINE)
uint8_t murmur_shared[];

struct Tile {
    size_t first;
    unsigned count;  /* 0 for a warp past the last tile */
    unsigned shared; /* the address of this warp's share */

    __device__ explicit Tile(const Tiling &tiling)
        : shared(__cvta_generic_to_shared(murmur_shared) + threadIdx.x / WARP * tiling.shared)
    {
        const unsigned index = blockIdx.x * tiling.warps + threadIdx.x / WARP;
        const unsigned lacks = index ? 0 : tiling.skew;
        first = (size_t)index * tiling.keys - (tiling.skew - lacks);
        count = index < tiling.last    ? tiling.keys - lacks
                : index == tiling.last ? tiling.last_keys
                                       : 0;
    }
};

static inline Method choose_method(size_t count, double mean, int multiprocessors)
{
    constexpr double LONGEST_WHOLE = 1 << 10;
    constexpr size_t FEW_A_MULTIPROCESSOR = 24;
    if (mean <= LONGEST_WHOLE)
        return Method::WHOLE;
    return count > multiprocessors * FEW_A_MULTIPROCESSOR ? Method::SLICED : Method::SINGLE;
}

/* Short keys share the cost of a tile, as long as there are tiles enough to fill the card. */
static inline size_t keys_a_tile(size_t count, double mean, unsigned offset_size,
                                 int multiprocessors)
{
    constexpr double USUAL_BYTES = 4 << 10;
    constexpr size_t MOST_KEYS = 512;
    constexpr size_t TILES_A_MULTIPROCESSOR = 64;

    size_t keys = std::min({size_t(USUAL_BYTES / std::max(mean + offset_size, 1.0)), MOST_KEYS,
                            count / (multiprocessors * TILES_A_MULTIPROCESSOR)});
    return std::max<size_t>((keys + WARP / 2) / WARP * WARP, WARP);
}

/* `place` is the first hash's place in its cache line. */
static inline Tiling choose_tiling(Method method, const assay_keys &keys, double mean,
                                   unsigned place, int multiprocessors)
{
    constexpr unsigned BLOCK_BYTES = 12 << 10;
    constexpr double LEAST_ROOM = 2 << 10; /* for a long key to pass through in few pieces */
    const unsigned offset_size = keys.offsets32 ? 4 : keys.offsets64 ? 8 : 0;
    auto rows = [](size_t bytes) { return unsigned(divide_up(bytes, CACHE_LINE) * CACHE_LINE); };

    Tiling tiling = {};
    if (method == Method::SLICED) {
        tiling.keys = WARP;
        tiling.shared = WARP * SLICE_ROW;
    } else if (method == Method::SINGLE) {
        tiling.keys = 1;
        tiling.room = 2 * LEAST_ROOM;
        tiling.shared = tiling.room + AROUND_ROOM;
    } else {
        tiling.keys = keys_a_tile(keys.count, mean, offset_size, multiprocessors);
        /* Three standard deviations, of lengths spread evenly up to twice the mean. */
        const double margin = 1.75 * std::sqrt(tiling.keys);
        tiling.room = rows(offset_size ? std::max((tiling.keys + margin) * mean, LEAST_ROOM)
                                       : tiling.keys * mean);
        tiling.shared =
            tiling.room + AROUND_ROOM + (offset_size ? rows(tiling.keys * offset_size + 16) : 0);
        /* The lowest address bits above a row in which successive keys differ. */
        tiling.swizzle = std::max(__builtin_ctzll(size_t(mean + 0.5) | 1 << 16), 7) - 4;
    }
    tiling.warps = std::clamp(BLOCK_BYTES / tiling.shared, 1U, 4U);
    tiling.skew = place % tiling.keys;
    tiling.last = (keys.count + tiling.skew - 1) / tiling.keys;
    tiling.last_keys = std::min(keys.count, (keys.count + tiling.skew - 1) % tiling.keys + 1);
    return tiling;
}
