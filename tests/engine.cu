#include <cstdio>

#include "kernels/common/launch.cuh"
#include "tests/engine.h"

static __device__ script device_script;

static __global__ void script_kernel()
{
    script_run(&device_script);
}

void script_run_in_kernel(script *host_script)
{
    cudaError_t status = cudaMemcpyToSymbol(device_script, host_script, sizeof(script));
    if (!status)
        status = launch(script_kernel, {1, 1, nullptr});
    if (!status)
        status = cudaMemcpyFromSymbol(host_script, device_script, sizeof(script));
    if (status)
        printf("# %s\n", cudaGetErrorString(status));
}
