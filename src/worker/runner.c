#include "worker/runner.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/fp_mode.h"
#include "base/machine.h"
#include "base/number.h"
#include "plugin/python.h"
#include "plugin/registry.h"
#include "worker/judge.h"
#include "worker/phase.h"
#include "worker/trace.h"

/* What assay.h promises of a buffer's start. */
enum { ALIGNMENT = 64 };

/* A first call that takes so much longer than the next is taken to have compiled. */
#define COMPILE_NS 20e6

/* Which spans: a bit each. Outputs take in the in-outs and the scratch. */
enum { INPUTS = 1, OUTPUTS = 2 };

int runner_check_hook(const struct device *device, const char *hook, int status)
{
    char *message = status ? registry_take_message() : NULL;
    if (message)
        error_set("its %s hook: %s", hook, message);
    else if (status)
        device->ops->explain(hook, status);
    free(message);
    return status ? HOOK_FAILED : 0;
}

static int check_hook(const struct runner *runner, const char *hook, int status)
{
    return runner_check_hook(runner->device, hook, status);
}

/* One variant is prepared at a time, since its hooks may keep their state in globals. */
static void release_prepared(struct workspace *workspace)
{
    struct runner *runner = workspace->prepared;
    workspace->prepared = NULL;
    if (runner && runner->variant->release && runner->device->ops->drain(runner->device) == 0) {
        runner->variant->release(&runner->job);
        fp_mode_reset();
    }
    if (runner)
        runner->job.state = NULL;
}

static void release(struct runner *runner, int i)
{
    if (runner->owned[i])
        runner->device->ops->release(runner->device, runner->owned[i]);
    runner->owned[i] = NULL;
}

/* Gives span i memory of its own. */
static int allocate(struct runner *runner, int i)
{
    struct device *device = runner->device;
    struct span *span = &runner->span[i];
    if (!(runner->owned[i] =
              device->ops->allocate(device, span->before + span->size + span->after)))
        return -1;
    span->data = (uint8_t *)runner->owned[i] + span->before;
    return 0;
}

/* A buffer too large for the fence stays where it is. */
static int move_to_fence(struct runner *runner, int i, enum placement placement)
{
    uint8_t **fenced = &runner->workspace->fenced[runner->side][i];
    struct span *span = &runner->span[i];
    if (span->size + 2 * (size_t)GUARD > FENCED_SIZE)
        return 0;
    if (!*fenced && !(*fenced = runner->device->ops->fence(runner->device)))
        return -1;

    size_t start = (uintptr_t)span->data % ALIGNMENT;
    if (placement == FENCE_AFTER)
        start += (FENCED_SIZE - span->size - start) / ALIGNMENT * ALIGNMENT;
    span->data = *fenced + start;
    span->before = MIN(GUARD, start);
    span->after = MIN(GUARD, FENCED_SIZE - start - span->size);
    return 0;
}

int runner_place(struct runner *runner, enum placement placement)
{
    release_prepared(runner->workspace);
    runner->placement = placement;
    runner->inputs_in_place = false;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        struct assay_buffer *buffer = &runner->job.buffer[i];
        struct span *span = &runner->span[i];
        if (buffer->use == ASSAY_ABSENT)
            continue;
        release(runner, i);
        *span = workspace_span(runner->workspace, (unsigned)i,
                               runner->workspace->work[runner->side].buffer[i]);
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
    return 0;
}

int runner_use(struct runner *runner, uint64_t draw)
{
    struct phase phase = phase_current();
    runner->example = example_get(runner->workspace, draw, runner->side, &runner->failure);
    runner->job.draw = draw;
    runner->inputs_in_place = false;
    if (phase.draw != draw) {
        phase.draw = draw;
        phase_enter(phase);
    }
    return runner->example ? 0 : NO_EXAMPLE;
}

static int call_scratch_hook(struct runner *runner, size_t *size)
{
    const int status = runner->variant->scratch(&runner->job, size);
    fp_mode_reset();
    return check_hook(runner, "scratch", status);
}

/* For the untimed hooks. The buffers may still hold the input, and an earlier answer to it. */
static int hide_data(struct runner *runner, bool but_constants)
{
    struct device *device = runner->device;
    runner->inputs_in_place = false;
    for (int i = 0; i < SAMPLE_SPANS; i++) {
        const struct span *span = &runner->span[i];
        if (!span->data)
            continue;
        if (but_constants && i != SCRATCH && runner->job.buffer[i].constant
                ? device->ops->copy(device, span->data,
                                    runner->example->initial[runner->side].buffer[i], span->size)
                : device->ops->zero(device, span->data, span->size))
            return -1;
    }
    return 0;
}

static int call_prepare_hook(struct runner *runner)
{
    release_prepared(runner->workspace);
    void *state = NULL;
    const int status = check_hook(runner, python_runs(NULL, runner->variant) ? "run" : "prepare",
                                  runner->variant->prepare(&runner->job, &state));
    fp_mode_reset();
    if (status)
        return status;
    runner->job.state = state;
    runner->workspace->prepared = runner;
    runner->prepared_constants = runner->example->constant_checksum;
    return runner->device->ops->drain(runner->device);
}

static int keep_prepared(struct runner *runner)
{
    if (!runner->variant->prepare ||
        (runner->workspace->prepared == runner &&
         runner->prepared_constants == runner->example->constant_checksum))
        return 0;
    return hide_data(runner, true) ? -1 : call_prepare_hook(runner);
}

static int make_scratch(struct runner *runner)
{
    size_t size = 0;
    if (hide_data(runner, false))
        return -1;
    if (call_scratch_hook(runner, &size))
        return HOOK_FAILED;
    if (size > param_size.max) {
        error_set("it asks for %zu bytes of scratch", size);
        return HOOK_FAILED;
    }
    runner->span[SCRATCH] =
        (struct span){.size = size, .before = GUARD, .after = GUARD, .word = 1, .index = SCRATCH};
    if (allocate(runner, SCRATCH) || runner->device->ops->drain(runner->device))
        return -1;
    runner->job.scratch = runner->span[SCRATCH].data;
    runner->job.scratch_size = size;
    return 0;
}

static int allowed_cores(void)
{
    static int cores;
    if (!cores)
        cores = machine_cores();
    return cores;
}

void runner_describe(struct runner *runner, struct workspace *workspace,
                     const struct assay_variant *variant)
{
    const enum side side = variant->where == ASSAY_CUDA ? ON_GPU : ON_HOST;
    *runner = (struct runner){.workspace = workspace,
                              .side = side,
                              .device = workspace->device[side],
                              .variant = variant,
                              .job = workspace->job};
    runner->job.arg = variant->arg;
    runner->job.threads = variant->where == ASSAY_CORES ? allowed_cores() : 1;
    runner->job.stream = runner->device->stream;
}

static int take_buffers(struct runner *runner)
{
    if (workspace_make_room(runner->workspace, runner->side) || runner_place(runner, GUARDED))
        return -1;
    return runner->variant->scratch ? make_scratch(runner) : 0;
}

int runner_open(struct runner *runner, struct workspace *workspace,
                const struct assay_variant *variant)
{
    runner_describe(runner, workspace, variant);
    runner->judges = judge_is_needed(&workspace->job);
    return runner_use(runner, workspace->job.draw) ? NO_EXAMPLE : take_buffers(runner);
}

int runner_open_to_make(struct runner *runner, struct workspace *workspace,
                        const struct assay_variant *variant, struct example *example)
{
    runner_describe(runner, workspace, variant);
    runner->makes = true;
    runner->example = example;
    runner->job.draw = example->draw;
    return take_buffers(runner);
}

void runner_close(struct runner *runner)
{
    if (runner->workspace->prepared == runner)
        release_prepared(runner->workspace);
    for (int i = 0; i < SAMPLE_SPANS; i++)
        release(runner, i);
    answer_free(&runner->failure);
}

static bool is_input(const struct runner *runner, unsigned i)
{
    return i != SCRATCH && runner->job.buffer[i].use == ASSAY_IN;
}

/* Those spans, set to be filled from the example and compared with it. */
static struct spans gather(const struct runner *runner, const struct example *example, int which,
                           bool wipes_inputs)
{
    struct spans spans;
    spans.count = 0;
    for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
        if (!runner->span[i].data || !(which & (is_input(runner, i) ? INPUTS : OUTPUTS)))
            continue;
        struct span *span = &spans.at[spans.count++];
        *span = runner->span[i];
        if (i == SCRATCH)
            continue;
        span->source = example->initial[runner->side].buffer[i];
        if (is_input(runner, i)) {
            span->expected = span->source;
            span->wiped = wipes_inputs;
        } else if (!runner->makes && !runner->job.buffer[i].unordered &&
                   !runner->job.buffer[i].judged) {
            span->expected = example->expected[runner->side].buffer[i];
            span->compared = example->valid[i] * span->word;
            span->tolerance = example->tolerance[i];
        }
    }
    return spans;
}

/* What output i holds before that call. */
static uint32_t poison_for(const struct runner *runner, unsigned call, unsigned i)
{
    return runner->zeroed ? 0
                          : match_pattern(call % 2 ? POISON_B : POISON_A,
                                          i == SCRATCH ? ASSAY_F32 : runner->span[i].type);
}

static int fill_buffers(struct runner *runner)
{
    for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
        struct span *span = &runner->span[i];
        if (is_input(runner, i)) {
            span->poison_before = match_pattern(runner->before_inputs, span->type);
            span->poison = match_pattern(runner->after_inputs, span->type);
        } else if (span->data) {
            span->poison = span->poison_before = poison_for(runner, runner->calls, i);
        }
    }
    const struct spans spans = gather(runner, runner->example,
                                      runner->inputs_in_place ? OUTPUTS : INPUTS | OUTPUTS, false);
    runner->inputs_in_place = true;
    return runner->device->ops->prepare(runner->device, &spans);
}

/* Inputs are wiped where asked, and always on a GPU. */
static int verify(struct runner *runner, unsigned sample, int which, bool wipes)
{
    wipes = which & INPUTS && (wipes || runner->device->is_gpu);
    const struct spans spans = gather(runner, runner->example, which, wipes);
    runner->inputs_in_place &= !wipes;
    return runner->device->ops->verify(runner->device, &spans, sample);
}

static int finish(const struct runner *runner)
{
    return check_hook(runner, "finish", runner->variant->finish(&runner->job));
}

/* All that is timed. */
static int run(const struct runner *runner)
{
    const struct assay_variant *variant = runner->variant;
    if (!variant->run) {
        runner->workspace->suite->reference(&runner->job);
        return python_check() ? HOOK_FAILED : 0;
    }
    const int status = check_hook(runner, "run", variant->run(&runner->job));
    return !status && variant->finish && !runner->finish_apart ? finish(runner) : status;
}

static int run_isolated(const struct runner *runner)
{
    struct device *device = runner->device;
    if (device->ops->drain(device))
        return -1;
    if (runner->range)
        trace_push(runner->range);
    int status = run(runner);
    if (!status)
        status = device->ops->drain(device);
    if (runner->range)
        trace_pop();
    return status;
}

static int run_between_marks(const struct runner *runner, unsigned sample)
{
    struct device *device = runner->device;
    if (device->ops->mark(device, sample, MARK_START))
        return -1;
    /* On the host, reading the clock again would add to the time. */
    const uint64_t started = device->is_gpu ? number_now() : 0;
    const int status = runner->isolated ? run_isolated(runner) : run(runner);
    if (started)
        device->round->sample[sample].host_time = (double)(number_now() - started);
    return status ? status : device->ops->mark(device, sample, MARK_STOP);
}

static int finish_apart(struct runner *runner, unsigned sample)
{
    struct device *device = runner->device;
    if (device->ops->mark(device, sample, MARK_FINISH_START))
        return -1;
    if (finish(runner))
        return HOOK_FAILED;
    return device->ops->mark(device, sample, MARK_FINISH_STOP)
               ? -1
               : verify(runner, sample, OUTPUTS, false);
}

/* The last thing before the call, since any other kernel may use that memory as its L1. */
static int disturb(struct runner *runner, unsigned sample)
{
    static unsigned salt;
    struct device *device = runner->device;
    const enum shared_fill fill = runner->shared      ? runner->shared
                                  : runner->calls % 2 ? SHARED_NAN
                                                      : SHARED_HUGE;
    if (!device->is_gpu || device->round->timed)
        return 0;
    if (device->ops->fill_shared(device, fill, runner->calls / 2))
        return -1;
    return runner->hog_limit > 0 ? device->ops->start_hog(device, sample, salt++, runner->hog_limit)
                                 : 0;
}

static int calm(struct runner *runner, unsigned sample)
{
    return runner->hog_limit > 0 ? runner->device->ops->stop_hog(runner->device, sample) : 0;
}

/* A variant in Python may return its outputs in memory of its own. */
static int collect_results(const struct runner *runner, struct python_results *results)
{
    results->count = 0;
    return runner->variant->run && python_runs(NULL, runner->variant)
               ? check_hook(runner, "run", python_collect(results))
               : 0;
}

/* Its allocator will hand the same memory to the next call, which must not find the answer there.
 */
static int poison_results(const struct runner *runner, const struct python_results *results)
{
    if (!results->count)
        return 0;
    struct spans spans;
    spans.count = 0;
    LIST_EACH(result, results) {
        const struct span *output = &runner->span[result->slot];
        spans.at[spans.count++] =
            (struct span){.data = result->data,
                          .size = result->size,
                          .word = output->word,
                          .type = output->type,
                          .poison = poison_for(runner, runner->calls + 1, result->slot)};
    }
    const int status = runner->device->ops->prepare(runner->device, &spans);
    python_drop_results();
    return status;
}

/* Two fingerprints, one as soon as the call ends and one a whole comparison later, differ where
 * some of its work was left running. The host's inputs stay, and are verified once a round. */
static int take_sample(struct runner *runner, unsigned sample)
{
    struct device *device = runner->device;
    const bool apart = runner->finish_apart;
    const int first_verified = apart ? INPUTS : device->is_gpu ? INPUTS | OUTPUTS : OUTPUTS;
    runner->calls++;
    if (fill_buffers(runner) || disturb(runner, sample))
        return -1;
    const struct spans outputs = gather(runner, runner->example, OUTPUTS, false);
    struct python_results results;
    int status = run_between_marks(runner, sample);
    if (!status)
        status = collect_results(runner, &results);
    if (!status &&
        (device->ops->fingerprint(device, &outputs, sample, 0) || calm(runner, sample) ||
         verify(runner, sample, first_verified, apart) ||
         device->ops->fingerprint(device, &outputs, sample, 1) || poison_results(runner, &results)))
        status = -1;
    if (!status && apart)
        status = finish_apart(runner, sample);

    const char *fp_mode = fp_mode_reset();
    if (fp_mode)
        runner->finding.fp_mode = fp_mode;
    return status;
}

/* Sets the finding where the sample has one, in any span or only in the words of an input. */
static bool is_wrong(struct runner *runner, const struct sample *sample, bool only_inputs)
{
    struct finding *finding = &runner->finding;
    finding->late = !only_inputs && sample->fingerprint[0] != sample->fingerprint[1];
    for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
        const struct mismatch *mismatch = &sample->mismatch[i];
        runner->worst_error = fmaxf(runner->worst_error, mismatch->worst);
        if (only_inputs ? is_input(runner, i) && mismatch->wrong
                        : mismatch->wrong || mismatch->before || mismatch->after) {
            finding->index = i;
            finding->mismatch = *mismatch;
            return true;
        }
    }
    return finding->late;
}

/* An input that was changed comes first, since it explains wrong outputs. */
static int examine(struct runner *runner, const struct round *round)
{
    runner->wrong_calls = 0;
    for (unsigned i = 0; i < round->samples; i++) {
        runner->wrong_calls += is_wrong(runner, &round->sample[i], false);
        runner->hogs += runner->hog_limit > 0;
        runner->hogs_left += round->sample[i].hog_left;
    }
    runner->finding = (struct finding){.fp_mode = runner->finding.fp_mode};
    for (int only_inputs = 1; only_inputs >= 0; only_inputs--) {
        for (unsigned i = 0; i < round->samples; i++) {
            if (is_wrong(runner, &round->sample[i], only_inputs))
                return WRONG;
        }
    }
    return runner->finding.fp_mode ? WRONG : 0;
}

static int take_round(struct runner *runner, struct round *round)
{
    struct device *device = runner->device;
    runner->finding = (struct finding){};
    round->threaded = runner->job.threads > 1;
    struct spans buffers;
    const bool is_warm = round->timed && runner->workspace->is_warm;
    if (is_warm)
        buffers = gather(runner, runner->example, INPUTS | OUTPUTS, false);
    round->warm = is_warm ? &buffers : NULL;
    int status = device->ops->begin(device, round);
    for (unsigned i = 0; i < round->samples && !status; i++) {
        status = take_sample(runner, i);
        if (!device->is_gpu && is_wrong(runner, &round->sample[i], false))
            round->samples = i + 1;
    }
    if (!status && runner->inputs_in_place)
        status = verify(runner, round->samples - 1, INPUTS, false);
    round->warm = NULL;
    if (device->ops->end(device))
        return -1;
    return status ? status : examine(runner, round);
}

/* 0 where the unordered and the judged outputs are right. */
static int judge(struct runner *runner, const struct example *example, struct finding *finding)
{
    if (runner_fetch(runner))
        return -1;
    char *verdict = judge_outputs(runner->workspace, example, &runner->worst_error);
    snprintf(finding->verdict, sizeof finding->verdict, "%s", verdict ? verdict : "");
    free(verdict);
    return verdict ? WRONG : 0;
}

/* The host must see each call's outputs before the next call overwrites them. */
static int take_judged_round(struct runner *runner, struct round *round)
{
    struct round single = {.samples = 1, .gate = round->gate, .timed = round->timed};
    int status = 0;
    round->gate_failed = false;
    for (unsigned i = 0; i < round->samples && !status; i++) {
        if (!(status = take_round(runner, &single)))
            status = judge(runner, runner->example, &runner->finding);
        round->sample[i] = single.sample[0];
        if (single.gate_failed) {
            round->gate_failed = true;
            single.gate = GATE_BRIEF;
        }
    }
    runner->wrong_calls = status == WRONG;
    return status;
}

enum gate runner_gate(const struct runner *runner)
{
    if (trace_is_profiled())
        return GATE_NONE;
    return variant_list_has(&runner->workspace->waiting, runner->variant) ? GATE_BRIEF : GATE_FULL;
}

int runner_round(struct runner *runner, struct round *round)
{
    int status = keep_prepared(runner);
    const uint64_t started = number_now();
    if (!status)
        status = runner->judges ? take_judged_round(runner, round) : take_round(runner, round);
    if (round->gate == GATE_FULL && round->gate_failed)
        variant_list_add(&runner->workspace->waiting, runner->variant);
    const double time_before = runner->call_time;
    runner->call_time = (double)(number_now() - started) / round->samples;
    if (++runner->rounds == 2 && time_before > COMPILE_NS + 2 * runner->call_time)
        runner->compile_time = time_before - runner->call_time;
    return status;
}

int runner_call(struct runner *runner)
{
    return runner_round(runner, &(struct round){.samples = 1});
}

int runner_call_alone(struct runner *runner)
{
    const bool was_isolated = runner->isolated;
    runner->isolated = true;
    const int status = runner_call(runner);
    runner->isolated = was_isolated;
    return status;
}

int runner_call_bare(struct runner *runner)
{
    struct device *device = runner->device;
    struct span *scratch = &runner->span[SCRATCH];
    if (scratch->data) {
        release(runner, SCRATCH);
        scratch->before = scratch->after = 0;
        if (allocate(runner, SCRATCH))
            return -1;
        runner->job.scratch = scratch->data;
    }
    int status = runner_place(runner, EXACT);
    if (!status)
        status = keep_prepared(runner);
    for (int i = 0; i < ASSAY_BUFFER_SLOTS && !status; i++) {
        const uint8_t *initial = runner->example->initial[runner->side].buffer[i];
        if (initial)
            status = device->ops->copy(device, runner->span[i].data, initial, runner->span[i].size);
    }
    return status ? status : run_isolated(runner);
}

bool runner_outputs_match(struct runner *runner, const struct example *example)
{
    struct device *device = runner->device;
    const struct spans spans = gather(runner, example, OUTPUTS, false);
    struct round round = {.samples = 1};
    const bool failed =
        device->ops->begin(device, &round) || device->ops->verify(device, &spans, 0);
    bool match = !device->ops->end(device) && !failed;
    LIST_EACH(span, &spans)
        match &= !round.sample[0].mismatch[span->index].wrong;
    return match && !(runner->judges && judge(runner, example, &(struct finding){}));
}

int runner_show_input_to_hooks(struct runner *runner)
{
    struct device *device = runner->device;
    runner->inputs_in_place = false;
    if (fill_buffers(runner) || device->ops->drain(device))
        return -1;
    runner->inputs_in_place = false;
    if (runner->variant->scratch && call_scratch_hook(runner, &(size_t){}))
        return HOOK_FAILED;
    return runner->variant->prepare ? call_prepare_hook(runner) : device->ops->drain(device);
}

int runner_fetch(struct runner *runner)
{
    struct device *device = runner->device;
    if (workspace_make_room(runner->workspace, ON_HOST))
        return -1;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        /* A judged output may have another length than the reference's. */
        const struct span *span = &runner->span[i];
        const size_t size =
            runner->job.buffer[i].judged ? span->size : runner->example->valid[i] * span->word;
        if (buffer_is_written(&runner->job.buffer[i]) &&
            device->ops->copy(device, runner->workspace->work[ON_HOST].buffer[i], span->data, size))
            return -1;
    }
    return 0;
}
