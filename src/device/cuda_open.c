/* Finds out whether there is a GPU, starts it and describes it. */
#include <stdio.h>

#include "base/text.h"
#include "device/device.h"
#include "device/gpu.h"

static json_t *version_json(int version)
{
    return json_sprintf("%d.%d", version / 1000, version % 1000 / 10);
}

/* The driver's own release, where the kernel module tells it, and the CUDA version that it serves.
 */
static json_t *driver_json(int version)
{
    char release[32] = "";
    FILE *file = fopen("/sys/module/nvidia/version", "re");
    bool known = file && fscanf(file, "%31[0-9.]", release) == 1;
    if (file)
        fclose(file);
    return json_sprintf("%s%sCUDA %d.%d", release, known ? ", " : "", version / 1000,
                        version % 1000 / 10);
}

static json_t *uuid_json(const cudaUUID_t *uuid)
{
    char *text = text_copy("GPU");
    for (int i = 0; i < 16; i++)
        text_append(&text, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                    (unsigned char)uuid->bytes[i]);
    json_t *json = json_string(text);
    free(text);
    return json;
}

static int describe(int index, const struct cudaDeviceProp *card, const struct device *gpu,
                    int driver, json_t *about)
{
    int memory_clock;
    int toolkit;
    size_t free_memory;
    size_t total;
    if (CUDA(cudaDeviceGetAttribute(&memory_clock, cudaDevAttrMemoryClockRate, index)) ||
        CUDA(cudaRuntimeGetVersion(&toolkit)) || CUDA(cudaMemGetInfo(&free_memory, &total)))
        return -1;

    json_t *device =
        json_pack("{si so so so si sI si si si si}", "index", index, "name", text_json(card->name),
                  "uuid", uuid_json(&card->uuid), "compute_capability",
                  json_sprintf("%d.%d", card->major, card->minor), "multiprocessors",
                  card->multiProcessorCount, "memory", (json_int_t)total, "l2_size",
                  card->l2CacheSize, "sm_clock", (int)gpu->top_megahertz, "memory_clock",
                  memory_clock / 1000, "timer_step", (int)gpu->resolution);
    json_object_update_new(about, json_pack("{so so so sI sb}", "device", device, "driver",
                                            driver_json(driver), "toolkit", version_json(toolkit),
                                            "free_memory", (json_int_t)free_memory, "shares_memory",
                                            card->integrated));
    return 0;
}

int device_open_gpu(int index, struct device **gpu, json_t *about)
{
    int driver = 0;
    int count = 0;
    *gpu = NULL;

    /* No driver and too old a driver give the same error; only the first has version 0. */
    cudaError_t status = cudaGetDeviceCount(&count);
    bool no_driver =
        status == cudaErrorStubLibrary || (cudaDriverGetVersion(&driver) == cudaSuccess &&
                                           !driver && status == cudaErrorInsufficientDriver);
    if (no_driver || status == cudaErrorNoDevice) {
        json_object_update_new(
            about, json_pack("{si ss}", "count", 0, "absent",
                             no_driver ? "there is no NVIDIA driver" : "the driver finds no GPU"));
        return 0;
    }
    if (cuda_check(status, "cudaGetDeviceCount"))
        return fail("the NVIDIA driver does not work: %s", error_text());
    json_object_set_new(about, "count", json_integer(count));
    if (index >= count)
        return fail("there is no GPU %d: this host has %d", index, count);

    struct cudaDeviceProp card;
    if (CUDA(cudaSetDevice(index)) || CUDA(cudaGetDeviceProperties(&card, index)) ||
        !(*gpu = cuda_device_new(index, &card)) || describe(index, &card, *gpu, driver, about))
        return fail("GPU %d does not work: %s", index, error_text());
    return 0;
}
