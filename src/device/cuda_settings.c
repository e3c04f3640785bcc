/* The state of a GPU that outlives a call, and that would favour or slow the calls after it. */
#include "device/gpu.h"

int settings_save(struct settings *settings, int index, const struct cudaDeviceProp *properties)
{
    *settings =
        (struct settings){.index = index, .can_pin = properties->persistingL2CacheMaxSize > 0};
    if (settings->can_pin &&
        CUDA(cudaDeviceGetLimit(&settings->set_aside, cudaLimitPersistingL2CacheSize)))
        return -1;
    return CUDA(cudaStreamCreateWithFlags(&settings->untouched, cudaStreamNonBlocking)) ||
                   CUDA(
                       cudaDeviceGetLimit(&settings->fetch_size, cudaLimitMaxL2FetchGranularity)) ||
                   CUDA(cudaDeviceGetCacheConfig(&settings->cache))
               ? -1
               : 0;
}

/* Setting a limit is slow, so this looks first. */
static int restore_limit(enum cudaLimit limit, size_t saved)
{
    size_t now;
    if (CUDA(cudaDeviceGetLimit(&now, limit)))
        return -1;
    return now == saved ? 0 : CUDA(cudaDeviceSetLimit(limit, saved));
}

int settings_restore(const struct settings *settings, cudaStream_t stream)
{
    if (CUDA(cudaSetDevice(settings->index)) ||
        CUDA(cudaStreamCopyAttributes(stream, settings->untouched)) ||
        CUDA(cudaDeviceSetCacheConfig(settings->cache)) ||
        restore_limit(cudaLimitMaxL2FetchGranularity, settings->fetch_size))
        return -1;
    /* No flush evicts lines that were pinned by an access window or by evict_last loads. */
    if (settings->can_pin && (CUDA(cudaCtxResetPersistingL2Cache()) ||
                              restore_limit(cudaLimitPersistingL2CacheSize, settings->set_aside)))
        return -1;
    return 0;
}
