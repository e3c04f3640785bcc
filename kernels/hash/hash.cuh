/* One item of the hash suites on a GPU. */
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/hash/rounds.h"

/* The hash of a word, or the bits of that hash as a real in [0, 1]. */
template <bool Real> struct Hash {
    __device__ uint32_t operator()(uint32_t h) const
    {
        HASH32_ROUNDS(h);
        return Real ? bits_of((float)h * 0x1p-32F) : h;
    }

    __device__ uint64_t operator()(uint64_t h) const
    {
        HASH64_ROUNDS(h);
        return Real ? bits_of((double)h * 0x1p-64) : h;
    }
};
