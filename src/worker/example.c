#include "worker/example.h"

#include <sys/param.h>

#include "base/checksum.h"
#include "base/fp_mode.h"
#include "base/machine.h"
#include "base/number.h"
#include "case/buffers.h"
#include "plugin/python.h"
#include "worker/bound.h"
#include "worker/finding.h"
#include "worker/phase.h"
#include "worker/stand_in.h"
#include "worker/stock.h"
#include "worker/trace.h"
#include "worker/unordered.h"

/* Neither of the variants' patterns, so that an output which the reference fails to write shows. */
#define POISON_REFERENCE 0x7ff96996U

static uint64_t checksum_buffer(const struct assay_buffer *buffer, const uint8_t *data)
{
    enum { PIECE = 1 << 20 };
    const size_t size = assay_bytes(buffer);
    if (size < PARALLEL_BYTES)
        return checksum_of(data, size);
    uint64_t sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
    for (size_t begin = 0; begin < size; begin += PIECE)
        sum += checksum_share(data, begin, MIN(begin + PIECE, size));
    return sum;
}

uint64_t example_checksum(const struct workspace *workspace, const struct arena *arena)
{
    uint64_t whole = 0;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (buffer_is_written(&workspace->job.buffer[i]))
            whole = 3 * whole + checksum_buffer(&workspace->job.buffer[i], arena->buffer[i]);
    }
    return whole;
}

uint64_t example_own_checksum(struct workspace *workspace)
{
    struct example *own = &workspace->own;
    if (!own->checksum)
        own->checksum = example_checksum(workspace, &own->expected[ON_HOST]);
    return own->checksum;
}

/* A call of one of the suite's hooks, between guards. */
struct guarded_call {
    struct assay_job job;
    struct spans spans;
};

/* Each buffer is that of `first` or, where that has none, of `second`. Buffers keep their data. */
static struct guarded_call call_on(const struct workspace *workspace, uint64_t draw,
                                   const struct arena *first, const struct arena *second)
{
    struct guarded_call call = {};
    uint8_t *data[ASSAY_BUFFER_SLOTS];
    for (unsigned i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (!(data[i] = first->buffer[i] ? first->buffer[i] : second->buffer[i]))
            continue;
        struct span *span = &call.spans.at[call.spans.count++];
        *span = workspace_span(workspace, i, data[i]);
        span->poison = span->poison_before = POISON_REFERENCE;
        span->source = data[i];
    }
    call.job = workspace_job(workspace, data, draw);
    return call;
}

static int blame_suite(struct answer *failure, enum cause cause, char *message)
{
    *failure = answer_of(WRONG_ANSWER, BLAME_SUITE, message);
    failure->cause = cause;
    return -1;
}

static int check_exception(struct answer *failure)
{
    if (python_check() == 0)
        return 0;
    *failure = phase_failure(HOOK_ERROR, text_format("%s,", error_text()));
    return -1;
}

static int check_guards(struct device *host, const struct guarded_call *call, const char *who,
                        struct answer *failure)
{
    struct round round = {.samples = 1};
    host->ops->begin(host, &round);
    host->ops->verify(host, &call->spans, 0);
    LIST_EACH(span, &call->spans) {
        const struct mismatch *mismatch = &round.sample[0].mismatch[span->index];
        if (!mismatch->before && !mismatch->after)
            continue;
        char *stray = finding_stray_write(mismatch, call->job.buffer[span->index].name);
        blame_suite(failure, mismatch->before ? CAUSE_WRITES_BEFORE : CAUSE_WRITES_AFTER,
                    text_format("%s %s", who, stray));
        free(stray);
        return -1;
    }
    return 0;
}

static int make_input(const struct workspace *workspace, struct example *example,
                      struct answer *failure)
{
    struct device *host = workspace->device[ON_HOST];
    const struct guarded_call call =
        call_on(workspace, example->draw, &example->initial[ON_HOST], &example->expected[ON_HOST]);
    const struct assay_job *job = &call.job;
    host->ops->prepare(host, &call.spans);
    for (unsigned i = 0; i < ASSAY_BUFFER_SLOTS && !job->file; i++) {
        if (buffer_is_read(&job->buffer[i]))
            stock_fill(&job->buffer[i], job->draw, i, workspace->special);
    }
    void (*hook)(const struct assay_job *) =
        job->file ? workspace->suite->load : workspace->suite->fill;
    if (hook)
        hook(job);
    fp_mode_reset();
    if (check_exception(failure))
        return -1;
    return check_guards(host, &call, job->file ? "the suite's load hook" : "the suite's fill hook",
                        failure);
}

/* Sets how much of each output counts. */
static int read_lengths(struct example *example, const struct assay_job *job,
                        struct answer *failure)
{
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        const struct assay_buffer *buffer = &job->buffer[i];
        const size_t room = buffer->count / buffer_item(buffer);
        example->valid[i] = buffer->count;
        if (!buffer->length || !buffer_is_written(buffer))
            continue;
        const double length = assay_get(&job->buffer[job_slot(job, buffer->length)], 0);
        if (length < 0 || length > (double)room)
            return blame_suite(failure, CAUSE_UNKNOWN,
                               text_format("the reference gives %s = %.0f, and %s has room for %zu",
                                           buffer->length, length, buffer->name, room));
        example->valid[i] = (size_t)length * buffer_item(buffer);
    }
    return 0;
}

static int call_reference(const struct workspace *workspace, struct example *example,
                          const struct guarded_call *call, struct answer *failure)
{
    const double busy = machine_busy_time();
    const uint64_t started = number_now();
    workspace->suite->reference(&call->job);
    example->reference_time = (double)(number_now() - started);
    example->reference_cores = (machine_busy_time() - busy) / fmax(example->reference_time, 1);
    const char *mode = fp_mode_reset();
    if (check_exception(failure))
        return -1;
    if (mode)
        return blame_suite(failure, CAUSE_FP_MODE, text_format("the reference left %s", mode));
    return check_guards(workspace->device[ON_HOST], call, "the reference", failure);
}

static int judge_reference(const struct workspace *workspace, const struct guarded_call *call,
                           struct answer *failure)
{
    if (!workspace->suite->judge)
        return 0;
    phase_during(BLAME_SUITE, "in the suite's judge hook");
    const char *why = workspace->suite->judge(&call->job, &call->job);
    fp_mode_reset();
    return why ? blame_suite(
                     failure, CAUSE_JUDGE_REFUSES,
                     text_format("the suite's judge refuses the reference's own answer: %s", why))
               : check_guards(workspace->device[ON_HOST], call, "the suite's judge hook", failure);
}

/* The reference reads the only copy of the input, so checksums take the place of a comparison. */
static int make_expected(struct workspace *workspace, struct example *example,
                         struct answer *failure)
{
    struct device *host = workspace->device[ON_HOST];
    uint8_t *const *initial = example->initial[ON_HOST].buffer;
    struct guarded_call call =
        call_on(workspace, example->draw, &example->expected[ON_HOST], &example->initial[ON_HOST]);
    uint64_t sums[ASSAY_BUFFER_SLOTS] = {};
    example->input_checksum = example->constant_checksum = 0;
    LIST_EACH(span, &call.spans) {
        const struct assay_buffer *buffer = &call.job.buffer[span->index];
        if (!(span->source = initial[span->index]))
            continue;
        sums[span->index] = checksum_buffer(buffer, span->source);
        example->input_checksum = 3 * example->input_checksum + sums[span->index];
        example->constant_checksum += buffer->constant ? sums[span->index] : 0;
    }
    host->ops->prepare(host, &call.spans);

    if ((workspace->stand_in ? stand_in_answer(workspace, example, failure)
                             : call_reference(workspace, example, &call, failure)) ||
        read_lengths(example, &call.job, failure) || judge_reference(workspace, &call, failure))
        return -1;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        const struct assay_buffer *buffer = &call.job.buffer[i];
        if (initial[i] && checksum_buffer(buffer, initial[i]) != sums[i])
            return blame_suite(failure, CAUSE_CHANGES_INPUT,
                               text_format("the reference%s changed an input: %s",
                                           workspace->suite->judge ? " or the judge" : "",
                                           buffer->name));
    }
    return 0;
}

int example_lay_out(const struct workspace *workspace, struct example *example, enum side side)
{
    return workspace_lay_out(workspace, side, &example->initial[side], buffer_is_read) ||
                   workspace_lay_out(workspace, side, &example->expected[side], buffer_is_written)
               ? -1
               : 0;
}

static int blame_machine(struct answer *failure)
{
    *failure = answer_of_error(HOOK_ERROR, BLAME_MACHINE);
    return -1;
}

static int upload_arena(const struct workspace *workspace, const struct arena arenas[SIDES])
{
    return workspace_upload(workspace, ON_GPU, &arenas[ON_GPU], 0, &arenas[ON_HOST]);
}

static int upload_inputs(const struct workspace *workspace, struct example *example)
{
    return example_lay_out(workspace, example, ON_GPU) ? -1
                                                       : upload_arena(workspace, example->initial);
}

static bool stands_in_on_gpu(const struct workspace *workspace)
{
    return workspace->stand_in && workspace->stand_in->where == ASSAY_CUDA;
}

static int make(struct workspace *workspace, struct example *example, struct answer *failure)
{
    if (example_lay_out(workspace, example, ON_HOST))
        return blame_machine(failure);
    const uint64_t started = number_now();
    const struct phase before = phase_enter((struct phase){.text = "while the suite made its input",
                                                           .blame = BLAME_SUITE,
                                                           .draw = example->draw,
                                                           .candidate = phase_current().candidate});
    trace_push("input");
    int status = make_input(workspace, example, failure);
    trace_pop();
    if (!status && stands_in_on_gpu(workspace) && upload_inputs(workspace, example))
        status = blame_machine(failure);
    if (!status) {
        phase_during(BLAME_SUITE,
                     workspace->stand_in ? "in the suite's stand-in" : "in the reference");
        trace_push("reference");
        status = make_expected(workspace, example, failure);
        if (!status && bound_outputs(workspace, example))
            status = blame_machine(failure);
        if (!status)
            unordered_hash(workspace, example);
        trace_pop();
    }
    phase_enter(before);
    example->making_time = (double)(number_now() - started);
    return status;
}

static int upload(const struct workspace *workspace, struct example *example)
{
    trace_push("upload");
    const int status = (!stands_in_on_gpu(workspace) && upload_inputs(workspace, example)) ||
                       upload_arena(workspace, example->expected);
    trace_pop();
    return status ? -1 : 0;
}

struct example *example_slot(struct workspace *workspace, uint64_t draw)
{
    return draw == workspace->job.draw || workspace->lean ? &workspace->own : &workspace->other;
}

struct example *example_get(struct workspace *workspace, uint64_t draw, enum side side,
                            struct answer *failure)
{
    struct example *example = example_slot(workspace, draw);
    if (!example->made || example->draw != draw || (side == ON_HOST && example->is_only_on_gpu)) {
        example->draw = draw;
        example->made = example->uploaded = example->is_only_on_gpu = example->is_untimed = false;
        example->checksum = 0;
        example->made = make(workspace, example, failure) == 0;
    }
    if (example->made && side == ON_GPU && !example->uploaded &&
        !(example->uploaded = upload(workspace, example) == 0))
        blame_machine(failure);
    if (example->made && (side == ON_HOST || example->uploaded))
        return example;
    failure->draw = draw;
    return NULL;
}

struct example *example_own(struct workspace *workspace, struct answer *failure)
{
    struct example *own = &workspace->own;
    return own->made && own->draw == workspace->job.draw
               ? own
               : example_get(workspace, workspace->job.draw, ON_HOST, failure);
}

bool example_can_vary(const struct workspace *workspace)
{
    return !workspace->job.file && !workspace->special && job_traffic(&workspace->job).read;
}
