/* What both hashes share on a CPU. A hash is a serial chain, so a lane takes a key: 16 bytes are
 * loaded from each, and transposed into vectors of words. Multiplying is then the limit.
 *
 * Loads run past a key's end into its neighbours, so the column's last keys go one at a time. */
#ifndef KERNELS_MURMUR_LANES_H
#define KERNELS_MURMUR_LANES_H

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

/* Finds `lanes` keys from key i on, and the longest of their lengths. Lanes run until that one
 * ends, so this refuses where a load would overrun. */
INLINE bool ragged_keys(const struct assay_keys *keys, bool wide, size_t i, int lanes,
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
    return *longest <= INT32_MAX && start[lanes - 1] + *longest + 16 <= keys->size;
}

#endif
