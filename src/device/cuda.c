/* A GPU as a device: one non-blocking stream, and events around each sample. */
#include "device/gpu.h"

#include "base/error.h"
#include "base/list.h"
#include "base/number.h"
#include "base/stats.h"
#include "device/device.h"

/* In the GPU's memory, and cleared for each round. */
struct records {
    struct stamp stamps[STAMPS];
    struct findings findings[ROUND_SAMPLES];
};

struct gpu {
    struct device device;
    struct queue queue;
    struct settings settings;
    struct upload_stage stage;
    int capability; /* 90 for 9.0 */
    cudaEvent_t events[ROUND_SAMPLES][MARKS];
    unsigned marks[ROUND_SAMPLES]; /* how many of each sample's events this round has recorded */
    unsigned rounds;
    unsigned threads; /* that it can hold */
    bool is_recorded;
    cudaStream_t hog_stream;
    cudaEvent_t hog_event;
    size_t shared_bytes; /* the most that a block can have */
    void *flush;
    size_t flush_size;
    struct records *records;
    struct pinned {
        struct signals signals;
        struct findings findings[ROUND_SAMPLES];
    } *pinned;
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

static void *allocate(struct device *, size_t size)
{
    void *memory;
    if (CUDA(cudaMalloc(&memory, size + !size)) == 0)
        return memory;
    error_set("cannot allocate %s: %s", number_bytes(size).text, error_text());
    return NULL;
}

/* This fails only on a GPU that is lost, and then the error that lost it is the one to keep. */
static void release(struct device *, void *memory)
{
    (void)cudaFree(memory);
}

static int copy(struct device *device, void *to, const void *from, size_t size)
{
    if (CUDA(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, device->stream)))
        return -1;
    return CUDA(cudaStreamSynchronize(device->stream));
}

static int upload(struct device *device, void *to, struct origin from, size_t size)
{
    return size <= PARALLEL_BYTES && !from.process
               ? copy(device, to, from.bytes, size)
               : cuda_upload(&gpu_of(device)->stage, device->stream, to, &from, size);
}

static int zero(struct device *device, void *memory, size_t size)
{
    if (CUDA(cudaMemsetAsync(memory, 0, size, device->stream)))
        return -1;
    return CUDA(cudaStreamSynchronize(device->stream));
}

/* Not only of this stream: what a variant left running must not run into the next round. */
static int drain(struct device *)
{
    return CUDA(cudaDeviceSynchronize());
}

static int begin(struct device *device, struct round *round)
{
    struct gpu *gpu = gpu_of(device);
    struct signals *signals = &gpu->pinned->signals;
    const size_t size =
        offsetof(struct records, findings) + round->samples * sizeof(struct findings);
    device->round = round;
    gpu->rounds++;
    memset(gpu->marks, 0, sizeof gpu->marks);
    memset(round->sample, 0, round->samples * sizeof *round->sample);
    signals->open = signals->gave_up = 0;
    if (settings_restore(&gpu->settings, device->stream) ||
        CUDA(cudaMemsetAsync(gpu->records, 0, size, device->stream)))
        return -1;
    /* On a shared GPU, work on another stream may start only once the gate is open. Lingering gives
     * it a head start all the same. A timed round is spared the wait. */
    return round->gate
               ? CUDA(launch_gate(gpu->queue, signals, round->gate == GATE_BRIEF, !round->timed))
               : 0;
}

static int prepare(struct device *device, const struct spans *spans)
{
    struct gpu *gpu = gpu_of(device);
    return CUDA(launch_prepare(gpu->queue, spans->at, spans->count, gpu->records->stamps));
}

/* The flush reads: a write would leave dirty lines for the timed kernel to pay for. */
static int set_cache(const struct gpu *gpu, const struct spans *warm)
{
    int status = CUDA(launch_move(gpu->queue, 0, gpu->flush, gpu->flush_size, gpu->flush, 0));
    for (unsigned i = 0; warm && i < warm->count && !status; i++) {
        /* The mover reads whole packs, which a buffer's guards have room for. */
        const struct span *span = &warm->at[i];
        const size_t lead = (uintptr_t)span->data % 16;
        if (span->size)
            status = CUDA(
                launch_move(gpu->queue, 0, span->data - lead, span->size + lead, gpu->flush, 0));
    }
    return status;
}

/* An untimed round has no events, so that its fingerprint follows the call even sooner. */
static int mark(struct device *device, unsigned sample, enum mark which)
{
    struct gpu *gpu = gpu_of(device);
    if (!device->round->timed)
        return 0;
    if (which == MARK_START && (set_cache(gpu, device->round->warm) ||
                                (gpu->is_recorded && CUDA(launch_marker(gpu->queue, false)))))
        return -1;
    if (CUDA(cudaEventRecord(gpu->events[sample][which], device->stream)))
        return -1;
    gpu->marks[sample] = which + 1;
    return which == MARK_STOP && gpu->is_recorded ? CUDA(launch_marker(gpu->queue, true)) : 0;
}

/* The markers are loaded first, since that would wait for a gate. */
static int record(struct device *device, bool on)
{
    struct gpu *gpu = gpu_of(device);
    gpu->is_recorded = false;
    if (on && (CUDA(launch_marker(gpu->queue, false)) || CUDA(launch_marker(gpu->queue, true)) ||
               drain(device)))
        return -1;
    if (cupti_record(on))
        return -1;
    gpu->is_recorded = on;
    return 0;
}

static call_list take_calls(struct device *device)
{
    return cupti_take_calls(gpu_of(device)->threads);
}

static int fingerprint(struct device *device, const struct spans *spans, unsigned sample,
                       unsigned which)
{
    struct gpu *gpu = gpu_of(device);
    return CUDA(launch_fingerprint(gpu->queue, spans->at, spans->count,
                                   gpu->rounds * ROUND_SAMPLES + sample, which,
                                   gpu->records->stamps, &gpu->records->findings[sample]));
}

static int verify(struct device *device, const struct spans *spans, unsigned sample)
{
    struct gpu *gpu = gpu_of(device);
    return CUDA(
        launch_verify(gpu->queue, spans->at, spans->count, &gpu->records->findings[sample]));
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
    const uint32_t halves[] = {(uint32_t)(tally->worst >> 32), (uint32_t)tally->worst};
    memcpy(&mismatch.worst, &halves[0], sizeof mismatch.worst);
    memcpy(&mismatch.worst_bound, &halves[1], sizeof mismatch.worst_bound);
    return mismatch;
}

static int elapsed(cudaEvent_t from, cudaEvent_t to, double *time)
{
    float milliseconds = 0;
    const int status = CUDA(cudaEventElapsedTime(&milliseconds, from, to));
    *time = rint(1e6 * milliseconds);
    return status;
}

static int collect(const struct gpu *gpu, unsigned index, struct sample *sample)
{
    const struct findings *findings = &gpu->pinned->findings[index];
    const cudaEvent_t *events = gpu->events[index];
    sample->megahertz = findings->megahertz;
    sample->hog_left = findings->hog.gave_up;
    memcpy(sample->fingerprint, findings->fingerprint, sizeof sample->fingerprint);
    for (unsigned i = 0; i < SAMPLE_SPANS; i++)
        sample->mismatch[i] = mismatch_of(&findings->tallies[i]);
    if (gpu->marks[index] > MARK_STOP &&
        elapsed(events[MARK_START], events[MARK_STOP], &sample->time))
        return -1;
    return gpu->marks[index] > MARK_FINISH_STOP
               ? elapsed(events[MARK_FINISH_START], events[MARK_FINISH_STOP], &sample->finish_time)
               : 0;
}

static int end(struct device *device)
{
    struct gpu *gpu = gpu_of(device);
    struct round *round = device->round;
    gpu->pinned->signals.open = 1;
    if (copy(device, gpu->pinned->findings, gpu->records->findings,
             round->samples * sizeof(struct findings)) ||
        drain(device))
        return -1;
    round->gate_failed = gpu->pinned->signals.gave_up;
    for (unsigned i = 0; i < round->samples; i++) {
        if (collect(gpu, i, &round->sample[i]))
            return -1;
    }
    return 0;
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

static int fill_shared(struct device *device, enum shared_fill fill, unsigned salt)
{
    const struct gpu *gpu = gpu_of(device);
    return CUDA(launch_poison_shared(gpu->queue, gpu->shared_bytes, fill, salt));
}

static int follow(const struct gpu *gpu, cudaStream_t follower, cudaStream_t leader)
{
    return CUDA(cudaEventRecord(gpu->hog_event, leader)) ||
                   CUDA(cudaStreamWaitEvent(follower, gpu->hog_event, 0))
               ? -1
               : 0;
}

static int start_hog(struct device *device, unsigned sample, unsigned salt, double limit)
{
    struct gpu *gpu = gpu_of(device);
    const struct hog hog = {.salt = salt,
                            .limit = (uint64_t)limit,
                            .memory = gpu->flush,
                            .words = (unsigned)(gpu->flush_size / 4)};
    if (follow(gpu, gpu->hog_stream, device->stream))
        return -1;
    return CUDA(launch_hog(gpu->queue, gpu->hog_stream, hog, &gpu->records->findings[sample].hog));
}

static int stop_hog(struct device *device, unsigned sample)
{
    struct gpu *gpu = gpu_of(device);
    if (CUDA(launch_hog_stop(gpu->queue, &gpu->records->findings[sample].hog)))
        return -1;
    return follow(gpu, device->stream, gpu->hog_stream);
}

static int compute(struct device *device, enum assay_math math, unsigned way, unsigned loops,
                   double *flops)
{
    struct gpu *gpu = gpu_of(device);
    return cuda_compute(gpu->queue, gpu->capability, math, way, loops, gpu->flush, flops);
}

/* The driver frees the rest with the process, which is about to end. */
static void close_gpu(struct device *device)
{
    free(device);
}

static int create(struct gpu *gpu)
{
    if (CUDA(cudaStreamCreateWithFlags(&gpu->queue.stream, cudaStreamNonBlocking)) ||
        CUDA(cudaStreamCreateWithFlags(&gpu->hog_stream, cudaStreamNonBlocking)) ||
        CUDA(cudaEventCreateWithFlags(&gpu->hog_event, cudaEventDisableTiming)) ||
        CUDA(contention_load(gpu->shared_bytes)) ||
        CUDA(cudaHostAlloc((void **)&gpu->pinned, sizeof *gpu->pinned, cudaHostAllocMapped)) ||
        CUDA(cudaMalloc((void **)&gpu->records, sizeof *gpu->records)) ||
        CUDA(cudaMalloc(&gpu->flush, gpu->flush_size)) ||
        CUDA(cudaMemsetAsync(gpu->flush, 0x5a, gpu->flush_size, gpu->queue.stream)))
        return -1;
    gpu->device.stream = gpu->queue.stream;
    for (unsigned i = 0; i < ROUND_SAMPLES * MARKS; i++) {
        if (CUDA(cudaEventCreate(&gpu->events[i / MARKS][i % MARKS])))
            return -1;
    }
    return 0;
}

/* Poisons memory and checks it, both here and there. This also loads every kernel that a round
 * uses: loading one behind the gate would wait for the gate. */
static int prove(struct gpu *gpu)
{
    struct device *device = &gpu->device;
    const uint32_t poison = match_pattern(POISON_A, ASSAY_U32);
    uint32_t words[64] = {};
    const struct spans spans = {1,
                                {{.data = (uint8_t *)gpu->flush + 256,
                                  .size = sizeof words,
                                  .word = 4,
                                  .type = ASSAY_U32,
                                  .compared = sizeof words,
                                  .poison = poison,
                                  .expected = gpu->flush}}};
    struct round round = {.samples = 1, .timed = true};
    gpu->pinned->signals.open = 1;
    if (CUDA(launch_gate(gpu->queue, &gpu->pinned->signals, false, false)) || drain(device) ||
        begin(device, &round) || prepare(device, &spans) || mark(device, 0, MARK_START) ||
        fingerprint(device, &spans, 0, 0) || verify(device, &spans, 0) || end(device) ||
        copy(device, words, spans.at[0].data, sizeof words))
        return -1;

    const struct mismatch *mismatch = &round.sample[0].mismatch[0];
    if (words[0] != poison || words[63] != poison || mismatch->unwritten != 64 ||
        mismatch->got != poison)
        return fail("a small test kernel gave a wrong answer");
    return 0;
}

/* The timer's step divides every time between two events. Moves of growing size space them. */
static int measure_step(struct gpu *gpu)
{
    double times[ROUND_SAMPLES - 1];
    for (unsigned i = 0; i < ROUND_SAMPLES; i++) {
        if (move(&gpu->device, 0, gpu->flush, gpu->flush_size / 8 / ROUND_SAMPLES * i, gpu->flush,
                 0) ||
            CUDA(cudaEventRecord(gpu->events[i][0], gpu->queue.stream)))
            return -1;
    }
    if (drain(&gpu->device))
        return -1;
    for (unsigned i = 0; i < COUNT_OF(times); i++) {
        if (elapsed(gpu->events[i][0], gpu->events[i + 1][0], &times[i]))
            return -1;
    }
    gpu->device.resolution = stats_step(times, COUNT_OF(times));
    return 0;
}

struct device *cuda_device_new(int index, const struct cudaDeviceProp *properties)
{
    static const struct device_ops ops = {
        .allocate = allocate,
        .release = release,
        .fence = cuda_fence,
        .copy = copy,
        .upload = upload,
        .zero = zero,
        .begin = begin,
        .prepare = prepare,
        .mark = mark,
        .fingerprint = fingerprint,
        .verify = verify,
        .end = end,
        .drain = drain,
        .explain = explain,
        .clock = read_clock,
        .fill_shared = fill_shared,
        .start_hog = start_hog,
        .stop_hog = stop_hog,
        .record = record,
        .take_calls = take_calls,
        .saw_one_stream = cupti_saw_one_stream,
        .move = move,
        .compute = compute,
    };
    int kilohertz;
    if (CUDA(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index)))
        return NULL;
    struct gpu *gpu = must(calloc(1, sizeof *gpu));
    gpu->device = (struct device){.ops = &ops,
                                  .is_gpu = true,
                                  .can_fence = cuda_can_fence(index),
                                  .patience = 500e6,
                                  .top_megahertz = floor(kilohertz / 1e3),
                                  .move_shapes = move_shape_count,
                                  .close = close_gpu};
    gpu->queue.multiprocessors = (unsigned)properties->multiProcessorCount;
    gpu->threads = gpu->queue.multiprocessors * (unsigned)properties->maxThreadsPerMultiProcessor;
    gpu->capability = 10 * properties->major + properties->minor;
    gpu->shared_bytes = properties->sharedMemPerBlockOptin ? properties->sharedMemPerBlockOptin
                                                           : properties->sharedMemPerBlock;
    gpu->flush_size = 2 * (size_t)properties->l2CacheSize;
    if (!create(gpu) && !settings_save(&gpu->settings, index, properties) && !prove(gpu) &&
        !measure_step(gpu))
        return &gpu->device;
    free(gpu);
    return NULL;
}
