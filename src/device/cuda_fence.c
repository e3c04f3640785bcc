/* GPU memory between unmapped addresses. Only the driver API can make it; its functions come
 * through the runtime, since a program linked to libcuda would not start without a driver. */
#include <cuda.h>

#include "base/error.h"
#include "device/device.h"
#include "device/gpu.h"

/* The version of the API in which these functions have the types that cuda.h gives them. */
enum { API_VERSION = 12000 };

static int find(const char *name, void *function)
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

bool cuda_can_fence(int index)
{
    __typeof__(cuDeviceGetAttribute) *get;
    int supported = 0;
    return find("cuDeviceGetAttribute", &get) == 0 &&
           get(&supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, index) ==
               CUDA_SUCCESS &&
           supported;
}

/* The driver's error numbers are the runtime's. */
#define DRIVER(name, ...) \
    (find(#name, &driver.name) || cuda_check((cudaError_t)driver.name(__VA_ARGS__), #name))

void *cuda_fence(struct device *device)
{
    (void)device;
    struct {
        __typeof__(cuMemAddressReserve) *cuMemAddressReserve;
        __typeof__(cuMemCreate) *cuMemCreate;
        __typeof__(cuMemMap) *cuMemMap;
        __typeof__(cuMemSetAccess) *cuMemSetAccess;
    } driver;
    CUmemAccessDesc access = {.location.type = CU_MEM_LOCATION_TYPE_DEVICE,
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (CUDA(cudaGetDevice(&access.location.id)))
        return NULL;

    const CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = access.location};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr all;
    if (DRIVER(cuMemAddressReserve, &all, (size_t)3 * FENCED_SIZE, 0, 0, 0) ||
        DRIVER(cuMemCreate, &memory, FENCED_SIZE, &kind, 0) ||
        DRIVER(cuMemMap, all + FENCED_SIZE, FENCED_SIZE, 0, memory, 0) ||
        DRIVER(cuMemSetAccess, all + FENCED_SIZE, FENCED_SIZE, &access, 1))
        return NULL;
    return (void *)(uintptr_t)(all + FENCED_SIZE); /* NOLINT(performance-no-int-to-ptr) */
}
