#include "worker/example.h"

#include <sys/param.h>

#include "base/checksum.h"
#include "base/fp_mode.h"
#include "base/number.h"
#include "worker/finding.h"
#include "worker/phase.h"
#include "worker/trace.h"

/* Neither of the variants' patterns, so that an output which the reference fails to write shows. */
#define POISON_REFERENCE 0x7ff96996U

static uint64_t checksum_buffer(const struct assay_buffer *buffer, const uint8_t *data)
{
    enum { PIECE = 1 << 20 };
    const size_t size = assay_bytes(buffer);
    if (size < PARALLEL_BYTES)
        return checksum_of(data, size);
    uint64_t sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (size_t begin = 0; begin < size; begin += PIECE)
        sum += checksum_share(data, begin, MIN(begin + PIECE, size));
    return sum;
}

uint64_t example_checksum(const struct workspace *workspace, const struct arena *arena,
                          bool (*counts)(const struct assay_buffer *buffer))
{
    uint64_t whole = 0;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        if (counts(&workspace->job.buffer[i]))
            whole = 3 * whole + checksum_buffer(&workspace->job.buffer[i], arena->buffer[i]);
    }
    return whole;
}

static void fill_random(uint8_t *bytes, size_t size, uint64_t draw, unsigned stream)
{
    const size_t words = size / 8;
#pragma omp parallel for schedule(static) if (size >= PARALLEL_BYTES)
    for (size_t i = 0; i < words; i++) {
        uint64_t word = assay_random(draw, stream, i);
        memcpy(bytes + 8 * i, &word, 8);
    }
    uint64_t last = assay_random(draw, stream, words);
    memcpy(bytes + 8 * words, &last, size % 8);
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
    struct guarded_call call = {0};
    uint8_t *data[ASSAY_MAX_BUFFERS];
    for (unsigned i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        if (!(data[i] = first->buffer[i] ? first->buffer[i] : second->buffer[i]))
            continue;
        struct span *span = &call.spans.at[call.spans.count++];
        *span = workspace_span(workspace, i, data[i]);
        span->poison = POISON_REFERENCE;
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
    for (unsigned i = 0; i < ASSAY_MAX_BUFFERS && !job->file; i++) {
        if (buffer_is_read(&job->buffer[i]))
            fill_random(job->buffer[i].data, assay_bytes(&job->buffer[i]), job->draw, i);
    }
    void (*hook)(const struct assay_job *) =
        job->file ? workspace->suite->load : workspace->suite->fill;
    if (hook)
        hook(job);
    fp_mode_reset();
    return check_guards(host, &call, job->file ? "the suite's load hook" : "the suite's fill hook",
                        failure);
}

/* The reference reads the only copy of the input, so checksums stand in for a comparison. */
static int make_expected(const struct workspace *workspace, struct example *example,
                         struct answer *failure)
{
    struct device *host = workspace->device[ON_HOST];
    uint8_t *const *initial = example->initial[ON_HOST].buffer;
    struct guarded_call call =
        call_on(workspace, example->draw, &example->expected[ON_HOST], &example->initial[ON_HOST]);
    uint64_t sums[ASSAY_MAX_BUFFERS] = {0};
    example->input_checksum = 0;
    LIST_EACH(span, &call.spans) {
        if (!(span->source = initial[span->index]))
            continue;
        sums[span->index] = checksum_buffer(&call.job.buffer[span->index], span->source);
        example->input_checksum = 3 * example->input_checksum + sums[span->index];
    }
    host->ops->prepare(host, &call.spans);

    const uint64_t started = number_now();
    workspace->suite->reference(&call.job);
    example->reference_time = (double)(number_now() - started);

    const char *mode = fp_mode_reset();
    if (mode)
        return blame_suite(failure, CAUSE_FP_MODE, text_format("the reference left %s", mode));
    if (check_guards(host, &call, "the reference", failure))
        return -1;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        const struct assay_buffer *buffer = &call.job.buffer[i];
        if (initial[i] && checksum_buffer(buffer, initial[i]) != sums[i])
            return blame_suite(failure, CAUSE_CHANGES_INPUT,
                               text_format("the reference changed an input: %s", buffer->name));
    }
    return 0;
}

static int lay_out(const struct workspace *workspace, struct example *example, enum side side)
{
    return workspace_lay_out(workspace, side, &example->initial[side], buffer_is_read) ||
                   workspace_lay_out(workspace, side, &example->expected[side], buffer_is_written)
               ? -1
               : 0;
}

static int blame_machine(struct answer *failure)
{
    *failure = answer_of(HOOK_ERROR, BLAME_MACHINE, text_copy(error_text()));
    return -1;
}

static int make(const struct workspace *workspace, struct example *example, struct answer *failure)
{
    if (lay_out(workspace, example, ON_HOST))
        return blame_machine(failure);
    const uint64_t started = number_now();
    const struct phase before = phase_enter((struct phase){
        .text = "while the suite made its input", .blame = BLAME_SUITE, .draw = example->draw});
    trace_push("input");
    int status = make_input(workspace, example, failure);
    trace_pop();
    if (!status) {
        phase_during(BLAME_SUITE, "in the reference");
        trace_push("reference");
        status = make_expected(workspace, example, failure);
        trace_pop();
    }
    phase_enter(before);
    example->making_time = (double)(number_now() - started);
    return status;
}

static int upload(const struct workspace *workspace, struct example *example)
{
    trace_push("upload");
    int status = lay_out(workspace, example, ON_GPU) ||
                 workspace_copy(workspace, &example->expected[ON_GPU], &example->expected[ON_HOST]);
    const uint64_t started = number_now();
    status =
        status || workspace_copy(workspace, &example->initial[ON_GPU], &example->initial[ON_HOST]);
    example->upload_time = (double)(number_now() - started);
    trace_pop();
    return status ? -1 : 0;
}

struct example *example_get(struct workspace *workspace, uint64_t draw, enum side side,
                            struct answer *failure)
{
    struct example *example =
        draw == workspace->job.draw || workspace->lean ? &workspace->own : &workspace->other;
    if (!example->made || example->draw != draw) {
        example->draw = draw;
        example->uploaded = false;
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

bool example_can_vary(const struct workspace *workspace)
{
    return !workspace->job.file && job_traffic(&workspace->job).read;
}
