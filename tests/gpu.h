/* Whether the tests of a CUDA build have a GPU to run on. */
#ifndef ASSAY_TESTS_GPU_H
#define ASSAY_TESTS_GPU_H

#include <cuda_runtime_api.h>

/* False only where there is no driver or no GPU: a broken one fails the tests. */
static inline bool has_gpu(void)
{
    int driver = 0;
    int count = 0;
    cudaDriverGetVersion(&driver);
    return driver && cudaGetDeviceCount(&count) != cudaErrorNoDevice;
}

#endif
