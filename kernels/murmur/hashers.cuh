/* The two hashes, on keys that arrive 16 bytes at a time. Blocks can be scrambled in any order,
 * and are then chained one by one. `finish` takes the block that holds the tail, whatever follows
 * the key in it. Ragged says that some lane will need each step, so testing would save none. */
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/murmur/rounds.h"

struct Murmur32 {
    using State = uint32_t;
    static constexpr bool straddles = false, can_hurry = true;
    uint32_t *out;
    uint32_t seed;

    __device__ uint32_t start() const { return seed; }

    static __device__ uint4 scramble(uint4 k)
    {
        return {MURMUR32_SCRAMBLE(k.x), MURMUR32_SCRAMBLE(k.y), MURMUR32_SCRAMBLE(k.z),
                MURMUR32_SCRAMBLE(k.w)};
    }

    static __device__ void chain(uint32_t &h, uint4 scrambled)
    {
        MURMUR32_CHAIN(h, scrambled.x);
        MURMUR32_CHAIN(h, scrambled.y);
        MURMUR32_CHAIN(h, scrambled.z);
        MURMUR32_CHAIN(h, scrambled.w);
    }

    /* The way to hurry: as `chain`, in 12 cycles a word instead of 14, since no step leaves the
     * ALU. A fifth of the constant joins the rotation, and a shift with a `zero` that the compiler
     * cannot see keeps it from multiplying by 5. */
    static __device__ void chain_soon(uint32_t &h, uint4 scrambled, uint32_t zero)
    {
        for (uint32_t k : {scrambled.x, scrambled.y, scrambled.z, scrambled.w}) {
            h = MURMUR_ROTL(32, h ^ k, 13) + MURMUR32_ADDEND * 0xcccccccdU;
            h += __funnelshift_l(zero, h, 2);
        }
    }

    template <bool Ragged = false, class Length>
    static __device__ State finish(State h, uint4 k, Length length)
    {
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
        return h;
    }
};

/* 5 * sum + c. A fifth of c, modulo 2^64, joins the addition that makes the sum, at no cost. The
 * plain kernel does without this: the compiler would order its loads worse. */
#define MURMUR_TIMES5_FOLDED(sum, c) MURMUR_MAD64((sum) + (c) * 0xcccccccccccccccdU, 5, 0)

/* Straddles is where the output starts in the middle of a pack. */
template <bool Straddles> struct Murmur128 {
    using State = Pack<uint64_t>;
    static constexpr bool straddles = Straddles, can_hurry = false;
    uint64_t *out;
    uint32_t seed;

    static __device__ uint64_t join(uint32_t low, uint32_t high)
    {
        return (uint64_t)high << 32 | low;
    }

    /* The low `bytes` of a word: none of it below 1, and all of it from 4. */
    static __device__ uint32_t low_bytes(uint32_t word, int bytes)
    {
        return word & __funnelshift_lc(0xffffffff, 0, 8 * max(bytes, 0));
    }

    __device__ State start() const { return {{seed, seed}}; }

    static __device__ uint4 scramble(uint4 k)
    {
        uint64_t k1 = MURMUR128_SCRAMBLE1(join(k.x, k.y));
        uint64_t k2 = MURMUR128_SCRAMBLE2(join(k.z, k.w));
        return {uint32_t(k1), uint32_t(k1 >> 32), uint32_t(k2), uint32_t(k2 >> 32)};
    }

    static __device__ void chain(State &h, uint4 scrambled)
    {
        MURMUR128_CHAIN_WITH(MURMUR_TIMES5_FOLDED, h.at[0], h.at[1], join(scrambled.x, scrambled.y),
                             join(scrambled.z, scrambled.w));
    }

    template <bool Ragged = false, class Length>
    static __device__ State finish(State h, uint4 k, Length length)
    {
        int left = length % 16;
        if (Ragged || left)
            MURMUR128_TAIL1(h.at[0], join(low_bytes(k.x, left), low_bytes(k.y, left - 4)));
        if (Ragged || left & 8)
            MURMUR128_TAIL2(h.at[1], join(low_bytes(k.z, left - 8), low_bytes(k.w, left - 12)));
        MURMUR128_FINISH(h.at[0], h.at[1], (uint64_t)length);
        return h;
    }
};
