/* MurmurHash3_x86_32 on a CPU. */
#ifndef KERNELS_MURMUR_VECTOR32_H
#define KERNELS_MURMUR_VECTOR32_H

#include "kernels/murmur/lanes.h"

/* k[w] is word w of the 16 bytes at base + start[lane]. */
INLINE void load_words32(u32v k[4], const uint8_t *base, const size_t start[LANES32])
{
    u32v a = load_groups(base, start, 4), b = load_groups(base, start + 1, 4);
    u32v c = load_groups(base, start + 2, 4), d = load_groups(base, start + 3, 4);
    u64v ab_low = (u64v)zip_low32(a, b), ab_high = (u64v)zip_high32(a, b);
    u64v cd_low = (u64v)zip_low32(c, d), cd_high = (u64v)zip_high32(c, d);
    k[0] = (u32v)zip_low64(ab_low, cd_low);
    k[1] = (u32v)zip_high64(ab_low, cd_low);
    k[2] = (u32v)zip_low64(ab_high, cd_high);
    k[3] = (u32v)zip_high64(ab_high, cd_high);
}

/* After its 16-byte blocks, a key has `words` whole words and perhaps a tail. Returns the first key
 * that is left to do. */
INLINE size_t murmur32_fixed(struct murmur_task task, size_t i, size_t end, size_t width,
                             unsigned words, bool tail)
{
    const uint32_t tail_mask = (1U << width % 4 * 8) - 1;
    size_t start[LANES32];
    UNROLL
    for (int lane = 0; lane < LANES32; lane++)
        start[lane] = lane * width;
    end = fixed_vectors_end(&task.keys, i, end, LANES32);

    for (; i < end; i += LANES32) {
        i = i < end - LANES32 ? i : end - LANES32;
        const uint8_t *at = task.keys.bytes + i * width;
        u32v h = (u32v){} + task.seed;
        u32v k[4];
        uintptr_t ahead = (uintptr_t)at + LANES32 * width;
        for (size_t blocks = width / 16; blocks; blocks--, at += 16) {
            prefetch_step(&ahead, LANES32);
            load_words32(k, at, start);
            UNROLL
            for (int w = 0; w < 4; w++)
                MURMUR32_BLOCK(h, k[w]);
        }
        if (width == 4) {
            k[0] = load32(at);
        } else if (width == 8) {
            u32v a = load32(at), b = load32(at + VECTOR_BYTES);
            k[0] = even32(a, b);
            k[1] = even32((u32v)((u64v)a >> 32), (u32v)((u64v)b >> 32));
        } else if (words || tail) {
            load_words32(k, at, start);
        }
        UNROLL
        for (unsigned w = 0; w < words; w++)
            MURMUR32_BLOCK(h, k[w]);
        if (tail)
            MURMUR32_TAIL(h, k[words] & tail_mask);
        MURMUR32_FINISH(h, (uint32_t)width);
        STORE((uint32_t *)task.out + i, h);
    }
    return i;
}

INLINE void murmur32_each(struct murmur_task task, size_t i, size_t end)
{
    for (size_t start = murmur_offset(&task.keys, i); i < end; i++) {
        size_t next = murmur_offset(&task.keys, i + 1);
        ((uint32_t *)task.out)[i] = murmur32_key(task.keys.bytes + start, next - start, task.seed);
        start = next;
    }
}

/* The low 32 bits of a vector of offsets, from that of key i on. */
INLINE u32v load_offsets(const struct assay_keys *keys, bool wide, size_t i)
{
    return wide ? even32(load32(keys->offsets64 + i), load32(keys->offsets64 + i + LANES64))
                : load32(keys->offsets32 + i);
}

INLINE bool murmur32_ragged(struct murmur_task task, bool wide, size_t i)
{
    size_t start[LANES32 + 1], longest;
    /* A vector takes as long as this many keys, one at a time. */
    const size_t par = LANES32 / 8 + 1;
    if (!ragged_keys(&task.keys, wide, i, LANES32, start, &longest) ||
        longest * par > start[LANES32] - start[0] + (size_t)16 * LANES32)
        return false;
    const u32v length = load_offsets(&task.keys, wide, i + 1) - load_offsets(&task.keys, wide, i);
    u32v h = (u32v){} + task.seed;
    i32v left = (i32v)(length / 4);
    u32v tail = {};
    uintptr_t ahead = (uintptr_t)task.keys.bytes + start[LANES32];
    for (size_t at = 0; at < longest; at += 16) {
        prefetch_step(&ahead, LANES32);
        u32v k[4];
        load_words32(k, task.keys.bytes + at, start);
        UNROLL
        for (int w = 0; w < 4; w++) {
            u32v next = h;
            MURMUR32_BLOCK(next, k[w]);
            h = select32(left > w, next, h);
            tail |= k[w] & (u32v)(left == w);
        }
        left -= 4;
    }
    MURMUR32_TAIL(h, tail & ((((u32v){} + 1) << length % 4 * 8) - 1));
    MURMUR32_FINISH(h, length);
    STORE((uint32_t *)task.out + i, h);
    return true;
}

__attribute__((flatten)) static void murmur32_loop(const void *any, size_t i, size_t end)
{
    const struct murmur_task task = *(const struct murmur_task *)any;
    const size_t width = task.keys.width;
    if (!murmur_is_fixed(&task.keys)) {
        for (; MANY_LANES && i + LANES32 <= end; i += LANES32)
            if (!(task.keys.offsets64 ? murmur32_ragged(task, true, i)
                                      : murmur32_ragged(task, false, i)))
                murmur32_each(task, i, i + LANES32);
    } else if (width == 4) {
        i = murmur32_fixed(task, i, end, 4, 1, false);
    } else if (width == 8) {
        i = murmur32_fixed(task, i, end, 8, 2, false);
    } else if (width == 16) {
        i = murmur32_fixed(task, i, end, 16, 0, false);
    } else if (width / 4 % 4 == 0) {
        i = murmur32_fixed(task, i, end, width, 0, width % 4);
    } else if (width / 4 % 4 == 1) {
        i = murmur32_fixed(task, i, end, width, 1, width % 4);
    } else if (width / 4 % 4 == 2) {
        i = murmur32_fixed(task, i, end, width, 2, width % 4);
    } else {
        i = murmur32_fixed(task, i, end, width, 3, width % 4);
    }
    murmur32_each(task, i, end);
}

#endif
