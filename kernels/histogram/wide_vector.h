/* Histograms of wide samples on a CPU. Vectors find the bins of a batch of samples, and scalar
 * increments then count them, so stores are the limit, as for bytes. An increment has to wait where
 * a recent sample had the same counter, so neighbours count in different tables where those fit in
 * the L1. */
#ifndef KERNELS_HISTOGRAM_WIDE_VECTOR_H
#define KERNELS_HISTOGRAM_WIDE_VECTOR_H

#include <stdlib.h>

#include "kernels/histogram/bin_of.h"

enum {
    BATCH = 256,               /* samples whose bins are found before any is counted */
    MOST_TABLES = 4,           /* a power of two, up to LANES32 */
    MOST_COUNTERS = 5 << 10,   /* in several tables together, which must stay in the L1 */
    SAMPLES_A_COUNTER = 4,     /* to repay clearing it and adding it up */
    WIDE_TABLES_HOLD = 1 << 30 /* samples */
};

INLINE u32v bins_of_vector(struct bin_scale scale, enum assay_type type, const uint8_t *samples)
{
    if (type == ASSAY_U16)
        return bin_of_u16(scale, load16(samples));
    if (type == ASSAY_U32)
        return bin_of_u32(scale, load32(samples));
    return bin_of_f32(scale, (f32v)load32(samples));
}

/* Finds the bins of up to BATCH samples from sample i, each plus its lane of `offsets`. */
INLINE void find_bins(uint32_t bins[BATCH], const struct wide_histogram_task *task,
                      enum assay_type type, size_t i, size_t count, u32v offsets)
{
    const struct bin_scale scale = task->scale;
    const size_t size = assay_type_size(type);
    const uint8_t *samples = (const uint8_t *)task->samples + i * size;
    size_t k = 0;
    for (; k + LANES32 <= count; k += LANES32)
        STORE(bins + k, bins_of_vector(scale, type, samples + k * size) + offsets);
    if (k < count) {
        uint8_t padded[VECTOR_BYTES] = {};
        memcpy(padded, samples + k * size, (count - k) * size);
        STORE(bins + k, bins_of_vector(scale, type, padded) + offsets);
    }
}

/* Likewise for the task's type, and returns how many samples of [i, end) it took. */
INLINE size_t next_batch(uint32_t bins[BATCH], const struct wide_histogram_task *task, size_t i,
                         size_t end, u32v offsets)
{
    const size_t count = end - i < BATCH ? end - i : BATCH;
    if (task->type == ASSAY_U16)
        find_bins(bins, task, ASSAY_U16, i, count, offsets);
    else if (task->type == ASSAY_U32)
        find_bins(bins, task, ASSAY_U32, i, count, offsets);
    else
        find_bins(bins, task, ASSAY_F32, i, count, offsets);
    return count;
}

/* Adds samples straight to the task's counts. */
static void count_wide_directly(const struct wide_histogram_task *task, size_t i, size_t end)
{
    uint64_t *counts = task->counts;
    const uint32_t uncounted = task->scale.bins;
    uint32_t bins[BATCH];
    for (; i < end; i += BATCH) {
        const size_t count = next_batch(bins, task, i, end, (u32v){});
        _Pragma("GCC unroll 4")
        for (size_t k = 0; k < count; k++)
            if (bins[k] != uncounted)
                counts[bins[k]]++;
    }
}

struct wide_tables {
    uint32_t *counters; /* NULL where there are no tables */
    uint32_t count;
    uint32_t size; /* counters in each */
};

/* Cleared tables, as many as `samples` repay. There are none if even one would not pay, or if there
 * is no memory. */
static struct wide_tables wide_tables_for(uint32_t bins, size_t samples)
{
    /* Past the last bin is a counter for uncounted samples. With an odd number of cache lines in a
     * table, a bin's counters differ in their low address bits. */
    struct wide_tables tables = {.count = MOST_TABLES, .size = 16 * ((bins / 16 + 1) | 1)};
    while (tables.count > 1 && tables.count * tables.size > MOST_COUNTERS)
        tables.count /= 2;
    while (tables.count * tables.size > samples / SAMPLES_A_COUNTER)
        tables.count /= 2;
    if (tables.count)
        tables.counters = calloc(tables.count * tables.size, sizeof *tables.counters);
    return tables;
}

/* Whether all of a batch goes to one counter. Where a single table has to do, such a batch would be
 * the slowest. */
INLINE bool is_one_run(const uint32_t counters[BATCH], size_t count)
{
    return counters[0] == counters[count - 1] &&
           memcmp(counters, counters + 1, (count - 1) * sizeof *counters) == 0;
}

static void count_wide_in_tables(struct wide_tables tables, const struct wide_histogram_task *task,
                                 size_t i, size_t end)
{
    const u32v table_starts = (lanes32() & (tables.count - 1)) * tables.size;
    uint32_t counters[BATCH];
    for (; i < end; i += BATCH) {
        const size_t count = next_batch(counters, task, i, end, table_starts);
        if (is_one_run(counters, count)) {
            tables.counters[counters[0]] += count;
            continue;
        }
        _Pragma("GCC unroll 8")
        for (size_t k = 0; k < count; k++)
            tables.counters[counters[k]]++;
    }
}

/* Adds the samples [i, end) to the counts: from tables that hold them, or else directly. */
static void add_to_counts(struct wide_tables tables, const struct wide_histogram_task *task,
                          size_t i, size_t end)
{
    if (!tables.counters) {
        count_wide_directly(task, i, end);
        return;
    }
    for (uint32_t bin = 0; bin < task->scale.bins; bin++) {
        uint32_t sum = 0;
        for (uint32_t t = 0; t < tables.count; t++)
            sum += tables.counters[t * tables.size + bin];
        task->counts[bin] += sum;
    }
}

/* Likewise, where other threads add to the same counts. */
static void add_to_shared_counts(struct wide_tables tables, const struct wide_histogram_task *task,
                                 size_t i, size_t end)
{
#pragma omp critical(assay_histogram)
    add_to_counts(tables, task, i, end);
}

static void wide_histogram_loop(const void *any, size_t i, size_t end)
{
    const struct wide_histogram_task *task = any;
    const bool is_alone = end - i == task->count;
    for (; i < end; i += WIDE_TABLES_HOLD) {
        const size_t stop = end - i < WIDE_TABLES_HOLD ? end : i + WIDE_TABLES_HOLD;
        const struct wide_tables tables = wide_tables_for(task->scale.bins, stop - i);
        if (tables.counters)
            count_wide_in_tables(tables, task, i, stop);
        if (is_alone)
            add_to_counts(tables, task, i, stop);
        else
            add_to_shared_counts(tables, task, i, stop);
        free(tables.counters);
    }
}

#endif
