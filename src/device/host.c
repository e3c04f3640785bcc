/* The host as a device: everything is done at once, on all cores where a buffer is large. */
#include <errno.h>
#include <fenv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "base/error.h"
#include "base/list.h"
#include "base/machine.h"
#include "base/number.h"
#include "device/device.h"

enum { CHUNK = 4096, HUGE_PAGE = 2 << 20, WATCHED_NS = 200000, FINGERPRINT_WORDS = 256 };

struct host {
    struct device device;
    int cores;
    unsigned rounds;
    uint64_t started;
    bool watches;        /* the call before was long enough to lose its core */
    double waited, busy; /* ns of this process's threads, up to the call's start */
};

void *host_allocate(struct device *, size_t size)
{
    void *memory;
    int status = posix_memalign(&memory, size >= HUGE_PAGE ? HUGE_PAGE : 256, size + !size);
    if (status) {
        error_set("cannot allocate %s: %s", number_bytes(size).text, strerror(status));
        return NULL;
    }
    /* Only advice: huge pages fault in far faster. */
    if (size >= HUGE_PAGE)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void release(struct device *, void *memory)
{
    free(memory);
}

static void *fence(struct device *)
{
    uint8_t *all =
        mmap(NULL, (size_t)3 * FENCED_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all != MAP_FAILED && mprotect(all + FENCED_SIZE, FENCED_SIZE, PROT_READ | PROT_WRITE) == 0)
        return all + FENCED_SIZE;
    error_set("cannot map memory between unmapped pages: %s", strerror(errno));
    return NULL;
}

/* Calls `each` on pieces of [0, size). Entering a parallel region costs a system call even where
 * it is not taken, so small buffers keep clear of it. */
static void in_pieces(size_t size, void (*each)(void *context, size_t begin, size_t end),
                      void *context)
{
    enum { PIECE = PARALLEL_BYTES / 4 };
    if (size < PARALLEL_BYTES) {
        each(context, 0, size);
        return;
    }
#pragma omp parallel for schedule(static)
    for (size_t begin = 0; begin < size; begin += PIECE)
        each(context, begin, MIN(begin + PIECE, size));
}

struct transfer {
    uint8_t *to;
    const uint8_t *from;
};

static void copy_piece(void *context, size_t begin, size_t end)
{
    const struct transfer *transfer = context;
    memcpy(transfer->to + begin, transfer->from + begin, end - begin);
}

static int copy(struct device *, void *to, const void *from, size_t size)
{
    if (to != from)
        in_pieces(size, copy_piece, &(struct transfer){to, from});
    return 0;
}

struct reading {
    uint8_t *to;
    struct origin from;
    _Atomic bool failed;
};

static void read_piece(void *context, size_t begin, size_t end)
{
    struct reading *reading = context;
    const struct iovec to = {reading->to + begin, end - begin};
    const struct iovec from = {(void *)(reading->from.bytes + begin), end - begin};
    if (process_vm_readv(reading->from.process, &to, 1, &from, 1, 0) != (ssize_t)(end - begin))
        reading->failed = true;
}

int host_upload(struct device *device, void *to, struct origin from, size_t size)
{
    if (!from.process)
        return copy(device, to, from.bytes, size);
    struct reading reading = {.to = to, .from = from};
    in_pieces(size, read_piece, &reading);
    return reading.failed ? fail("cannot read the memory of process %d", from.process) : 0;
}

static void zero_piece(void *context, size_t begin, size_t end)
{
    memset((uint8_t *)context + begin, 0, end - begin);
}

int host_zero(struct device *, void *memory, size_t size)
{
    in_pieces(size, zero_piece, memory);
    return 0;
}

/* Poison for any address. */
struct stencil {
    uint32_t words[CHUNK / 4 + 1];
};

static const uint8_t *stencil_for(const struct stencil *stencil, const uint8_t *at)
{
    return (const uint8_t *)stencil->words + (uintptr_t)at % 4;
}

static void stencil_fill(struct stencil *stencil, uint32_t poison)
{
    for (size_t i = 0; i <= CHUNK / 4; i++)
        stencil->words[i] = poison;
}

static void poison_piece(void *context, size_t begin, size_t end)
{
    const struct transfer *transfer = context;
    for (; begin < end; begin += CHUNK)
        memcpy(transfer->to + begin, transfer->from, MIN(CHUNK, end - begin));
}

static void poison(const struct stencil *stencil, uint8_t *at, size_t size)
{
    in_pieces(size, poison_piece, &(struct transfer){at, stencil_for(stencil, at)});
}

static int prepare(struct device *device, const struct spans *spans)
{
    LIST_EACH(span, spans) {
        struct stencil stencil;
        stencil_fill(&stencil, span->poison_before);
        poison(&stencil, span->data - span->before, span->before);
        if (span->poison != span->poison_before)
            stencil_fill(&stencil, span->poison);
        poison(&stencil, span->data + span->size, span->after);
        if (span->source)
            copy(device, span->data, span->source, span->size);
        else
            poison(&stencil, span->data, span->size);
    }
    return 0;
}

static uint64_t count_changed(const struct stencil *stencil, const uint8_t *guard, size_t size)
{
    const uint8_t *expected = stencil_for(stencil, guard);
    uint64_t changed = 0;
    for (size_t at = 0; at < size; at += CHUNK) {
        size_t length = MIN(CHUNK, size - at);
        if (memcmp(guard + at, expected, length) == 0)
            continue;
        for (size_t i = 0; i < length; i++)
            changed += guard[at + i] != expected[i];
    }
    return changed;
}

struct comparison {
    const struct span *span;
    struct mismatch *mismatch;
};

static void compare_piece(void *context, size_t begin, size_t end)
{
    const struct comparison *comparison = context;
    const struct span *span = comparison->span;
    if (memcmp(span->data + begin, span->expected + begin, end - begin) == 0)
        return;
    struct mismatch piece = {};

    /* A variant may have left this thread in a mode that takes small numbers for zero. That stays
     * for the worker to find. */
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    match_words(span, span->expected, begin, end, &piece);
    fesetenv(&mode);
#pragma omp critical
    match_merge(comparison->mismatch, &piece);
}

static int verify(struct device *device, const struct spans *spans, unsigned sample)
{
    LIST_EACH(span, spans) {
        struct mismatch *mismatch = &device->round->sample[sample].mismatch[span->index];
        struct stencil stencil;
        stencil_fill(&stencil, span->poison_before);
        mismatch->before = count_changed(&stencil, span->data - span->before, span->before);
        if (span->poison != span->poison_before)
            stencil_fill(&stencil, span->poison);
        mismatch->after = count_changed(&stencil, span->data + span->size, span->after);
        if (span->expected)
            in_pieces(span->compared, compare_piece, &(struct comparison){span, mismatch});
        if (span->wiped)
            host_zero(device, span->data, span->size);
    }
    return 0;
}

/* Threads also wait for each other, where there are more of them than cores. So the wait is held to
 * the time for which the cores ran something else. */
static void end_watch(struct host *host, struct sample *sample)
{
    if (host->watches) {
        const double cores = host->device.round->threaded ? host->cores : 1;
        const double others = cores * sample->time - (machine_busy_time() - host->busy);
        const double wait = machine_wait(host->device.round->threaded) - host->waited;
        sample->wait = fmax(0, fmin(wait, others));
    }
    host->watches = sample->time > WATCHED_NS;
}

static int fingerprint(struct device *device, const struct spans *spans, unsigned sample,
                       unsigned which)
{
    const unsigned salt = ((struct host *)device)->rounds * ROUND_SAMPLES + sample;
    uint64_t sum = 0;
    for (size_t k = 0; k < FINGERPRINT_WORDS; k++) {
        LIST_EACH(span, spans)
            sum += match_fingerprint(span, k, FINGERPRINT_WORDS, salt);
    }
    device->round->sample[sample].fingerprint[which] = sum;
    /* Not before: reading the waits is slow, and would give a thread that is left time to end. */
    if (!which && device->round->timed)
        end_watch((struct host *)device, &device->round->sample[sample]);
    return 0;
}

static int begin(struct device *device, struct round *round)
{
    ((struct host *)device)->rounds++;
    device->round = round;
    round->gate_failed = false;
    memset(round->sample, 0, round->samples * sizeof *round->sample);
    return 0;
}

static int mark(struct device *device, unsigned index, enum mark which)
{
    const uint64_t now = number_now();
    struct host *host = (struct host *)device;
    struct sample *sample = &device->round->sample[index];
    if (which == MARK_STOP) {
        sample->time = (double)(now - host->started);
    } else if (which == MARK_FINISH_STOP) {
        sample->finish_time = (double)(now - host->started);
    } else {
        if (which == MARK_START && host->watches && device->round->timed) {
            /* Asking for the process's time can hand the core to another job, so it comes first. */
            host->busy = machine_busy_time();
            host->waited = machine_wait(device->round->threaded);
        }
        host->started = number_now();
    }
    return 0;
}

static int nothing_is_queued(struct device *)
{
    return 0;
}

static int explain(const char *hook, int status)
{
    return fail("its %s hook returned %d", hook, status);
}

static void close_host(struct device *device)
{
    free(device);
}

struct device *device_open_host(void)
{
    static const struct device_ops ops = {
        .allocate = host_allocate,
        .release = release,
        .fence = fence,
        .copy = copy,
        .upload = host_upload,
        .zero = host_zero,
        .begin = begin,
        .prepare = prepare,
        .mark = mark,
        .fingerprint = fingerprint,
        .verify = verify,
        .end = nothing_is_queued,
        .drain = nothing_is_queued,
        .explain = explain,
    };
    struct host *host = must(calloc(1, sizeof *host));
    host->device = (struct device){
        .ops = &ops, .can_fence = true, .resolution = 20, .patience = 100e6, .close = close_host};
    host->cores = machine_cores();
    return &host->device;
}
