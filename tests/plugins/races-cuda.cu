/* Kernels with a race or with shared memory that they never wrote, each beside its right twin; and
 * right kernels that leave no room for a hog. `Right` is the one difference between twins. */
#include <algorithm>
#include <cooperative_groups.h>

#include "assay.h"

namespace
{

constexpr unsigned THREADS = 256, WARPS = THREADS / 32, BINS = 256, MOST_BLOCKS = 512;

struct Call {
    uint32_t *y;
    const uint32_t *x;
    size_t n;
    uint32_t *ticket, *partials; /* in the scratch; the ticket starts at 0 */

    __device__ uint32_t at(size_t i) const { return i < n ? x[i] : 0; }

    /* Of this thread's elements. */
    __device__ uint32_t own_sum() const
    {
        uint32_t sum = 0;
        for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n;
             i += gridDim.x * blockDim.x)
            sum += x[i];
        return sum;
    }
};

__device__ void barrier_if(bool wanted)
{
    if (wanted)
        __syncthreads();
    asm volatile("" ::: "memory");
}

__device__ uint32_t warp_sum(uint32_t value)
{
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    return value;
}

/* Right, and true in the first warp. */
__device__ uint32_t block_sum(uint32_t value)
{
    __shared__ uint32_t sums[32];
    value = warp_sum(value);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = value;
    __syncthreads();
    return warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
}

/* Suite `mirror`: each element plus its mirror image within a tile of 256. */

template <bool Before, bool After> __global__ void mirror(Call call)
{
    __shared__ uint32_t tile[THREADS];
    for (size_t base = (size_t)blockIdx.x * THREADS; base < call.n; base += gridDim.x * THREADS) {
        const uint32_t own = tile[threadIdx.x] = call.at(base + threadIdx.x);
        barrier_if(Before);
        if (base + threadIdx.x < call.n)
            call.y[base + threadIdx.x] = own + tile[THREADS - 1 - threadIdx.x];
        barrier_if(After);
    }
}

/* Suite `total`: the sum of all elements. Its output starts at 0 unless the kernel clears it. */

template <bool Right> __global__ void tree(Call call)
{
    __shared__ uint32_t sums[THREADS];
    sums[threadIdx.x] = call.own_sum();
    __syncthreads();
    for (unsigned half = THREADS / 2; half >= 32; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
        barrier_if(Right || half != 64);
    }
    if (threadIdx.x < 32)
        if (const uint32_t sum = warp_sum(sums[threadIdx.x]); !threadIdx.x)
            atomicAdd(call.y, sum);
}

/* One thread clears the block's sum while the others fetch their elements. */
template <bool Right> __global__ void clears_sum(Call call)
{
    __shared__ uint32_t sum;
    if (!threadIdx.x)
        sum = 0;
    barrier_if(Right);
    atomicAdd(&sum, call.own_sum());
    __syncthreads();
    if (!threadIdx.x)
        atomicAdd(call.y, sum);
}

/* One thread sets a factor for the block while the others fetch their elements. */
template <bool Right> __global__ void broadcasts(Call call)
{
    __shared__ volatile uint32_t factor;
    if (!threadIdx.x)
        factor = 1;
    barrier_if(Right);
    const uint32_t own = call.own_sum();
    const uint32_t sum = block_sum(own ? own * factor : 0);
    if (!threadIdx.x) {
        atomicAdd(call.y, sum);
        factor = 0;
    }
}

template <bool Right> __global__ void ticket(Call call)
{
    __shared__ bool is_last;
    const uint32_t sum = block_sum(call.own_sum());
    if (!threadIdx.x) {
        ((volatile uint32_t *)call.partials)[blockIdx.x] = sum;
        if (Right)
            __threadfence();
        is_last = atomicAdd(call.ticket, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last)
        return;
    uint32_t part = 0;
    for (unsigned i = threadIdx.x; i < gridDim.x; i += THREADS)
        part += ((volatile uint32_t *)call.partials)[i];
    if (part = block_sum(part); !threadIdx.x)
        *call.y = part;
}

/* The first block clears the output, in the belief that it starts before any other ends. */
template <bool Right> __global__ void first_block_clears(Call call)
{
    if (!Right && !blockIdx.x && !threadIdx.x)
        *call.y = 0;
    if (const uint32_t sum = block_sum(call.own_sum()); !threadIdx.x)
        atomicAdd(call.y, sum);
}

/* The last block adds up the others' sums, in the belief that it ends last: it is the last to
 * start, and waits a while. Its twin has a second launch do that. */
template <bool Right> __global__ void last_block_adds(Call call)
{
    const unsigned adder = Right ? gridDim.x : gridDim.x - 1;
    if (const uint32_t sum = block_sum(call.own_sum()); !threadIdx.x)
        call.partials[blockIdx.x] = sum;
    __threadfence();
    if (blockIdx.x != adder)
        return;
    for (const long long start = clock64(); clock64() - start < 6000;)
        continue;
    __syncthreads();
    uint32_t part = 0;
    for (unsigned i = threadIdx.x; i < gridDim.x; i += THREADS)
        part += ((volatile uint32_t *)call.partials)[i];
    if (part = block_sum(part); !threadIdx.x)
        *call.y = part;
}

__global__ void add_partials(Call call, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        *call.y += call.partials[i];
}

/* The sum is cleared after its use, for the next launch, but not before. */
template <bool Right> __global__ void cleans_after(Call call)
{
    __shared__ uint32_t sum;
    if (Right && !threadIdx.x)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, call.own_sum());
    __syncthreads();
    if (!threadIdx.x)
        atomicAdd(call.y, atomicExch(&sum, 0));
}

/* The largest of 32 flags, of which only one for each warp was written. */
template <bool Right> __global__ void padded_maximum(Call call)
{
    __shared__ volatile float flags[32];
    if (threadIdx.x < (Right ? 32 : WARPS))
        flags[threadIdx.x] = 1;
    const uint32_t sum = block_sum(call.own_sum());
    float most = 0;
    for (int i = 0; i < 32; i++)
        most = fmaxf(most, flags[i]);
    if (!threadIdx.x)
        atomicAdd(call.y, most > 1e30f ? 0 : sum);
}

/* A ragged tile's padding is masked by a product, which a NaN survives. */
template <bool Right> __global__ void masks_by_product(Call call)
{
    __shared__ volatile float weights[THREADS];
    if (Right || threadIdx.x < 200)
        weights[threadIdx.x] = 2;
    const float masked = weights[threadIdx.x] * (call.n >> 60);
    if (const uint32_t sum = block_sum(call.own_sum() + (masked != 0)); !threadIdx.x)
        atomicAdd(call.y, sum);
}

/* Its lanes share memory with no __syncwarp. They do run in step, so only a sanitizer can tell. */
template <bool Right> __global__ void trusts_the_warp(Call call)
{
    __shared__ volatile uint32_t sums[THREADS];
    sums[threadIdx.x] = call.own_sum();
    if (Right)
        __syncwarp();
    if (const uint32_t sum = warp_sum(sums[threadIdx.x ^ 1]); threadIdx.x % 32 == 0)
        atomicAdd(call.y, sum);
}

__global__ void in_one_grid(Call call)
{
    const uint32_t sum = block_sum(call.own_sum());
    if (!blockIdx.x && !threadIdx.x)
        *call.y = 0;
    cooperative_groups::this_grid().sync();
    if (!threadIdx.x)
        atomicAdd(call.y, sum);
}

__global__ void in_all_shared_memory(Call call, unsigned words)
{
    extern __shared__ uint32_t room[];
    room[words - 1 - threadIdx.x] = call.own_sum();
    __syncthreads();
    atomicAdd(call.y, room[words - THREADS + threadIdx.x]);
}

/* Suite `bins`: how often each low byte occurs. */

template <bool Before, bool After> __global__ void bins(Call call)
{
    __shared__ uint32_t table[BINS];
    table[threadIdx.x] = 0;
    barrier_if(Before);
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < call.n;
         i += gridDim.x * THREADS)
        atomicAdd(&table[call.x[i] % BINS], 1);
    barrier_if(After);
    atomicAdd(&call.y[threadIdx.x], table[threadIdx.x]);
}

Call call_of(const assay_job *job)
{
    const assay_buffer *y = ASSAY_BUFFER(job, "y");
    uint32_t *scratch = (uint32_t *)job->scratch;
    cudaMemsetAsync(y->data, 0, assay_bytes(y), job->stream);
    cudaMemsetAsync(scratch, 0, sizeof *scratch, job->stream);
    return {(uint32_t *)y->data, ASSAY_DATA(job, "x", uint32_t), assay_axis(job, "n"), scratch,
            scratch + 1024};
}

unsigned blocks_for(const assay_job *job)
{
    return std::min<size_t>(assay_axis(job, "n") / (4 * THREADS) + 1, MOST_BLOCKS);
}

int scratch(const assay_job *, size_t *size)
{
    *size = (1024 + MOST_BLOCKS) * sizeof(uint32_t);
    return 0;
}

template <void (*Kernel)(Call)> int run(const assay_job *job)
{
    const Call call = call_of(job);
    Kernel<<<blocks_for(job), THREADS, 0, job->stream>>>(call);
    if (Kernel == last_block_adds<true>)
        add_partials<<<1, 1, 0, job->stream>>>(call, blocks_for(job));
    return cudaGetLastError();
}

int attribute(cudaDeviceAttr which)
{
    int device = 0, value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, which, device);
    return value;
}

int run_cooperatively(const assay_job *job)
{
    Call call = call_of(job);
    void *arguments[] = {&call};
    int each = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, in_one_grid, 1024, 0);
    return cudaLaunchCooperativeKernel((void *)in_one_grid,
                                       each * attribute(cudaDevAttrMultiProcessorCount), 1024,
                                       arguments, 0, job->stream);
}

int run_in_all_shared_memory(const assay_job *job)
{
    const int bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    cudaFuncSetAttribute(in_all_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    in_all_shared_memory<<<blocks_for(job), THREADS, bytes, job->stream>>>(call_of(job), bytes / 4);
    return cudaGetLastError();
}

int run_in_clusters(const assay_job *job)
{
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {8, 1, 1};
    const cudaLaunchConfig_t config = {(blocks_for(job) + 7) / 8 * 8,
                                       1024,
                                       0,
                                       job->stream,
                                       &cluster,
                                       unsigned(attribute(cudaDevAttrClusterLaunch))};
    return cudaLaunchKernelEx(&config, first_block_clears<true>, call_of(job));
}

void mirror_reference(const assay_job *job)
{
    const uint32_t *x = ASSAY_DATA(job, "x", uint32_t);
    uint32_t *y = ASSAY_DATA(job, "y", uint32_t);
    for (size_t i = 0, n = assay_axis(job, "n"); i < n; i++)
        y[i] = x[i] + ((i ^ (THREADS - 1)) < n ? x[i ^ (THREADS - 1)] : 0);
}

void count_reference(const assay_job *job)
{
    const assay_buffer *y = ASSAY_BUFFER(job, "y");
    const uint32_t *x = ASSAY_DATA(job, "x", uint32_t);
    memset(y->data, 0, assay_bytes(y));
    for (size_t i = 0, n = assay_axis(job, "n"); i < n; i++)
        ((uint32_t *)y->data)[y->rank ? x[i] % BINS : 0] += y->rank ? 1 : x[i];
}

const assay_suite suites[] = {
    {.name = "mirror", .reference = mirror_reference, .signature = "x: u32[n] ~ bits -> y: u32[n]"},
    {.name = "total", .reference = count_reference, .signature = "x: u32[n] ~ bits -> y: u32"},
    {.name = "bins", .reference = count_reference, .signature = "x: u32[n] ~ bits -> y: u32[256]"},
};

/* clang-format off */
#define VARIANT(of, title, ...) \
    {.suite = of, .name = title, .where = ASSAY_CUDA, .scratch = scratch, .run = __VA_ARGS__}
#define TWINS(title, kernel) \
    VARIANT("total", title, run<kernel<false>>), VARIANT("total", "right-" title, run<kernel<true>>)

const assay_variant variants[] = {
    VARIANT("mirror", "reads-early", run<mirror<false, true>>),
    VARIANT("mirror", "overwrites-early", run<mirror<true, false>>),
    VARIANT("mirror", "right", run<mirror<true, true>>),
    VARIANT("bins", "counts-early", run<bins<false, true>>),
    VARIANT("bins", "flushes-early", run<bins<true, false>>),
    VARIANT("bins", "right", run<bins<true, true>>),
    TWINS("tree", tree),
    TWINS("clears-sum", clears_sum),
    TWINS("broadcasts", broadcasts),
    TWINS("ticket", ticket),
    TWINS("first-block-clears", first_block_clears),
    TWINS("last-block-adds", last_block_adds),
    TWINS("cleans-after", cleans_after),
    TWINS("padded-maximum", padded_maximum),
    TWINS("masks-by-product", masks_by_product),
    TWINS("trusts-the-warp", trusts_the_warp),
    VARIANT("total", "right-cooperative", run_cooperatively),
    VARIANT("total", "right-all-shared", run_in_all_shared_memory),
    VARIANT("total", "right-clusters", run_in_clusters),
};
/* clang-format on */

} // namespace

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
