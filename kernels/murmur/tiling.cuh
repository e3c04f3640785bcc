/* How a column of keys is cut into tiles, a warp each. */
#pragma once

#include <algorithm>
#include <cmath>

#include "assay/kernels.h"
#include "kernels/common/launch.cuh"
#include "kernels/murmur/rounds.h"

/* A window starts up to a row before its keys. After them is a row for readers to overrun, whose
 * last bytes serve a bulk copy as its barrier. */
constexpr unsigned AROUND_ROOM = 2 * CACHE_LINE;

/* Bytes of a key that are staged at a time. Long slices use memory better, but leave room for half
 * as many warps. */
constexpr unsigned SHORT_SLICE = 512, LONG_SLICE = 1024;

/* A slice's row has a pack more, which also starts each row in other banks. */
static constexpr __host__ __device__ unsigned slice_row(unsigned slice)
{
    return slice + 16;
}

constexpr unsigned MOST_WARPS = 4;   /* a block */
constexpr unsigned SORTED_TILES = 4; /* of sliced keys, that share out their keys by length */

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
    unsigned scouts;          /* blocks before those of the tiles: scouts.cuh */
    unsigned first_scouted;   /* the first tile that they look at */
    unsigned slice;           /* SHORT_SLICE or LONG_SLICE, where keys are sliced */
    float grades_a_byte;      /* for sorting sliced keys by length */
};

extern __shared__ __align__(CACHE_LINE)
uint8_t murmur_shared[];

struct Tile {
    size_t first;
    unsigned count;  /* 0 for a warp past the last tile */
    unsigned shared; /* the address of this warp's share */

    __device__ Tile(const Tiling &tiling, unsigned index)
        : shared(__cvta_generic_to_shared(murmur_shared) + threadIdx.x / WARP * tiling.shared)
    {
        const unsigned lacks = index ? 0 : tiling.skew;
        first = (size_t)index * tiling.keys - (tiling.skew - lacks);
        count = index < tiling.last    ? tiling.keys - lacks
                : index == tiling.last ? tiling.last_keys
                                       : 0;
    }
};

/* Of a warp that is no scout. */
static inline __device__ unsigned own_tile(const Tiling &tiling)
{
    return (blockIdx.x - tiling.scouts) * tiling.warps + threadIdx.x / WARP;
}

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

    /* With more tiles, those that start last end sooner. But tiles of short keys are mostly
     * overhead unless each lane has two keys, and those of tiny keys even then. */
    const size_t more_tiles = offset_size ? 96 : mean < 16 ? TILES_A_MULTIPROCESSOR : 128;
    const size_t fewest = mean < 32 ? 2 * WARP : WARP;
    const size_t share = count / multiprocessors;
    const size_t filling =
        std::max(share / more_tiles, std::min(share / TILES_A_MULTIPROCESSOR, fewest));
    const size_t keys =
        std::min({size_t(USUAL_BYTES / std::max(mean + offset_size, 1.0)), MOST_KEYS, filling});
    return std::max<size_t>((keys + WARP / 2) / WARP * WARP, WARP);
}

/* A block is one warp, and each lane stores its own hash. */
static inline Tiling sliced_tiling(const assay_keys &keys, double mean, int multiprocessors)
{
    constexpr size_t MANY_A_MULTIPROCESSOR = 24 * WARP;
    constexpr unsigned GRADES_TO_THE_MEAN = 8;
    const unsigned group = murmur_is_fixed(&keys) ? 1 : SORTED_TILES;
    Tiling tiling = {};
    tiling.keys = WARP;
    tiling.last = divide_up(keys.count, group * WARP) * group - 1;
    tiling.slice = keys.count > multiprocessors * MANY_A_MULTIPROCESSOR ? LONG_SLICE : SHORT_SLICE;
    /* The last row's reader overruns it by up to two packs. */
    tiling.shared = WARP * slice_row(tiling.slice) + 32;
    tiling.warps = 1;
    tiling.grades_a_byte = GRADES_TO_THE_MEAN / mean;
    return tiling;
}

/* `place` is the first hash's place in its cache line. */
static inline Tiling choose_tiling(Method method, const assay_keys &keys, double mean,
                                   unsigned place, int multiprocessors)
{
    constexpr double LEAST_ROOM = 2 << 10; /* for a long key to pass through in few pieces */
    constexpr unsigned SCOUTED_A_MULTIPROCESSOR =
        128; /* tiles, which take about as long as one long key */
    const unsigned offset_size = keys.offsets32 ? 4 : keys.offsets64 ? 8 : 0;
    const bool has_scouts = method == Method::WHOLE && offset_size;
    auto rows = [](size_t bytes) { return unsigned(divide_up(bytes, CACHE_LINE) * CACHE_LINE); };
    if (method == Method::SLICED)
        return sliced_tiling(keys, mean, multiprocessors);

    Tiling tiling = {};
    if (method == Method::SINGLE) {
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
    /* A scout block takes only as many tiles as it has warps. */
    const unsigned block_bytes = has_scouts ? 20 << 10 : 12 << 10;
    tiling.warps = std::clamp(block_bytes / tiling.shared, 1U, MOST_WARPS);
    tiling.skew = place % tiling.keys;
    tiling.last = (keys.count + tiling.skew - 1) / tiling.keys;
    tiling.last_keys = std::min(keys.count, (keys.count + tiling.skew - 1) % tiling.keys + 1);
    const unsigned scouted =
        has_scouts ? std::min(tiling.last + 1, multiprocessors * SCOUTED_A_MULTIPROCESSOR) : 0;
    tiling.scouts = divide_up(scouted, WARP);
    tiling.first_scouted = tiling.last + 1 - scouted;
    return tiling;
}
