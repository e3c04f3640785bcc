/* A GPU as a device: one non-blocking stream, and events around each sample. */
#include "device/gpu.h"

#include "base/error.h"
#include "base/number.h"
#include "device/device.h"

struct gpu {
    struct device device;
    struct queue queue;
    cudaEvent_t started[ROUND_SAMPLES], stopped[ROUND_SAMPLES];
    unsigned timed; /* samples of this round that have both events */
    void *flush;
    size_t flush_size;
    struct tally *tallies; /* on the GPU */
    struct pinned {
        struct signals signals;
        struct tally tallies[ROUND_SAMPLES][SAMPLE_SPANS];
    } * pinned;
};

int cuda_check(cudaError_t status, const char *call)
{
    if (status == cudaSuccess)
        return 0;
    /* Or a peer that asks for the last error would take this one for its own. */
    (void)cudaGetLastError();
    return fail("%s: %s: %s", call, cudaGetErrorName(status), cudaGetErrorString(status));
}

static struct gpu *gpu_of(struct device *device)
{
    return (struct gpu *)device;
}

static void *allocate(struct device *device, size_t size)
{
    (void)device;
    void *memory;
    if (CUDA(cudaMalloc(&memory, size + !size)) == 0)
        return memory;
    error_set("cannot allocate %s: %s", number_bytes(size).text, error_text());
    return NULL;
}

/* This fails only on a GPU that is lost, and then the error that lost it is the one to keep. */
static void release(struct device *device, void *memory)
{
    (void)device;
    (void)cudaFree(memory);
}

static int copy(struct device *device, void *to, const void *from, size_t size)
{
    if (CUDA(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, device->stream)))
        return -1;
    return CUDA(cudaStreamSynchronize(device->stream));
}

static int prepare(struct device *device, const struct span *span, const void *source)
{
    const struct queue queue = gpu_of(device)->queue;
    return CUDA(launch_prepare(queue, span, source));
}

static int verify(struct device *device, const struct span *span, const void *expected,
                  unsigned sample, unsigned index)
{
    const struct queue queue = gpu_of(device)->queue;
    struct tally *tally = &gpu_of(device)->tallies[sample * SAMPLE_SPANS + index];
    return CUDA(launch_verify(queue, span, expected, tally));
}

static int begin(struct device *device, struct round *round)
{
    struct gpu *gpu = gpu_of(device);
    struct signals *signals = &gpu->pinned->signals;
    const size_t size = round->samples * sizeof *gpu->pinned->tallies;
    device->round = round;
    gpu->timed = 0;
    signals->open = signals->gave_up = 0;
    if (CUDA(cudaMemsetAsync(gpu->tallies, 0, size, device->stream)))
        return -1;
    /* On a shared GPU, work on another stream may start only once the gate is open. Lingering gives
     * it a head start all the same. A flushed round is for timing, and is spared the wait. */
    return round->gated ? CUDA(launch_gate(gpu->queue, signals, !round->flushed)) : 0;
}

/* The flush reads: a write would leave dirty lines for the timed kernel to pay for. */
static int start(struct device *device, unsigned sample)
{
    struct gpu *gpu = gpu_of(device);
    if (device->round->flushed &&
        CUDA(launch_move(gpu->queue, 0, gpu->flush, gpu->flush_size, gpu->flush, 0)))
        return -1;
    return CUDA(cudaEventRecord(gpu->started[sample], device->stream));
}

static int stop(struct device *device, unsigned sample)
{
    struct gpu *gpu = gpu_of(device);
    if (CUDA(cudaEventRecord(gpu->stopped[sample], device->stream)))
        return -1;
    gpu->timed = sample + 1;
    return 0;
}

static struct mismatch mismatch_of(const struct tally *tally)
{
    struct mismatch mismatch = {.wrong = tally->wrong,
                                .unwritten = tally->unwritten,
                                .before = tally->before,
                                .after = tally->after};
    for (unsigned k = 0; mismatch.wrong && k < 4; k++) {
        mismatch.first = ~tally->first[k] >> 16;
        mismatch.got |= (~tally->first[k] & 0xffff) << 16 * k;
    }
    return mismatch;
}

static int end(struct device *device)
{
    struct gpu *gpu = gpu_of(device);
    struct round *round = device->round;
    gpu->pinned->signals.open = 1;
    if (copy(device, gpu->pinned->tallies, gpu->tallies,
             round->samples * sizeof *gpu->pinned->tallies))
        return -1;
    round->gate_failed = gpu->pinned->signals.gave_up;

    for (unsigned sample = 0; sample < gpu->timed; sample++) {
        float milliseconds;
        if (CUDA(cudaEventElapsedTime(&milliseconds, gpu->started[sample], gpu->stopped[sample])))
            return -1;
        round->time[sample] = rint(1e6 * milliseconds);
        for (unsigned i = 0; i < SAMPLE_SPANS; i++)
            round->mismatch[sample][i] = mismatch_of(&gpu->pinned->tallies[sample][i]);
    }
    return 0;
}

static int drain(struct device *device)
{
    (void)device;
    return CUDA(cudaDeviceSynchronize());
}

static int explain(const char *hook, int status)
{
    cuda_check((cudaError_t)status, hook);
    return fail("its hook %s", error_text());
}

static int read_clock(struct device *device, double *megahertz)
{
    struct gpu *gpu = gpu_of(device);
    struct signals *signals = &gpu->pinned->signals;
    if (CUDA(launch_clock(gpu->queue, signals)) || CUDA(cudaStreamSynchronize(device->stream)))
        return -1;
    *megahertz = signals->megahertz;
    return 0;
}

static int move(struct device *device, unsigned shape, const void *from, size_t read, void *to,
                size_t written)
{
    const struct queue queue = gpu_of(device)->queue;
    return CUDA(launch_move(queue, shape, from, read, to, written));
}

/* The driver frees the rest with the process, which is about to end. */
static void close_gpu(struct device *device)
{
    free(device);
}

static int create(struct gpu *gpu)
{
    if (CUDA(cudaStreamCreateWithFlags(&gpu->queue.stream, cudaStreamNonBlocking)) ||
        CUDA(cudaHostAlloc((void **)&gpu->pinned, sizeof *gpu->pinned, cudaHostAllocMapped)) ||
        CUDA(cudaMalloc((void **)&gpu->tallies, sizeof gpu->pinned->tallies)) ||
        CUDA(cudaMalloc(&gpu->flush, gpu->flush_size)) ||
        CUDA(cudaMemsetAsync(gpu->flush, 0x5a, gpu->flush_size, gpu->queue.stream)))
        return -1;
    gpu->device.stream = gpu->queue.stream;
    for (unsigned i = 0; i < ROUND_SAMPLES; i++) {
        if (CUDA(cudaEventCreate(&gpu->started[i])) || CUDA(cudaEventCreate(&gpu->stopped[i])))
            return -1;
    }
    return 0;
}

/* Poisons memory and checks it, both here and there. This also loads every kernel that a round
 * uses: loading one behind the gate would wait for the gate. */
static int prove(struct gpu *gpu)
{
    struct device *device = &gpu->device;
    uint32_t words[64] = {0};
    const struct span span = {
        .data = (uint8_t *)gpu->flush + 256, .size = sizeof words, .word = 4, .poison = POISON_A};
    struct round round = {.samples = 1, .flushed = true};
    gpu->pinned->signals.open = 1;
    if (CUDA(launch_gate(gpu->queue, &gpu->pinned->signals, false)) || drain(device) ||
        begin(device, &round) || prepare(device, &span, NULL) || start(device, 0) ||
        stop(device, 0) || verify(device, &span, gpu->flush, 0, 0) || end(device) ||
        copy(device, words, span.data, sizeof words))
        return -1;

    const struct mismatch *mismatch = &round.mismatch[0][0];
    if (words[0] != POISON_A || words[63] != POISON_A || mismatch->unwritten != 64 ||
        mismatch->got != POISON_A)
        return fail("a small test kernel gave a wrong answer");
    return 0;
}

struct device *cuda_device_new(const struct cudaDeviceProp *properties)
{
    static const struct device_ops ops = {
        .allocate = allocate,
        .release = release,
        .fence = cuda_fence,
        .copy = copy,
        .prepare = prepare,
        .verify = verify,
        .begin = begin,
        .start = start,
        .stop = stop,
        .end = end,
        .drain = drain,
        .explain = explain,
        .clock = read_clock,
        .move = move,
    };
    struct gpu *gpu = must(calloc(1, sizeof *gpu));
    gpu->device = (struct device){.ops = &ops,
                                  .resolution = 32,
                                  .patience = 500e6,
                                  .move_shapes = move_shape_count,
                                  .close = close_gpu};
    gpu->queue.multiprocessors = (unsigned)properties->multiProcessorCount;
    gpu->flush_size = 2 * (size_t)properties->l2CacheSize;
    if (create(gpu) == 0 && prove(gpu) == 0)
        return &gpu->device;
    free(gpu);
    return NULL;
}
