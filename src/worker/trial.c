#include "worker/trial.h"

#include <sys/param.h>

#include "base/machine.h"
#include "worker/trace.h"

/* What assay.h promises of a buffer's start. */
enum { ALIGNMENT = 64 };

static int check_hook(const struct trial *trial, const char *hook, int status)
{
    return status ? trial->side->device->ops->explain(hook, status) : 0;
}

static void release(struct trial *trial, int i)
{
    if (trial->owned[i])
        trial->side->device->ops->release(trial->side->device, trial->owned[i]);
    trial->owned[i] = NULL;
}

/* Gives span i memory of its own. */
static int allocate(struct trial *trial, int i)
{
    struct device *device = trial->side->device;
    struct span *span = &trial->span[i];
    if (!(trial->owned[i] = device->ops->allocate(device, span->before + span->size + span->after)))
        return -1;
    span->data = (uint8_t *)trial->owned[i] + span->before;
    return 0;
}

static int allowed_cores(void)
{
    static int cores;
    if (!cores)
        cores = machine_cores();
    return cores;
}

int trial_open(struct trial *trial, struct stage *stage, const struct assay_variant *variant)
{
    struct side *side = variant->where == ASSAY_CUDA ? &stage->gpu : &stage->host;
    *trial = (struct trial){
        .stage = stage, .side = side, .variant = variant, .job = stage_job(stage, side->work)};
    trial->job.arg = variant->arg;
    trial->job.threads = variant->where == ASSAY_CORES ? allowed_cores() : 1;
    trial->job.stream = side->device->stream;
    if (!variant->scratch)
        return 0;

    size_t size = 0;
    if (check_hook(trial, "scratch", variant->scratch(&trial->job, &size)))
        return -1;
    if (size > param_size.max)
        return fail("it asks for %zu bytes of scratch", size);
    trial->span[SCRATCH] = stage_span(&(struct assay_buffer){.count = size}, NULL);
    if (allocate(trial, SCRATCH))
        return -1;
    trial->job.scratch = trial->span[SCRATCH].data;
    trial->job.scratch_size = size;
    return 0;
}

void trial_close(struct trial *trial)
{
    for (int i = 0; i < SAMPLE_SPANS; i++)
        release(trial, i);
}

/* A buffer too large for the fence stays where it is. */
static int move_to_fence(struct trial *trial, int i, enum placement placement)
{
    struct side *side = trial->side;
    struct span *span = &trial->span[i];
    if (span->size + 2 * (size_t)GUARD > FENCED_SIZE)
        return 0;
    if (!side->fenced[i] && !(side->fenced[i] = side->device->ops->fence(side->device)))
        return -1;

    size_t start = (uintptr_t)span->data % ALIGNMENT;
    if (placement == FENCE_AFTER)
        start += (FENCED_SIZE - span->size - start) / ALIGNMENT * ALIGNMENT;
    span->data = side->fenced[i] + start;
    span->before = MIN(GUARD, start);
    span->after = MIN(GUARD, FENCED_SIZE - start - span->size);
    return 0;
}

static int arrange(struct trial *trial, enum placement placement, uint32_t poison)
{
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        struct assay_buffer *buffer = &trial->job.buffer[i];
        struct span *span = &trial->span[i];
        if (buffer->use == ASSAY_ABSENT)
            continue;
        release(trial, i);
        *span = stage_span(buffer, trial->side->work[i]);
        span->poison = poison;
        if (placement == EXACT) {
            span->before = (uintptr_t)span->data % ALIGNMENT;
            span->after = 0;
            if (allocate(trial, i))
                return -1;
        } else if (placement != GUARDED && buffer_is_read(buffer) &&
                   move_to_fence(trial, i, placement)) {
            return -1;
        }
        buffer->data = span->data;
    }
    if (trial->side == &trial->stage->host)
        trial->stage->holds_decoy = false;
    return 0;
}

static bool is_input(const struct trial *trial, int i)
{
    return i != SCRATCH && trial->job.buffer[i].use == ASSAY_IN;
}

/* Prepares the inputs, or all else. On a decoy, what is read keeps its data. */
static int prepare(struct trial *trial, bool inputs, bool decoy)
{
    struct device *device = trial->side->device;
    uint32_t poison = trial->zeroed ? 0 : trial->calls % 2 ? POISON_B : POISON_A;
    for (int i = 0; i < SAMPLE_SPANS; i++) {
        struct span *span = &trial->span[i];
        const uint8_t *source = i == SCRATCH ? NULL : trial->side->initial[i];
        if (!span->data || is_input(trial, i) != inputs)
            continue;
        if (!inputs)
            span->poison = poison;
        if (device->ops->prepare(device, span, decoy && source ? span->data : source))
            return -1;
    }
    return 0;
}

/* Verifies the inputs, or all else. On a decoy, only the guards. */
static int verify(struct trial *trial, bool inputs, bool decoy, unsigned sample)
{
    struct device *device = trial->side->device;
    uint8_t *const *originals = inputs ? trial->side->initial : trial->side->expected;
    for (int i = 0; i < SAMPLE_SPANS; i++) {
        if (!trial->span[i].data || is_input(trial, i) != inputs)
            continue;
        const uint8_t *expected = decoy || i == SCRATCH ? NULL : originals[i];
        if (device->ops->verify(device, &trial->span[i], expected, sample, (unsigned)i))
            return -1;
    }
    return 0;
}

int trial_place(struct trial *trial, enum placement placement, uint32_t poison)
{
    return arrange(trial, placement, poison) || prepare(trial, true, false) ? -1 : 0;
}

static int run(const struct trial *trial)
{
    if (trial->variant->run)
        return check_hook(trial, "run", trial->variant->run(&trial->job));
    trial->stage->suite->reference(&trial->job);
    return 0;
}

static int run_isolated(const struct trial *trial)
{
    struct device *device = trial->side->device;
    if (device->ops->drain(device))
        return -1;
    if (trial->range)
        trace_push(trial->range);
    int status = run(trial) || device->ops->drain(device);
    if (trial->range)
        trace_pop();
    return status ? -1 : 0;
}

static int take_sample(struct trial *trial, unsigned sample, bool decoy)
{
    struct device *device = trial->side->device;
    const struct assay_variant *variant = trial->variant;
    trial->calls++;
    if (prepare(trial, false, decoy) || device->ops->start(device, sample) ||
        (trial->isolated ? run_isolated(trial) : run(trial)) || device->ops->stop(device, sample))
        return -1;
    if (variant->finish && check_hook(trial, "finish", variant->finish(&trial->job)))
        return -1;
    return verify(trial, false, decoy, sample);
}

static int judge(struct trial *trial, const struct round *round)
{
    /* Inputs are verified last, but one that was changed explains the wrong outputs before. */
    for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
        trial->finding = (struct finding){i, round->verdict[round->samples - 1][i]};
        if (is_input(trial, (int)i) && trial->finding.verdict.wrong)
            return WRONG;
    }
    for (unsigned sample = 0; sample < round->samples; sample++) {
        for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
            const struct verdict *verdict = &round->verdict[sample][i];
            trial->finding = (struct finding){i, *verdict};
            if (verdict->wrong || verdict->before || verdict->after)
                return WRONG;
        }
    }
    return 0;
}

static int take_round(struct trial *trial, struct round *round, bool decoy)
{
    struct device *device = trial->side->device;
    round->threaded = trial->job.threads > 1;
    int status = device->ops->begin(device, round);
    for (unsigned sample = 0; sample < round->samples && !status; sample++)
        status = take_sample(trial, sample, decoy);
    if (!status)
        status = verify(trial, true, decoy, round->samples - 1);
    return device->ops->end(device) || status ? -1 : judge(trial, round);
}

int trial_round(struct trial *trial, struct round *round)
{
    return take_round(trial, round, false);
}

int trial_call(struct trial *trial)
{
    return take_round(trial, &(struct round){.samples = 1}, false);
}

int trial_warm(struct trial *trial)
{
    trace_push("warm-up");
    int status = -1;
    if (!stage_put_decoy(trial->stage, trial->side) && !arrange(trial, GUARDED, POISON_A) &&
        !prepare(trial, true, true))
        status = take_round(trial, &(struct round){.samples = 1}, true);
    trace_pop();
    return status;
}

int trial_fetch(struct trial *trial)
{
    struct device *device = trial->side->device;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        const struct assay_buffer *buffer = &trial->job.buffer[i];
        if (buffer->use == ASSAY_INOUT)
            trial->stage->holds_decoy = false;
        if (buffer_is_written(buffer) &&
            device->ops->copy(device, trial->stage->host.work[i], trial->side->work[i],
                              assay_bytes(buffer)))
            return -1;
    }
    return 0;
}
