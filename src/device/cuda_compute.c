/* Compiles and launches the kernels of compute_ptx.h. */
#include "base/text.h"
#include "device/compute_ptx.h"
#include "device/cuda_driver.h"

/* A worker serves one GPU, so each kernel is compiled once. */
static CUfunction kernels[COMPUTE_WAYS];

static int compile(const struct compute_way *way, CUfunction *kernel)
{
    CUmodule module;
    char *ptx = compute_ptx(way);
    const int status = DRIVER(cuModuleLoadData, &module, ptx) ||
                       DRIVER(cuModuleGetFunction, kernel, module, "compute");
    free(ptx);
    return status ? -1 : 0;
}

int cuda_compute(struct queue queue, int capability, enum assay_math math, unsigned way,
                 unsigned loops, void *sink, double *flops)
{
    const struct compute_way *chosen = compute_way_for(capability, math, way);
    *flops = 0;
    if (!chosen)
        return 0;
    CUfunction *kernel = &kernels[chosen - compute_ways];
    const unsigned blocks = queue.multiprocessors * compute_blocks(chosen);
    if ((!*kernel && compile(chosen, kernel)) ||
        DRIVER(cuLaunchKernel, *kernel, blocks, 1, 1, COMPUTE_THREADS, 1, 1, 0, queue.stream,
               ((void *[]){&sink, &loops}), NULL))
        return -1;
    *flops = (double)blocks * loops * compute_loop_flops(chosen);
    return 0;
}
