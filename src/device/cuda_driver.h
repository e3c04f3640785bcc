/* The driver API. Its functions come through the runtime, since a program linked to libcuda would
 * not start without a driver. */
#ifndef DEVICE_CUDA_DRIVER_H
#define DEVICE_CUDA_DRIVER_H

#include <cuda.h>

#include "base/error.h"
#include "device/gpu.h"

/* The version of the API in which these functions have the types that cuda.h gives them. */
enum { API_VERSION = 12000 };

static inline int driver_find(const char *name, void *function)
{
    enum cudaDriverEntryPointQueryResult found;
#if CUDART_VERSION >= 12050
    if (CUDA(cudaGetDriverEntryPointByVersion(name, function, API_VERSION, cudaEnableDefault,
                                              &found)))
#else
    if (CUDA(cudaGetDriverEntryPoint(name, function, cudaEnableDefault, &found)))
#endif
        return -1;
    return found == cudaDriverEntryPointSuccess ? 0 : fail("the driver lacks %s", name);
}

/* Calls a function of the driver, and fails like CUDA(). Its error numbers are the runtime's. */
#define DRIVER(name, ...)                                                                       \
    __extension__({                                                                             \
        typeof(name) *function;                                                                 \
        driver_find(#name, &function) || cuda_check((cudaError_t)function(__VA_ARGS__), #name); \
    })

#endif
