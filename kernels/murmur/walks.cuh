/* The ways in which lanes go through keys, and store their hashes. */
#pragma once

#include "kernels/murmur/hashers.cuh"
#include "kernels/murmur/readers.cuh"
#include "kernels/murmur/tiling.cuh"

/* Long keys leave room for few warps, so blocks in FOURS give each more to overlap. But where
 * lengths differ a warp then waits for the most fours and again for the most ones, so short ragged
 * keys go in ONES. */
enum class Pace { ONES, FOURS };

/* Chains the whole blocks among a key's next `length` bytes, and returns the block after them. */
template <Pace pace, class Hasher, class Reader>
__device__ uint4 chain_by_lane(const Hasher &hash, typename Hasher::State &h, Reader key,
                               unsigned length)
{
    const unsigned end = key.address + length / 16 * 16;
    if constexpr (pace == Pace::ONES) {
        /* Two a round, so that no register has to be moved. */
#pragma unroll 1
        while (key.address != end) {
            hash.chain(h, hash.scramble(key.next()));
            if (key.address == end)
                break;
            hash.chain(h, hash.scramble(key.next()));
        }
    } else if (length >= 16) {
#pragma unroll 1
        while (key.address + 64 <= end) {
            for (uint4 block : {key.next(), key.next(), key.next(), key.next()})
                hash.chain(h, hash.scramble(block));
        }
#pragma unroll 1
        while (key.address != end)
            hash.chain(h, hash.scramble(key.next()));
    }
    return key.next();
}

template <Pace pace, class Hasher, class Reader>
__device__ auto hash_by_lane(const Hasher &hash, Reader key, unsigned length)
{
    auto h = hash.start();
    const uint4 tail = chain_by_lane<pace>(hash, h, key, length);
    return hash.template finish<pace == Pace::ONES>(h, tail, length);
}

template <class Hasher>
__device__ void store_one(const Hasher &hash, size_t i, const typename Hasher::State &h)
{
    if constexpr (Hasher::straddles) {
        hash.out[2 * i] = h.at[0];
        hash.out[2 * i + 1] = h.at[1];
    } else {
        ((typename Hasher::State *)hash.out)[i] = h;
    }
}

/* Stores hash_of(i) for `count` keys, at least one, from key `first`. The whole warp calls this. */
template <class Hasher, class HashOf>
__device__ void store_each(const Hasher &hash, size_t first, unsigned count, HashOf hash_of)
{
    using State = typename Hasher::State;
    const unsigned lane = lane_index();
    if constexpr (!Hasher::straddles) {
        State *to = (State *)hash.out + first + lane;
        for (unsigned i = lane; i < count; i += WARP, to += WARP)
            *to = hash_of(i);
    } else {
        /* A lane stores the pack that its hash shares with the one before. */
        uint64_t carried = 0;
        for (unsigned i = lane; i - lane < count; i += WARP) {
            const State own = hash_of(min(i, count - 1));
            const State shifted = shift_pack(own, carried);
            uint64_t *to = hash.out + 2 * (first + i);
            if (i == 0)
                to[0] = own.at[0];
            else if (i < count)
                *(State *)(to - 1) = shifted;
            if (i + 1 == count)
                to[1] = own.at[1];
        }
    }
}

/* Hashes key i, which is bytes [start, end), a roomful at a time. Lanes scramble a block each and
 * put it back, so only the chain is left serial. `is_urgent` says that its delay matters more than
 * the time that it takes from other warps. The whole warp calls this. */
template <class Reader, class Hasher>
__device__ void hash_by_warp(const Hasher &hash, size_t i, Bytes bytes, size_t start, size_t end,
                             unsigned shared, const Tiling &tiling, bool is_urgent)
{
    const typename Reader::Source stage = {tiling.swizzle};
    const size_t length = end - start;
    auto h = hash.start();
    for (;; start += tiling.room) {
        const unsigned size = min(end - start, (size_t)tiling.room);
        const unsigned whole = size / 16 * 16;
        __syncwarp();
        const unsigned key = stage.fill(shared, Window(bytes, start, size));

#pragma unroll 1
        for (unsigned step = 0; step < whole; step += WARP * 16) {
            const unsigned at = step + lane_index() * 16;
            const uint4 scrambled = hash.scramble(Reader(stage, key + min(at, whole)).next());
            __syncwarp();
            if (at < whole)
                stage.template at<uint4>(shared + at) = scrambled;
        }
        __syncwarp();
        unsigned at = 0;
        if constexpr (Hasher::can_hurry) {
            /* No room is that large, but the compiler cannot tell. */
            const unsigned zero = tiling.room >> 31;
#pragma unroll 16
            for (; at < (is_urgent ? whole : 0); at += 16)
                hash.chain_soon(h, stage.template at<uint4>(shared + at), zero);
        }
#pragma unroll 8
        for (; at < whole; at += 16)
            hash.chain(h, stage.template at<uint4>(shared + at));

        if (start + size == end) {
            if (!lane_index())
                store_one(hash, i, hash.finish(h, Reader(stage, key + whole).next(), length));
            return;
        }
    }
}
