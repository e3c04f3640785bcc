/* What all the launchers share. */
#pragma once

#include <cuda_runtime.h>
#include <stddef.h>
#include <stdint.h>

constexpr unsigned WARP = 32;
constexpr unsigned WHOLE_WARP = 0xffffffff;
constexpr unsigned CACHE_LINE = 128;
constexpr size_t DEFAULT_SHARED_BYTES = 48 << 10; /* what a block has without asking for more */

/* Sixteen bytes, which move in one instruction. */
template <class T> struct alignas(16) Pack {
    static constexpr unsigned count = 16 / sizeof(T);
    T at[count];
};

static inline __host__ __device__ size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

/* How many of `count` items come before the first cache line boundary. */
template <class T> static inline size_t items_before_line(const T *items, size_t count)
{
    size_t head = (0 - (uintptr_t)items) % CACHE_LINE / sizeof(T);
    return head < count ? head : count;
}

static inline cudaError_t device_attribute(int *value, cudaDeviceAttr attribute)
{
    int device;
    cudaError_t status = cudaGetDevice(&device);
    return status ? status : cudaDeviceGetAttribute(value, attribute, device);
}

struct Grid {
    size_t blocks;
    unsigned threads;
    cudaStream_t stream;
    size_t shared = 0;
    bool overlaps = false; /* for overlap.cuh to set */
};

/* Returns the status of this launch alone, never one left by the caller's earlier work. An empty
 * grid is no work. */
template <class... Params, class... Args>
static inline cudaError_t launch(void (*kernel)(Params...), Grid grid, Args... args)
{
    if (grid.blocks > INT32_MAX)
        return cudaErrorInvalidConfiguration;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3((unsigned)grid.blocks);
    config.blockDim = dim3(grid.threads);
    config.dynamicSmemBytes = grid.shared;
    config.stream = grid.stream;
    cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
    overlap.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &overlap;
    config.numAttrs = grid.overlaps;
    return grid.blocks ? cudaLaunchKernelEx(&config, kernel, args...) : cudaSuccess;
}

static inline __device__ size_t thread_index()
{
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static inline __device__ unsigned lane_index()
{
    return threadIdx.x % WARP;
}

/* A bit for each lane before that one. */
static inline __device__ unsigned lanes_below(unsigned lane)
{
    return (1U << lane) - 1;
}

/* This warp's place in its block. The shuffle shows the compiler that all lanes agree, so what
 * follows from it can stay in uniform registers. The whole warp calls this. */
static inline __device__ unsigned warp_index()
{
    return __shfl_sync(WHOLE_WARP, threadIdx.x / WARP, 0);
}

/* Each lane's pack moves up by one word, and takes the last word of the lane before it. Lane 0
 * takes `carried`, which becomes lane 31's. */
template <class Word> static __device__ Pack<Word> shift_pack(Pack<Word> pack, Word &carried)
{
    constexpr unsigned last = Pack<Word>::count - 1;
    const unsigned lane = lane_index();
    Word handed = __shfl_sync(WHOLE_WARP, pack.at[last], (lane + WARP - 1) % WARP);
    Pack<Word> shifted = {{lane ? handed : carried}};
    carried = handed;
    for (unsigned k = 0; k < last; k++)
        shifted.at[k + 1] = pack.at[k];
    return shifted;
}

/* For kernels of one thread an item. */
static inline Grid thread_each(size_t count, cudaStream_t stream)
{
    return {divide_up(count, 256), 256, stream};
}

static inline __device__ uint32_t bits_of(float real)
{
    return __float_as_uint(real);
}

static inline __device__ uint64_t bits_of(double real)
{
    return (uint64_t)__double_as_longlong(real);
}
