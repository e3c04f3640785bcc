/* MurmurHash3 on a CPU. A hash is a serial chain, so a lane takes a key: 16 bytes are loaded from
 * each, and transposed into vectors of words. Multiplying is then the limit.
 *
 * Loads run past a key's end into its neighbours, so the column's last keys go one at a time. */
#ifndef KERNELS_MURMUR_VECTOR_H
#define KERNELS_MURMUR_VECTOR_H

#include "kernels/common/vector.h"
#include "kernels/murmur/rounds.h"

/* Sixteen bytes are too few lanes to repay idle ones, or 64-bit multiplications made of parts. */
enum { MANY_LANES = VECTOR_BYTES > 16 };

/* Where vectors stop among the fixed keys [i, end): before the first key whose last load would
 * overrun, and at i where that leaves less than a vector. The last vector may overlap the one
 * before it. */
INLINE size_t fixed_vectors_end(const struct assay_keys *keys, size_t i, size_t end, size_t lanes)
{
    const size_t reach = (keys->width + 15) / 16 * 16;
    while (end > i && (end - 1) * keys->width + reach > keys->size)
        end--;
    return end - i < lanes ? i : end;
}

/* Lanes that walk their own keys hide from the processor that the column is read in order. So each
 * step asks for as many bytes of later keys as it consumes. This is only a hint: it cannot fault.
 */
INLINE void prefetch_step(uintptr_t *ahead, int lanes)
{
    UNROLL
    for (int line = 0; line < lanes / 4; line++, *ahead += 64)
        __builtin_prefetch((const void *)(*ahead + 2048));
}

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
        u32v h = (u32v){0} + task.seed;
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

/* Finds `lanes` keys from key i on, and the longest of their lengths. Lanes run until that one
 * ends, so this refuses where a load would overrun, or where it pays to go one key at a time:
 * a vector takes as long as `par` scalar keys. */
INLINE bool ragged_keys(const struct assay_keys *keys, bool wide, size_t i, int lanes, size_t par,
                        size_t *start, size_t *longest)
{
    *longest = 0;
    UNROLL
    for (int lane = 0; lane <= lanes; lane++)
        start[lane] = wide ? keys->offsets64[i + lane] : keys->offsets32[i + lane];
    UNROLL
    for (int lane = 0; lane < lanes; lane++)
        if (start[lane + 1] - start[lane] > *longest)
            *longest = start[lane + 1] - start[lane];
    return *longest * par <= start[lanes] - start[0] + 16 * lanes && *longest <= INT32_MAX &&
           start[lanes - 1] + *longest + 16 <= keys->size;
}

INLINE bool murmur32_ragged(struct murmur_task task, bool wide, size_t i)
{
    size_t start[LANES32 + 1], longest;
    if (!ragged_keys(&task.keys, wide, i, LANES32, LANES32 / 8 + 1, start, &longest))
        return false;
    u32v length;
    UNROLL
    for (int lane = 0; lane < LANES32; lane++)
        length[lane] = (uint32_t)(start[lane + 1] - start[lane]);

    u32v h = (u32v){0} + task.seed;
    i32v left = (i32v)(length / 4);
    u32v tail = {0};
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
    MURMUR32_TAIL(h, tail & ((((u32v){0} + 1) << length % 4 * 8) - 1));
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

/* The low `bytes` of a word. */
INLINE uint64_t low_mask(size_t bytes)
{
    return bytes < 8 ? ((uint64_t)1 << 8 * bytes) - 1 : UINT64_MAX;
}

/* The same for 64-bit words, with the keys in the lanes' ZIP_ORDER. */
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
        u64v h1 = (u64v){0} + task.seed, h2 = h1, k[2];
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

INLINE bool murmur128_ragged(struct murmur_task task, bool wide, size_t i)
{
    size_t start[LANES64 + 1], longest;
    if (!ragged_keys(&task.keys, wide, i, LANES64, 3, start, &longest))
        return false;
    u64v length;
    UNROLL
    for (int lane = 0; lane < LANES64; lane++)
        length[lane] =
            start[lane % 2 * GROUPS + lane / 2 + 1] - start[lane % 2 * GROUPS + lane / 2];

    u64v h1 = (u64v){0} + task.seed, h2 = h1;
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
    UNROLL
    for (int lane = 0; lane < LANES64; lane++)
        start[lane] += (start[lane + 1] - start[lane]) / 16 * 16;
    u64v k[2];
    const u64v partial = (((u64v){0} + 1) << length % 8 * 8) - 1, first_whole = -(length / 8 % 2);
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
        murmur128_key(task.keys.bytes + start, next - start, task.seed,
                      (uint64_t *)task.out + 2 * i);
        start = next;
    }
}

__attribute__((flatten)) static void murmur128_loop(const void *any, size_t i, size_t end)
{
    const struct murmur_task task = *(const struct murmur_task *)any;
    if (MANY_LANES && murmur_is_fixed(&task.keys)) {
        i = murmur128_fixed(task, i, end, task.keys.width);
    } else if (MANY_LANES) {
        for (; i + LANES64 <= end; i += LANES64)
            if (!(task.keys.offsets64 ? murmur128_ragged(task, true, i)
                                      : murmur128_ragged(task, false, i)))
                murmur128_each(task, i, i + LANES64);
    }
    murmur128_each(task, i, end);
}

#endif
