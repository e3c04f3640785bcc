/* Kernels that bring a variant's latent bugs out: one that poisons shared memory, and a hog that
 * runs beside the variant and holds up some of its warps, blocks and stores but not others. */
#include <iterator>

#include "device/gpu.h"
#include "kernels/common/launch.cuh"

namespace assay_harness
{
namespace
{

/* Four warps for each of a multiprocessor's four schedulers. */
constexpr unsigned HOG_THREADS = 512;

/* This bounds a hog's registers. It is 4 only where a multiprocessor is known to hold 2,048
 * threads. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define HOGS_THAT_FIT 4
#else
#define HOGS_THAT_FIT 2
#endif

/* A hog picks other victims after this many cycles. */
constexpr unsigned TURN_BITS = 14;

constexpr uint64_t ARRIVAL_NS = 100'000;

/* Bounds each spin, even if the timer were to stand still. */
constexpr unsigned MOST_SPINS = 1U << 20;

__device__ unsigned mixed(unsigned a, unsigned b)
{
    return unsigned(assay_random(a, 0, b));
}

__device__ void doze()
{
#if __CUDA_ARCH__ >= 700
    __nanosleep(200);
#endif
}

/* A scheduler keeps issuing from a warp that is ready, so its other warps stand still. */
__device__ void fill_the_scheduler(float (&sums)[8])
{
#pragma unroll
    for (int i = 0; i < 256; i++)
        sums[i % 8] = sums[i % 8] * 0.999f + 1;
}

/* Every lane in one bank: each store holds the pipe of all loads and stores for 32 cycles. */
__device__ void fill_the_banks(volatile uint32_t *table)
{
#pragma unroll
    for (unsigned i = 0; i < 8; i++)
        table[lane_index() * WARP + i] = i;
}

enum Strain {
    SCHEDULER, /* one of the four at a time, which skews the warps of a block */
    BANKS,     /* shared memory's, which delays every load and store of the multiprocessor */
    MEMORY,    /* random words of the GPU's, so that stores land out of order */
    HOT_SPOTS, /* atomics on a few words, which delays some blocks far more than others */
};

struct Turn {
    Strain strain;
    unsigned eighths; /* of the multiprocessors, on which the hog works */
};

/* A missing fence shows the most seldom, so it gets the most turns. Every other turn leaves
 * room for shared memory, as contention_load says. */
constexpr Turn turns[] = {{SCHEDULER, 8}, {MEMORY, 8},    {BANKS, 4}, {MEMORY, 8},
                          {SCHEDULER, 8}, {HOT_SPOTS, 4}, {BANKS, 8}, {MEMORY, 4}};

template <Strain Kind>
__global__ __launch_bounds__(HOG_THREADS, HOGS_THAT_FIT) void hog_kernel(hog hog, unsigned eighths,
                                                                         hog_state *state)
{
    __shared__ uint32_t table[WARP * WARP];
    __shared__ volatile bool stops;
    const uint64_t start = nanoseconds();
    if (!threadIdx.x) {
        stops = false;
        atomicAdd(&state->arrived, 1);
    }
    __syncthreads();

    unsigned scheduler;
    asm volatile("mov.u32 %0, %%warpid;" : "=r"(scheduler));
    scheduler %= 4;
    const unsigned own = mixed(hog.salt, blockIdx.x);
    const bool works = own % 8 < eighths;
    unsigned random = mixed(own, threadIdx.x);
    float sums[8] = {};
    const long long first = clock64();
    for (unsigned spins = 0; !stops && spins < MOST_SPINS; spins++) {
        const unsigned turn = unsigned((clock64() - first) >> TURN_BITS);
        random = random * 747796405U + 2891336453U;
        if (threadIdx.x < WARP) {
            const bool is_late = nanoseconds() - start > hog.limit;
            if (is_late && !state->stop)
                state->gave_up = 1;
            if (is_late || state->stop)
                stops = true;
        } else if (!works) {
            doze();
        } else if (Kind == SCHEDULER) {
            scheduler == (turn + own / 8) % 4 ? fill_the_scheduler(sums) : doze();
        } else if (Kind == BANKS) {
            fill_the_banks(table);
        } else if (Kind == MEMORY) {
            volatile uint32_t *word = hog.memory + __umulhi(random, hog.words);
            *word = *word + 1;
        } else {
            atomicAdd(hog.memory + __umulhi(mixed(own, random >> 30), hog.words), random);
        }
    }
    float all = 0;
    for (float sum : sums)
        all += sum;
    if (all < 0) /* never; it keeps the sums alive */
        state->gave_up = 1;
}

constexpr void (*hog_kernels[])(hog, unsigned, hog_state *) = {
    hog_kernel<SCHEDULER>, hog_kernel<BANKS>, hog_kernel<MEMORY>, hog_kernel<HOT_SPOTS>};

__global__ void await_hog_kernel(const hog_state *state, unsigned blocks)
{
    const uint64_t start = nanoseconds();
    for (unsigned spins = 0;
         spins < MOST_SPINS && *(volatile const unsigned *)&state->arrived < blocks &&
         nanoseconds() - start < ARRIVAL_NS;
         spins++)
        continue;
}

__global__ void stop_hog_kernel(hog_state *state)
{
    state->stop = 1;
}

/* A block takes all of a multiprocessor's shared memory, so each gets one. */
__global__ void poison_shared_kernel(unsigned packs, uint32_t word, uint32_t flipped, unsigned salt)
{
    extern __shared__ uint4 all[];
    for (unsigned i = threadIdx.x; i < packs; i += blockDim.x) {
        const unsigned coins = (i + salt) * 2654435761U;
        auto toss = [&](unsigned k) { return word ^ (coins >> (28 + k) & 1 ? flipped : 0); };
        asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(
                         unsigned(__cvta_generic_to_shared(all + i))),
                     "r"(toss(0)), "r"(toss(1)), "r"(toss(2)), "r"(toss(3)));
    }
}

} // namespace
} // namespace assay_harness

using namespace assay_harness;

cudaError_t contention_load(size_t shared_bytes)
{
    cudaFuncAttributes loaded;
    cudaError_t status = cudaFuncSetAttribute(
        poison_shared_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shared_bytes));
    /* A multiprocessor splits its memory between the L1 and shared memory only while it is idle. So
     * these hogs ask for the most, or a variant that needs much could not run beside them. The
     * others need the L1, to have enough requests in flight. */
    for (Strain strain : {SCHEDULER, BANKS}) {
        if (!status)
            status = cudaFuncSetAttribute(hog_kernels[strain],
                                          cudaFuncAttributePreferredSharedMemoryCarveout,
                                          cudaSharedmemCarveoutMaxShared);
    }
    /* Loading a kernel later would wait for the GPU, which a gate holds. */
    for (auto kernel : hog_kernels) {
        if (!status)
            status = cudaFuncGetAttributes(&loaded, kernel);
    }
    if (!status)
        status = cudaFuncGetAttributes(&loaded, await_hog_kernel);
    return status ? status : cudaFuncGetAttributes(&loaded, stop_hog_kernel);
}

cudaError_t launch_poison_shared(queue queue, size_t bytes, enum shared_fill fill, unsigned salt)
{
    /* A NaN in every float type; and a huge number of either sign, for a minimum or a maximum,
     * which pass over a NaN. */
    const uint32_t word = fill == SHARED_NAN ? 0xfffafffa : fill == SHARED_HUGE ? 0x7b7b7b7b : 0;
    return launch(poison_shared_kernel, {queue.multiprocessors, 512, queue.stream, bytes},
                  unsigned(bytes / 16), word, fill == SHARED_HUGE ? 0x80008000U : 0U, salt);
}

cudaError_t launch_hog(queue queue, cudaStream_t beside, hog hog, hog_state *state)
{
    const Turn turn = turns[hog.salt % std::size(turns)];
    cudaError_t status =
        launch(hog_kernels[turn.strain], {queue.multiprocessors, HOG_THREADS, beside}, hog,
               turn.eighths, state);
    return status ? status
                  : launch(await_hog_kernel, {1, 1, queue.stream}, (const hog_state *)state,
                           queue.multiprocessors);
}

cudaError_t launch_hog_stop(queue queue, hog_state *state)
{
    return launch(stop_hog_kernel, {1, 1, queue.stream}, state);
}
