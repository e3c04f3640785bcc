/* The bulk copy engine of compute capability 9.0 and later. A window costs it a few instructions,
 * whatever its size, but it cannot swizzle one or clip it. */
#pragma once

#include "kernels/murmur/stage.cuh"

struct Copy {
    unsigned to;
    Window window;
};

/* Returns false, having done nothing, where there is no engine or a window overhangs. The whole
 * warp calls this, as its first use of its shared memory. It takes the eight bytes at `barrier`. */
template <class... Copies> __device__ bool copy_in_bulk(unsigned barrier, Copies... copies)
{
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
    constexpr unsigned MOST_WAITS = 1U << 26;
    if ((copies.window.overhangs || ...))
        return false;

    unsigned elected, arrived;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    if (elected) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.mbarrier_init.release.cluster;"
                     "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                     :
                     : "r"(barrier), "r"((copies.window.size + ...))
                     : "memory");
        for (const Copy &copy : {copies...})
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                         " [%0], [%1], %2, [%3];"
                         :
                         : "r"(copy.to), "l"(copy.window.from), "r"(copy.window.size), "r"(barrier)
                         : "memory");
    }
    __syncwarp();
#pragma unroll 1
    for (unsigned waits = 0; waits < MOST_WAITS; waits++) {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0;"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(arrived)
                     : "r"(barrier)
                     : "memory");
        if (arrived)
            return true;
    }
    __trap();
#endif
    return false;
}
