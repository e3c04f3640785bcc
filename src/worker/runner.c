#include "worker/runner.h"

#include <sys/param.h>

#include "base/machine.h"
#include "worker/trace.h"

/* What assay.h promises of a buffer's start. */
enum { ALIGNMENT = 64 };

static int check_hook(const struct runner *runner, const char *hook, int status)
{
    return status ? runner->side->device->ops->explain(hook, status) : 0;
}

static void release(struct runner *runner, int i)
{
    if (runner->owned[i])
        runner->side->device->ops->release(runner->side->device, runner->owned[i]);
    runner->owned[i] = NULL;
}

/* Gives span i memory of its own. */
static int allocate(struct runner *runner, int i)
{
    struct device *device = runner->side->device;
    struct span *span = &runner->span[i];
    if (!(runner->owned[i] =
              device->ops->allocate(device, span->before + span->size + span->after)))
        return -1;
    span->data = (uint8_t *)runner->owned[i] + span->before;
    return 0;
}

static int allowed_cores(void)
{
    static int cores;
    if (!cores)
        cores = machine_cores();
    return cores;
}

int runner_open(struct runner *runner, struct workspace *workspace,
                const struct assay_variant *variant)
{
    struct side *side = variant->where == ASSAY_CUDA ? &workspace->gpu : &workspace->host;
    *runner = (struct runner){.workspace = workspace,
                              .side = side,
                              .variant = variant,
                              .job = workspace_job(workspace, side->work)};
    runner->job.arg = variant->arg;
    runner->job.threads = variant->where == ASSAY_CORES ? allowed_cores() : 1;
    runner->job.stream = side->device->stream;
    if (!variant->scratch)
        return 0;

    size_t size = 0;
    if (check_hook(runner, "scratch", variant->scratch(&runner->job, &size)))
        return -1;
    if (size > param_size.max)
        return fail("it asks for %zu bytes of scratch", size);
    runner->span[SCRATCH] = workspace_span(&(struct assay_buffer){.count = size}, NULL);
    if (allocate(runner, SCRATCH))
        return -1;
    runner->job.scratch = runner->span[SCRATCH].data;
    runner->job.scratch_size = size;
    return 0;
}

void runner_close(struct runner *runner)
{
    for (int i = 0; i < SAMPLE_SPANS; i++)
        release(runner, i);
}

/* A buffer too large for the fence stays where it is. */
static int move_to_fence(struct runner *runner, int i, enum placement placement)
{
    struct side *side = runner->side;
    struct span *span = &runner->span[i];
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

static int arrange(struct runner *runner, enum placement placement, uint32_t poison)
{
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        struct assay_buffer *buffer = &runner->job.buffer[i];
        struct span *span = &runner->span[i];
        if (buffer->use == ASSAY_ABSENT)
            continue;
        release(runner, i);
        *span = workspace_span(buffer, runner->side->work[i]);
        span->poison = poison;
        if (placement == EXACT) {
            span->before = (uintptr_t)span->data % ALIGNMENT;
            span->after = 0;
            if (allocate(runner, i))
                return -1;
        } else if (placement != GUARDED && buffer_is_read(buffer) &&
                   move_to_fence(runner, i, placement)) {
            return -1;
        }
        buffer->data = span->data;
    }
    if (runner->side == &runner->workspace->host)
        runner->workspace->holds_decoy = false;
    return 0;
}

static bool is_input(const struct runner *runner, int i)
{
    return i != SCRATCH && runner->job.buffer[i].use == ASSAY_IN;
}

/* Prepares the inputs, or all else. On a decoy, what is read keeps its data. */
static int prepare(struct runner *runner, bool inputs, bool decoy)
{
    struct device *device = runner->side->device;
    uint32_t poison = runner->zeroed ? 0 : runner->calls % 2 ? POISON_B : POISON_A;
    for (int i = 0; i < SAMPLE_SPANS; i++) {
        struct span *span = &runner->span[i];
        const uint8_t *source = i == SCRATCH ? NULL : runner->side->initial[i];
        if (!span->data || is_input(runner, i) != inputs)
            continue;
        if (!inputs)
            span->poison = poison;
        if (device->ops->prepare(device, span, decoy && source ? span->data : source))
            return -1;
    }
    return 0;
}

/* Verifies the inputs, or all else. On a decoy, only the guards. */
static int verify(struct runner *runner, bool inputs, bool decoy, unsigned sample)
{
    struct device *device = runner->side->device;
    uint8_t *const *originals = inputs ? runner->side->initial : runner->side->expected;
    for (int i = 0; i < SAMPLE_SPANS; i++) {
        if (!runner->span[i].data || is_input(runner, i) != inputs)
            continue;
        const uint8_t *expected = decoy || i == SCRATCH ? NULL : originals[i];
        if (device->ops->verify(device, &runner->span[i], expected, sample, (unsigned)i))
            return -1;
    }
    return 0;
}

int runner_place(struct runner *runner, enum placement placement, uint32_t poison)
{
    return arrange(runner, placement, poison) || prepare(runner, true, false) ? -1 : 0;
}

static int run(const struct runner *runner)
{
    if (runner->variant->run)
        return check_hook(runner, "run", runner->variant->run(&runner->job));
    runner->workspace->suite->reference(&runner->job);
    return 0;
}

static int run_isolated(const struct runner *runner)
{
    struct device *device = runner->side->device;
    if (device->ops->drain(device))
        return -1;
    if (runner->range)
        trace_push(runner->range);
    int status = run(runner) || device->ops->drain(device);
    if (runner->range)
        trace_pop();
    return status ? -1 : 0;
}

static int take_sample(struct runner *runner, unsigned sample, bool decoy)
{
    struct device *device = runner->side->device;
    const struct assay_variant *variant = runner->variant;
    runner->calls++;
    if (prepare(runner, false, decoy) || device->ops->start(device, sample) ||
        (runner->isolated ? run_isolated(runner) : run(runner)) ||
        device->ops->stop(device, sample))
        return -1;
    if (variant->finish && check_hook(runner, "finish", variant->finish(&runner->job)))
        return -1;
    return verify(runner, false, decoy, sample);
}

static int judge(struct runner *runner, const struct round *round)
{
    /* Inputs are verified last, but one that was changed explains the wrong outputs before. */
    for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
        runner->finding = (struct finding){i, round->mismatch[round->samples - 1][i]};
        if (is_input(runner, (int)i) && runner->finding.mismatch.wrong)
            return WRONG;
    }
    for (unsigned sample = 0; sample < round->samples; sample++) {
        for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
            const struct mismatch *mismatch = &round->mismatch[sample][i];
            runner->finding = (struct finding){i, *mismatch};
            if (mismatch->wrong || mismatch->before || mismatch->after)
                return WRONG;
        }
    }
    return 0;
}

static int take_round(struct runner *runner, struct round *round, bool decoy)
{
    struct device *device = runner->side->device;
    round->threaded = runner->job.threads > 1;
    int status = device->ops->begin(device, round);
    for (unsigned sample = 0; sample < round->samples && !status; sample++)
        status = take_sample(runner, sample, decoy);
    if (!status)
        status = verify(runner, true, decoy, round->samples - 1);
    return device->ops->end(device) || status ? -1 : judge(runner, round);
}

int runner_round(struct runner *runner, struct round *round)
{
    return take_round(runner, round, false);
}

int runner_call(struct runner *runner)
{
    return take_round(runner, &(struct round){.samples = 1}, false);
}

int runner_warm(struct runner *runner)
{
    trace_push("warm-up");
    int status = -1;
    if (!workspace_put_decoy(runner->workspace, runner->side) &&
        !arrange(runner, GUARDED, POISON_A) && !prepare(runner, true, true))
        status = take_round(runner, &(struct round){.samples = 1}, true);
    trace_pop();
    return status;
}

int runner_fetch(struct runner *runner)
{
    struct device *device = runner->side->device;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        const struct assay_buffer *buffer = &runner->job.buffer[i];
        if (buffer->use == ASSAY_INOUT)
            runner->workspace->holds_decoy = false;
        if (buffer_is_written(buffer) &&
            device->ops->copy(device, runner->workspace->host.work[i], runner->side->work[i],
                              assay_bytes(buffer)))
            return -1;
    }
    return 0;
}
