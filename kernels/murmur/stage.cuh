/* How a warp copies bytes into shared memory: in whole packs, asynchronously, and never reading
 * outside their array. The whole warp calls each function that copies. Addresses are those of the
 * shared space. */
#pragma once

#include <cuda_pipeline.h>

#include "kernels/common/launch.cuh"

struct Bytes {
    const uint8_t *data;
    size_t size;
};

/* Some bytes of an array, widened to start at a multiple of `alignment` and end with a pack. */
struct Window {
    Bytes array;
    unsigned skip; /* bytes before the wanted ones */
    unsigned size;
    const uint8_t *from;
    bool overhangs; /* it reaches outside the array */

    __device__ Window(Bytes of, size_t start, unsigned wanted, unsigned alignment = CACHE_LINE)
        : array(of), skip((uintptr_t)(of.data + start) % alignment),
          size((skip + wanted + 15) & ~15), from(of.data + start - skip),
          overhangs(start < skip || start - skip + size > of.size)
    {
    }
};

static inline __device__ void finish_copies()
{
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
}

/* Asks the L2 for the first 16 KiB of some bytes. */
static inline __device__ void prefetch_start(const uint8_t *bytes, size_t size)
{
    constexpr unsigned STEP = 64;
#pragma unroll 1
    for (unsigned at = lane_index() * STEP; at < min(size, size_t(16) << 10); at += WARP * STEP)
        asm volatile("prefetch.global.L2 [%0];" : : "l"(bytes + at));
}

/* Keys whose lengths are a multiple of 16 would all start in the same few banks. Swizzling
 * permutes the 16-byte packs of each row by address bits that differ from key to key. */
template <bool Swizzled> struct Stage {
    static constexpr bool swizzled = Swizzled;
    unsigned shift;

    template <class T> __device__ T &at(unsigned address) const
    {
        return *(T *)__cvta_shared_to_generic(Swizzled ? address ^ (address >> shift & 0x70)
                                                       : address);
    }

    __device__ void start_pack(unsigned to, const uint8_t *from) const
    {
        __pipeline_memcpy_async(&at<uint4>(to), from, 16);
    }

    __device__ void start_fill(unsigned to, const Window &window) const
    {
        constexpr unsigned STEP = WARP * 16;
        const unsigned lane = lane_index();
        unsigned first = 0, end = window.size, first_pack = 0, end_pack = end;
        if (window.overhangs) {
            const Bytes array = window.array;
            first = window.from < array.data ? array.data - window.from : 0;
            end = min((size_t)(array.data + array.size - window.from), (size_t)end);
            first_pack = (first + 15) & ~15;
            end_pack = max(end & ~15, first_pack);
        }

        /* The compiler's own unrolling spends ten instructions a pack on addresses. */
        unsigned i = first_pack + lane * 16;
        const uint8_t *from = window.from + i;
#pragma unroll
        for (unsigned span : {4 * STEP, STEP}) {
#pragma unroll 1
            for (; i + span - STEP < end_pack; i += span, from += span) {
                for (unsigned k = 0; k < span; k += STEP)
                    start_pack(to + i + k, from + k);
            }
        }

        if (window.overhangs) {
            /* Half of the lanes take the bytes before the packs, and half those after them. */
            i = lane < 16 ? first + lane : end_pack + lane - 16;
            if (i < end && (lane >= 16 || i < first_pack))
                at<uint8_t>(to + i) = window.from[i];
        }
    }

    /* Returns the address of the first wanted byte. */
    __device__ unsigned fill(unsigned to, const Window &window) const
    {
        start_fill(to, window);
        finish_copies();
        return to + window.skip;
    }
};

/* As Stage::start_pack, for bytes that the L2 is to drop before others, where it can be told. */
static inline __device__ void start_last_use(unsigned to, const uint8_t *from)
{
#if __CUDA_ARCH__ >= 800
    uint64_t policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
                 :
                 : "r"(to), "l"(from), "l"(policy)
                 : "memory");
#else
    Stage<false>().start_pack(to, from);
#endif
}
