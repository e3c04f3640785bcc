/* How keys reach a lane: a warp copies a window of the column into shared memory, and each lane
 * reads its key from there. A key too long for the window is read where it lies. */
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
        const unsigned end = min((size_t)(keys.bytes + keys.size - from), size_t(size + 15 & ~15));
        const unsigned first_pack = first + 15 & ~15;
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

/* Joins aligned words into the 16 bytes that start `shift` bits into `last`. */
static inline __device__ uint4 realign(uint32_t &last, uint4 words, unsigned shift)
{
    uint4 joined = {__funnelshift_r(last, words.x, shift), __funnelshift_r(words.x, words.y, shift),
                    __funnelshift_r(words.y, words.z, shift),
                    __funnelshift_r(words.z, words.w, shift)};
    last = words.w;
    return joined;
}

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
        return realign(last, words, shift);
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

/* A key in global memory, at any address. */
struct GlobalReader {
    static constexpr unsigned PREFETCH = 512;
    const uint8_t *begin, *end; /* of the column */
    const uint32_t *words;
    unsigned shift;
    uint32_t last;

    __device__ GlobalReader(const assay_keys &keys, const uint8_t *key)
        : begin(keys.bytes), end(begin + keys.size),
          words((const uint32_t *)(key - (uintptr_t)key % 4)), shift((uintptr_t)key % 4 * 8),
          last(edge_word(0))
    {
    }

    __device__ uint32_t edge_word(unsigned i) const
    {
        uint32_t word = 0;
#pragma unroll
        for (int k = 3; k >= 0; k--) {
            const uint8_t *byte = (const uint8_t *)(words + i) + k;
            word = word << 8 | (byte >= begin && byte < end ? *byte : 0);
        }
        return word;
    }

    __device__ uint4 next()
    {
        const uint8_t *at = (const uint8_t *)words;
        if (at + PREFETCH < end)
            asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(at + PREFETCH)));
        uint4 loaded = at + 20 <= end
                           ? uint4{words[1], words[2], words[3], words[4]}
                           : uint4{edge_word(1), edge_word(2), edge_word(3), edge_word(4)};
        words += 4;
        return realign(last, loaded, shift);
    }
};
