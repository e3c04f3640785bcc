/* Lets a kernel start while the one before it in the stream still runs, where the GPU can: from
 * compute capability 9.0. Elsewhere it starts after that one, as usual. */
#pragma once

#include "kernels/common/launch.cuh"

/* Earlier toolkits cannot capture such a launch in a graph. */
#define OVERLAP_IS_BUILT (CUDART_VERSION >= 12030)

/* In the first kernel. All work before that kernel is complete, so the second may use its results.
 */
static inline __device__ void overlap_let_next_start()
{
#if __CUDA_ARCH__ >= 900 && OVERLAP_IS_BUILT
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* In the second kernel, before it touches what the first one writes. */
static inline __device__ void overlap_await_first()
{
#if __CUDA_ARCH__ >= 900 && OVERLAP_IS_BUILT
    cudaGridDependencySynchronize();
#endif
}

/* As launch(), for the second kernel. Code for an older GPU may run on a new one, and does not
 * wait. */
template <class... Params, class... Args>
static inline cudaError_t launch_overlapping(void (*kernel)(Params...), Grid grid, Args... args)
{
    cudaFuncAttributes built;
    const cudaError_t status = cudaFuncGetAttributes(&built, kernel);
    grid.overlaps = !status && OVERLAP_IS_BUILT && built.ptxVersion >= 90;
    return status ? status : launch(kernel, grid, args...);
}
