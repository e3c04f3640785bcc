/* MurmurHash3_x64_128 on a CPU. */
#ifndef KERNELS_MURMUR_VECTOR128_H
#define KERNELS_MURMUR_VECTOR128_H

#include "kernels/murmur/lanes.h"

/* The low `bytes` of a word. */
INLINE uint64_t low_mask(size_t bytes)
{
    return bytes < 8 ? ((uint64_t)1 << 8 * bytes) - 1 : UINT64_MAX;
}

/* k[w] is word w of the 16 bytes at base + start[key], with the keys in the lanes' ZIP_ORDER. */
INLINE void load_words64(u64v k[2], const uint8_t *base, const size_t start[LANES64])
{
    u64v a = (u64v)load_groups(base, start, 1), b = (u64v)load_groups(base, start + GROUPS, 1);
    k[0] = zip_low64(a, b);
    k[1] = zip_high64(a, b);
}

INLINE void store_hashes128(uint64_t *out, u64v h1, u64v h2)
{
    STORE(out, zip_low64(h1, h2));
    STORE(out + LANES64, zip_high64(h1, h2));
}

INLINE size_t murmur128_fixed(struct murmur_task task, size_t i, size_t end, size_t width)
{
    const size_t rest = width % 16;
    const uint64_t mask1 = low_mask(rest), mask2 = low_mask(rest % 8);
    size_t start[LANES64];
    UNROLL
    for (int lane = 0; lane < LANES64; lane++)
        start[lane] = lane * width;
    end = fixed_vectors_end(&task.keys, i, end, LANES64);

    for (; i < end; i += LANES64) {
        i = i < end - LANES64 ? i : end - LANES64;
        const uint8_t *at = task.keys.bytes + i * width;
        u64v h1 = (u64v){} + task.seed, h2 = h1, k[2];
        uintptr_t ahead = (uintptr_t)at + LANES64 * width;
        for (size_t blocks = width / 16; blocks; blocks--, at += 16) {
            prefetch_step(&ahead, LANES64);
            load_words64(k, at, start);
            MURMUR128_BLOCK(h1, h2, k[0], k[1]);
        }
        if (rest) {
            load_words64(k, at, start);
            MURMUR128_TAIL1(h1, k[0] & mask1);
            if (rest > 8)
                MURMUR128_TAIL2(h2, k[1] & mask2);
        }
        MURMUR128_FINISH(h1, h2, (uint64_t)width);
        store_hashes128((uint64_t *)task.out + 2 * i, h1, h2);
    }
    return i;
}

/* Chains a vector of one key's blocks. They are scrambled side by side, which leaves the scalar
 * units nothing but the chain. */
INLINE void chain_vector128(uint64_t h[2], const uint8_t *at)
{
    const u64v second = -(lanes64() % 2), turn = 31 + (second & 2);
    const u64v swap = second & (MURMUR128_C1 ^ MURMUR128_C2);
    u64v k = load64(at) * (swap ^ MURMUR128_C1);
    k = (k << turn | k >> (64 - turn)) * (swap ^ MURMUR128_C2);
    /* Words leave a vector faster through memory than the compiler thinks. */
    __asm__("" : "+m"(k));
    UNROLL
    for (int w = 0; w < LANES64; w += 2)
        MURMUR128_CHAIN(h[0], h[1], k[w], k[w + 1]);
}

/* Sets h to the state after a key's whole blocks. */
INLINE void chain_key128(uint64_t h[2], const uint8_t *key, size_t length, uint32_t seed)
{
    const uint8_t *last = MANY_LANES ? key + length / VECTOR_BYTES * VECTOR_BYTES : key;
    h[0] = h[1] = seed;
    for (const uint8_t *at = key; at < last; at += VECTOR_BYTES)
        chain_vector128(h, at);
    murmur128_blocks(h, last, key + length / 16 * 16);
}

/* Which of a vector's keys a lane of 64 bits has. */
INLINE int key_of(int lane)
{
    return lane % 2 * GROUPS + lane / 2;
}

/* Hashes a vector of keys from key i, with their blocks in lanes or one key at a time. Returns
 * false where it may not, or where lanes would not pay. */
INLINE bool murmur128_ragged(struct murmur_task task, bool wide, size_t i, bool by_lanes)
{
    size_t start[LANES64 + 1], longest;
    if (!ragged_keys(&task.keys, wide, i, LANES64, start, &longest))
        return false;
    u64v length;
    UNROLL
    for (int lane = 0; lane < LANES64; lane++)
        length[lane] = start[key_of(lane) + 1] - start[key_of(lane)];

    u64v h1 = (u64v){} + task.seed, h2 = h1;
    if (by_lanes) {
        /* A vector takes as long as `par` keys in turn, but mispredicts the end of only one. */
        const size_t par = LANES64 > 4 ? 3 : 4;
        if (longest * par > start[LANES64] - start[0] + 256)
            return false;
        i32v left = (i32v)(length / 16 | length / 16 << 32);
        uintptr_t ahead = (uintptr_t)task.keys.bytes + start[LANES64];
        for (size_t at = 0; at + 16 <= longest; at += 16, left -= 1) {
            prefetch_step(&ahead, LANES64);
            u64v k[2], next1 = h1, next2 = h2;
            load_words64(k, task.keys.bytes + at, start);
            MURMUR128_BLOCK(next1, next2, k[0], k[1]);
            h1 = (u64v)select32(left > 0, (u32v)next1, (u32v)h1);
            h2 = (u64v)select32(left > 0, (u32v)next2, (u32v)h2);
        }
    } else {
        uint64_t h[LANES64][2];
        UNROLL
        for (int key = 0; key < LANES64; key++)
            chain_key128(h[key], task.keys.bytes + start[key], start[key + 1] - start[key],
                         task.seed);
        UNROLL
        for (int lane = 0; lane < LANES64; lane++) {
            h1[lane] = h[key_of(lane)][0];
            h2[lane] = h[key_of(lane)][1];
        }
    }
    UNROLL
    for (int lane = 0; lane < LANES64; lane++)
        start[lane] += (start[lane + 1] - start[lane]) / 16 * 16;
    u64v k[2];
    const u64v partial = (((u64v){} + 1) << length % 8 * 8) - 1, first_whole = -(length / 8 % 2);
    load_words64(k, task.keys.bytes, start);
    MURMUR128_TAIL1(h1, k[0] & (partial | first_whole));
    MURMUR128_TAIL2(h2, k[1] & partial & first_whole);
    MURMUR128_FINISH(h1, h2, length);
    store_hashes128((uint64_t *)task.out + 2 * i, h1, h2);
    return true;
}

INLINE void murmur128_each(struct murmur_task task, size_t i, size_t end)
{
    for (size_t start = murmur_offset(&task.keys, i); i < end; i++) {
        size_t next = murmur_offset(&task.keys, i + 1);
        const uint8_t *key = task.keys.bytes + start;
        const size_t length = next - start;
        uint64_t h[2];
        chain_key128(h, key, length, task.seed);
        murmur128_end(h, key + length / 16 * 16, length, (uint64_t *)task.out + 2 * i);
        start = next;
    }
}

/* Kept apart, to leave the usual path its registers. */
__attribute__((noinline, flatten)) static void murmur128_uneven(const struct murmur_task *task,
                                                                size_t i)
{
    if (!murmur128_ragged(*task, task->keys.offsets64, i, false))
        murmur128_each(*task, i, i + LANES64);
}

__attribute__((flatten)) static void murmur128_loop(const void *any, size_t i, size_t end)
{
    const struct murmur_task task = *(const struct murmur_task *)any;
    if (MANY_LANES && murmur_is_fixed(&task.keys)) {
        i = murmur128_fixed(task, i, end, task.keys.width);
    } else if (MANY_LANES) {
        for (; i + LANES64 <= end; i += LANES64)
            if (!(task.keys.offsets64 ? murmur128_ragged(task, true, i, true)
                                      : murmur128_ragged(task, false, i, true)))
                murmur128_uneven(any, i);
    }
    murmur128_each(task, i, end);
}

#endif
