#include "base/checksum.h"

#include <inttypes.h>
#include <stdio.h>

#include "assay.h"
#include "config.h"

/* Only the widest vectors are quicker than none. */
[[gnu::always_inline]] static inline uint64_t sum_bytes(const uint8_t *bytes, size_t begin,
                                                        size_t end, bool in_vectors)
{
    (void)in_vectors;
    uint64_t sum = end - begin;
#pragma omp simd reduction(+ : sum) if (simd : in_vectors)
    for (size_t i = begin / 8; i < end / 8; i++) {
        uint64_t word;
        memcpy(&word, bytes + 8 * i, 8);
        sum += assay_random(word, 0, i);
    }
    if (end % 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + end - end % 8, end % 8);
        sum += assay_random(word, 0, end / 8);
    }
    return sum;
}

#if HAVE_X86
/* Not avx512dq: on Sapphire Rapids its 64-bit multiply waits for the register that it overwrites,
 * which chains each step of the loop to the last. */
static __attribute__((target("avx512f"))) uint64_t sum_wide(const void *data, size_t begin,
                                                            size_t end)
{
    return sum_bytes(data, begin, end, true);
}
#endif

uint64_t checksum_share(const void *data, size_t begin, size_t end)
{
#if HAVE_X86
    if (__builtin_cpu_supports("avx512f"))
        return sum_wide(data, begin, end);
#endif
    return sum_bytes(data, begin, end, false);
}

/* AVX-512 can lower the clock for a moment, and a short reference may be timed next. */
uint64_t checksum_of(const void *data, size_t size)
{
    return sum_bytes(data, 0, size, false);
}

struct number_text checksum_text(uint64_t checksum)
{
    struct number_text out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64, checksum);
    return out;
}
