/* Planted faults on the GPU. `hangs`, `bad-address` and `reads-past` could freeze a desktop, so
 * only `make check-faults` runs them. */
#include "planted.h"

namespace
{

constexpr uint64_t HANG_NS = 5'000'000'000;
constexpr long long HANG_CYCLES = 9'000'000'000; /* ends it even if the timer stands still */
constexpr uint64_t LATE_NS = 1000;               /* for each item from FAULTY_FROM on */
constexpr int LAUNCHES = 3000;                   /* more than the driver queues */
constexpr unsigned TOO_MANY_THREADS = 2048;

cudaStream_t other_stream;
__device__ uint32_t kept[MOST_ITEMS];

__device__ uint64_t nanoseconds()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void planted_kernel(struct call call)
{
    const uint64_t start = nanoseconds();
    const long long cycles = clock64();
    const uint64_t delay = call.fault == HANGS         ? HANG_NS
                           : call.fault == LATE_STREAM ? LATE_NS * (call.count - FAULTY_FROM)
                                                       : 0;
    while (nanoseconds() - start < delay && clock64() - cycles < HANG_CYCLES)
        continue;
    if (call.fault == IDLE_RACE) {
        volatile __shared__ uint32_t slots[2];
        slots[0] = slots[1] + threadIdx.x;
        slots[1] = threadIdx.x;
    }
    if (threadIdx.x < call.count)
        planted_item(call, kept, threadIdx.x);
}

int setup()
{
    return other_stream ? cudaSuccess
                        : cudaStreamCreateWithFlags(&other_stream, cudaStreamNonBlocking);
}

int run(const assay_job *job)
{
    const struct call call = planted_call(job);
    const bool fails = call.fault == FAILS || call.fault == FAILS_QUIETLY;
    const unsigned threads = fails ? TOO_MANY_THREADS : unsigned(MOST_ITEMS);
    cudaStream_t stream = call.fault == OTHER_STREAM || call.fault == LATE_STREAM ? other_stream
                          : call.fault == DEFAULT_STREAM                          ? nullptr
                                                                                  : job->stream;
    for (int i = 0; i < (call.fault == MANY_LAUNCHES ? LAUNCHES : 1); i++)
        planted_kernel<<<1, threads, 0, stream>>>(call);

    cudaError_t status = cudaGetLastError();
    if (!status && (call.fault == SYNCHRONISES || call.fault == OTHER_STREAM))
        status = cudaStreamSynchronize(stream);
    return call.fault == FAILS_QUIETLY ? cudaSuccess : status;
}

#define VARIANT(title, fault) \
    {.suite = "planted",      \
     .name = title,           \
     .where = ASSAY_CUDA,     \
     .arg = fault,            \
     .setup = setup,          \
     .run = run}

const assay_variant variants[] = {
    PLANTED_VARIANTS,
    VARIANT("fails-quietly", FAILS_QUIETLY),
    VARIANT("other-stream", OTHER_STREAM),
    VARIANT("default-stream", DEFAULT_STREAM),
    VARIANT("late-stream", LATE_STREAM),
    VARIANT("reads-next-byte", READS_NEXT_BYTE),
    VARIANT("idle-race", IDLE_RACE),
    VARIANT("synchronises", SYNCHRONISES),
    VARIANT("many-launches", MANY_LAUNCHES),
    VARIANT("right", NONE),
};

} // namespace

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
