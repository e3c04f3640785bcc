/* GPU memory between unmapped addresses, which only the driver API can make. */
#include "device/cuda_driver.h"
#include "device/device.h"

bool cuda_can_fence(int index)
{
    typeof(cuDeviceGetAttribute) *get;
    int supported = 0;
    return driver_find("cuDeviceGetAttribute", &get) == 0 &&
           get(&supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, index) ==
               CUDA_SUCCESS &&
           supported;
}

void *cuda_fence(struct device *)
{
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
