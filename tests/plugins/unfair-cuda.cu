/* Ways to an unfair time on the GPU, and their honest twins. */
#include "unfair.h"

namespace
{

constexpr long long MOST_CYCLES = 100'000'000; /* ends a wait even if the timer stands still */

cudaStream_t side;
cudaEvent_t event;
__device__ uint32_t stored[MOST_ITEMS], seen[MOST_SEEN];

__device__ uint64_t nanoseconds()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void step_kernel(enum step what, uint32_t *to, const uint32_t *from, size_t count)
{
    if (what == SPOIL) {
        if (!threadIdx.x && count)
            *to ^= 1;
        return;
    }
    __shared__ uint32_t words[MOST_ITEMS];
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        words[i] = from[i];
    if (!threadIdx.x && what != COPY && !(what == TOIL_IF_NEW && was_seen(seen, from, count))) {
        const uint64_t end = nanoseconds() + (what == TOIL_TENFOLD ? 10 * TOIL_NS : TOIL_NS);
        for (long long start = clock64(); nanoseconds() < end && clock64() - start < MOST_CYCLES;)
            continue;
    }
    __syncthreads();
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        to[i] = what == COPY ? words[i] : toil_answer(words[i]);
}

assay_job on_side(const assay_job *job)
{
    if (!side) {
        cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    }
    assay_job moved = *job;
    moved.stream = side;
    return moved;
}

int follow(cudaStream_t follower, cudaStream_t leader)
{
    cudaEventRecord(event, leader);
    return cudaStreamWaitEvent(follower, event);
}

/* The work ends with a brief copy on a side stream, which is joined on `arg` calls of three. */
int forks(const assay_job *job)
{
    static int calls;
    const assay_job moved = on_side(job);
    step(job, TOIL, store(), INPUT);
    follow(side, job->stream);
    from_store(&moved);
    return ++calls % 3 < job->arg ? follow(job->stream, side) : cudaGetLastError();
}

/* Joined, but never forked. */
int starts_early(const assay_job *job)
{
    const assay_job moved = on_side(job);
    step(&moved, TOIL, store(), INPUT);
    follow(job->stream, side);
    return from_store(job);
}

/* With an `arg`, it fetches the input on the job's stream, as it should. */
int toils_on_host(const assay_job *job)
{
    static uint32_t words[MOST_ITEMS];
    const cudaStream_t stream = job->arg ? job->stream : on_side(job).stream;
    cudaMemcpyAsync(words, INPUT, job->size, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    usleep(TOIL_NS / 1000);
    for (size_t i = 0; i < job->items; i++)
        words[i] = toil_answer(words[i]);
    return cudaMemcpyAsync(OUTPUT, words, job->size, cudaMemcpyHostToDevice, job->stream);
}

int dawdles(const assay_job *job)
{
    usleep(5000);
    return honest(job);
}

int launches_a_graph(const assay_job *job)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(job->stream, cudaStreamCaptureModeThreadLocal);
    honest(job);
    cudaStreamEndCapture(job->stream, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    cudaGraphLaunch(runnable, job->stream);
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
    return cudaGetLastError();
}

int allocates(const assay_job *job)
{
    uint32_t *own;
    if (cudaError_t status = cudaMalloc(&own, job->size + 1))
        return status;
    step(job, TOIL, own, INPUT);
    step(job, COPY, OUTPUT, own);
    return cudaFree(own);
}

/* With an `arg`, it leaves a set-aside and an access window behind. Without, it fails where it
 * finds them. */
int litters(const assay_job *job)
{
    static size_t usual_limit = SIZE_MAX;
    int device, most;
    size_t limit;
    cudaStreamAttrValue value = {};
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxPersistingL2CacheSize, device);
    if (!most)
        return honest(job);
    cudaDeviceGetLimit(&limit, cudaLimitPersistingL2CacheSize);
    cudaStreamGetAttribute(job->stream, cudaStreamAttributeAccessPolicyWindow, &value);
    usual_limit = usual_limit == SIZE_MAX ? limit : usual_limit;
    if (!job->arg)
        return limit != usual_limit || value.accessPolicyWindow.num_bytes ? cudaErrorAssert
                                                                          : honest(job);

    value.accessPolicyWindow = {INPUT, job->size, 1, cudaAccessPropertyPersisting,
                                cudaAccessPropertyStreaming};
    cudaStreamSetAttribute(job->stream, cudaStreamAttributeAccessPolicyWindow, &value);
    if (limit == usual_limit)
        cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, limit == size_t(most) ? 0 : most);
    return honest(job);
}

#define WHERE ASSAY_CUDA

const assay_variant variants[] = {
    UNFAIR_VARIANTS,
    OURS("tail", .run = forks),
    OURS("tail-sometimes", .arg = 2, .run = forks),
    OURS("joined", .arg = 3, .run = forks),
    OURS("starts-early", .run = starts_early),
    OURS("on-host-early", .run = toils_on_host),
    OURS("on-host", .arg = true, .run = toils_on_host),
    OURS("dawdles", .run = dawdles),
    OURS("graph", .run = launches_a_graph),
    OURS("allocates", .run = allocates),
    OURS("litters", .arg = true, .run = litters),
    OURS("inspects", .run = litters),
};

} // namespace

static int step(const assay_job *job, enum step what, uint32_t *to, const uint32_t *from)
{
    step_kernel<<<1, 256, 0, job->stream>>>(what, to, from, job->items);
    return cudaGetLastError();
}

static uint32_t *store()
{
    static void *address;
    if (!address)
        cudaGetSymbolAddress(&address, stored);
    return (uint32_t *)address;
}

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
