/* How keys reach a lane: a warp copies a window of the column into shared memory, and each lane
 * reads its key from there, 16 bytes at a time. A reader may be asked for 16 bytes past its key. */
#pragma once

#include <cuda_pipeline.h>

#include "assay/kernels.h"
#include "kernels/common/launch.cuh"

extern __shared__ __align__(CACHE_LINE)
uint8_t murmur_shared[];

/* Keys whose lengths are a multiple of 16 would all start in the same few banks. Swizzling
 * permutes the 16-byte packs of each row by address bits that differ from key to key. */
template <bool Swizzled> struct Stage {
    unsigned shift;

    template <class T> __device__ T &at(unsigned address) const
    {
        return *(T *)(murmur_shared + (Swizzled ? address ^ (address >> shift & 0x70) : address));
    }

    /* Copies the `size` bytes at `from`, which starts a cache line, to address `to`. Those that
     * lie outside the column are left out. The whole warp calls this. */
    __device__ void fill(unsigned to, const uint8_t *from, unsigned size,
                         const assay_keys &keys) const
    {
        const unsigned lane = threadIdx.x % WARP;
        const unsigned first = from < keys.bytes ? keys.bytes - from : 0;
        const unsigned end =
            min((size_t)(keys.bytes + keys.size - from), size_t((size + 15) & ~15));
        const unsigned first_pack = (first + 15) & ~15;
        const unsigned end_pack = end & ~15;

        for (unsigned i = first_pack + lane * 16; i < end_pack; i += WARP * 16)
            __pipeline_memcpy_async(&at<uint4>(to + i), from + i, 16);
        __pipeline_commit();
        if ((first | end) % 16) {
            unsigned i = lane < 16 ? first + lane : max(end_pack, first_pack) + lane - 16;
            if (i < end && (lane >= 16 || i < first_pack))
                at<uint8_t>(to + i) = from[i];
        }
        __pipeline_wait_prior(0);
        __syncwarp();
    }
};

/* A staged key at any address. */
template <bool Swizzled> struct WordReader {
    using Source = Stage<Swizzled>;
    Source stage;
    unsigned address, shift;
    uint32_t last;

    __device__ WordReader(Source from, unsigned start)
        : stage(from), address(start & ~3), shift(start * 8), last(word(0))
    {
    }

    __device__ uint32_t word(unsigned i) const
    {
        return stage.template at<uint32_t>(address + 4 * i);
    }

    __device__ uint4 next()
    {
        uint4 words = {word(1), word(2), word(3), word(4)};
        address += 16;
        uint4 joined = {
            __funnelshift_r(last, words.x, shift), __funnelshift_r(words.x, words.y, shift),
            __funnelshift_r(words.y, words.z, shift), __funnelshift_r(words.z, words.w, shift)};
        last = words.w;
        return joined;
    }
};

/* A staged key that starts at a multiple of 16. */
struct PackReader {
    using Source = Stage<true>;
    Source stage;
    unsigned address;

    __device__ PackReader(Source from, unsigned start) : stage(from), address(start) {}

    __device__ uint4 next()
    {
        address += 16;
        return stage.at<uint4>(address - 16);
    }
};
