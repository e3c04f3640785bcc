/* The histogram on a CPU. An increment is a load and a store, so stores are the limit; and it has
 * to wait where a recent byte had the same counter. So neighbours count in different tables, once
 * there are bytes enough to repay clearing those and adding them up. */
#ifndef KERNELS_HISTOGRAM_VECTOR_H
#define KERNELS_HISTOGRAM_VECTOR_H

#include "kernels/common/vector.h"

/* The padding keeps a bin's counters from sharing their low address bits. */
enum { TABLES = 8, TABLE_SIZE = 256 + 16, TABLES_HOLD = 1 << 30 };

INLINE void count_directly(uint64_t *counts, unsigned shift, const uint8_t *bytes, size_t size)
{
    _Pragma("GCC unroll 4")
    for (size_t i = 0; i < size; i++)
        counts[bytes[i] >> shift]++;
}

/* size is a multiple of TABLES, and at most TABLES_HOLD. */
static void count_in_tables(uint64_t *counts, unsigned shift, const uint8_t *bytes, size_t size)
{
    uint32_t table[TABLES][TABLE_SIZE] = {{0}};
    _Pragma("GCC unroll 2")
    for (size_t i = 0; i < size; i += TABLES) {
        UNROLL
        for (int t = 0; t < TABLES; t++)
            table[t][bytes[i + t]]++;
    }
    for (unsigned byte = 0; byte < 256; byte += LANES32) {
        u32v sum = {};
        UNROLL
        for (int t = 0; t < TABLES; t++)
            sum += load32(&table[t][byte]);
        UNROLL
        for (unsigned k = 0; k < LANES32; k++)
            counts[(byte + k) >> shift] += sum[k];
    }
}

INLINE void count_bytes(uint64_t *counts, unsigned shift, const uint8_t *bytes, size_t size)
{
    /* Bytes meet sooner in fewer bins. */
    const size_t least = shift ? 2 << 10 : 24 << 10;
    while (size >= least) {
        size_t span = size < TABLES_HOLD ? size - size % TABLES : TABLES_HOLD;
        count_in_tables(counts, shift, bytes, span);
        bytes += span;
        size -= span;
    }
    if (shift)
        count_directly(counts, 2, bytes, size);
    else
        count_directly(counts, 0, bytes, size);
}

static void histogram_loop(const void *any, size_t i, size_t end)
{
    const struct histogram_task task = *(const struct histogram_task *)any;
    const unsigned shift = task.bins == 64 ? 2 : 0;
    if (end - i == task.size) {
        count_bytes(task.counts, shift, task.bytes, task.size);
        return;
    }
    uint64_t counts[256] = {};
    count_bytes(counts, shift, task.bytes + i, end - i);
#pragma omp critical(assay_histogram)
    for (unsigned bin = 0; bin < task.bins; bin++)
        task.counts[bin] += counts[bin];
}

#endif
