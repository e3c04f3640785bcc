/* The two hashes of one key that arrives 16 bytes at a time, from a reader with `uint4 next()`.
 * Reading runs one step ahead of hashing, which hides its latency and also fetches the tail. So a
 * reader is asked for up to 16 bytes past the key, and may answer with anything. */
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/murmur/rounds.h"

/* The low `bytes` of a word: none of it below 1, and all of it from 4. */
static inline __device__ uint32_t low_bytes(uint32_t word, int bytes)
{
    return word & __funnelshift_lc(0xffffffff, 0, 8 * max(bytes, 0));
}

struct Murmur32 {
    uint32_t *out;
    uint32_t seed;

    template <class Reader, class Length>
    __device__ void operator()(size_t i, Reader key, Length length) const
    {
        uint32_t h = seed;
        uint4 k = key.next();
#pragma unroll 1
        for (Length blocks = length / 16; blocks; blocks--) {
            uint4 ahead = key.next();
            MURMUR32_BLOCK(h, k.x);
            MURMUR32_BLOCK(h, k.y);
            MURMUR32_BLOCK(h, k.z);
            MURMUR32_BLOCK(h, k.w);
            k = ahead;
        }
        if (length & 8) {
            MURMUR32_BLOCK(h, k.x);
            MURMUR32_BLOCK(h, k.y);
            k.x = k.z;
            k.y = k.w;
        }
        if (length & 4) {
            MURMUR32_BLOCK(h, k.x);
            k.x = k.y;
        }
        k.x &= (1U << length % 4 * 8) - 1;
        MURMUR32_TAIL(h, k.x);
        MURMUR32_FINISH(h, (uint32_t)length);
        out[i] = h;
    }
};

struct Murmur128 {
    uint64_t *out;
    uint32_t seed;

    static __device__ uint64_t join(uint32_t low, uint32_t high)
    {
        return (uint64_t)high << 32 | low;
    }

    template <class Reader, class Length>
    __device__ void operator()(size_t i, Reader key, Length length) const
    {
        uint64_t h1 = seed;
        uint64_t h2 = seed;
        uint4 k = key.next();
#pragma unroll 1
        for (Length blocks = length / 16; blocks; blocks--) {
            uint4 ahead = key.next();
            MURMUR128_BLOCK(h1, h2, join(k.x, k.y), join(k.z, k.w));
            k = ahead;
        }
        int left = length % 16;
        if (left)
            MURMUR128_TAIL1(h1, join(low_bytes(k.x, left), low_bytes(k.y, left - 4)));
        if (left & 8)
            MURMUR128_TAIL2(h2, join(low_bytes(k.z, left - 8), low_bytes(k.w, left - 12)));
        MURMUR128_FINISH(h1, h2, (uint64_t)length);
        if ((uintptr_t)out % 16 == 0) {
            ((Pack<uint64_t> *)out)[i] = {{h1, h2}};
        } else {
            out[2 * i] = h1;
            out[2 * i + 1] = h2;
        }
    }
};
