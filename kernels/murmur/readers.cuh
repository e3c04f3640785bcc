/* How a lane reads its key from shared memory, 16 bytes at a time. A reader may be asked for 16
 * bytes past its key. */
#pragma once

#include "kernels/murmur/stage.cuh"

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
template <bool Swizzled> struct PackReader {
    using Source = Stage<Swizzled>;
    Source stage;
    unsigned address;

    __device__ PackReader(Source from, unsigned start) : stage(from), address(start) {}

    __device__ uint4 next()
    {
        address += 16;
        return stage.template at<uint4>(address - 16);
    }
};
