#include "worker/diagnose.h"

#include <inttypes.h>

#include "base/number.h"

static char *spell_word(const struct span *span, uint64_t bits)
{
    char *text = text_format("0x%0*" PRIx64, 2 * (int)span->word, bits);
    if (span->is_real)
        text_append(&text, " (%.*g)", span->word == 4 ? 9 : 17, match_real(bits, span->word));
    return text;
}

static struct diagnosis describe_words(const struct runner *runner)
{
    const unsigned i = runner->finding.index;
    const struct mismatch *mismatch = &runner->finding.mismatch;
    const struct assay_buffer *buffer = &runner->job.buffer[i];
    const struct span *span = &runner->span[i];
    const struct side *host = &runner->workspace->host;
    const bool is_input = buffer->use == ASSAY_IN;
    const uint8_t *original = is_input ? host->initial[i] : host->expected[i];

    char *expected =
        spell_word(span, match_load(original + mismatch->first * span->word, span->word));
    char *got = spell_word(span, mismatch->got);
    char *text = text_format("%s%s[%" PRIu64 "]", is_input ? "changed an input: " : "",
                             buffer->name, mismatch->first);
    if (buffer->per_item > 1)
        text_append(&text, " (item %" PRIu64 ")", mismatch->first / buffer->per_item);
    text_append(&text, ": expected %s, got %s; %" PRIu64 " of %zu wrong", expected, got,
                mismatch->wrong, buffer->count);
    free(expected);
    free(got);

    if (is_input)
        return (struct diagnosis){text, "input"};
    if (mismatch->unwritten == mismatch->wrong)
        text_append(&text, ", never written");
    else if (mismatch->unwritten)
        text_append(&text, ", %" PRIu64 " of them never written", mismatch->unwritten);
    return (struct diagnosis){text, mismatch->unwritten == mismatch->wrong ? "unwritten" : "value"};
}

static struct diagnosis describe_guard(const struct runner *runner)
{
    const struct finding *finding = &runner->finding;
    const char *name =
        finding->index == SCRATCH ? "the scratch" : runner->job.buffer[finding->index].name;
    bool before = finding->mismatch.before;
    uint64_t bytes = before ? finding->mismatch.before : finding->mismatch.after;
    char *text = text_format("wrote %" PRIu64 " byte%s %s of %s", bytes, bytes == 1 ? "" : "s",
                             before ? "before the start" : "past the end", name);
    return (struct diagnosis){text, before ? "before" : "after"};
}

/* Each test returns whether the failure is of its kind. One that cannot be made says no. */

static bool is_right_afresh(struct runner *runner)
{
    return runner_place(runner, GUARDED, POISON_A) == 0 && runner_call(runner) == 0;
}

static bool is_on_another_stream(struct runner *runner)
{
    /* Behind the gate, such work may end by chance between one call's poison and its check, but
     * not for two calls running. */
    struct round gated = {.samples = 2, .gated = true};
    if (runner->variant->where != ASSAY_CUDA || runner_place(runner, GUARDED, POISON_A))
        return false;
    for (int tries = 0; tries < 4; tries++) {
        runner->isolated = false;
        bool wrong_behind_gate = runner_round(runner, &gated) == WRONG;
        runner->isolated = true;
        if (!wrong_behind_gate || runner_call(runner) != 0)
            return false;
    }
    return true;
}

static bool needs_zeros(struct runner *runner)
{
    runner->zeroed = true;
    bool right = is_right_afresh(runner);
    runner->zeroed = false;
    return right;
}

/* Of the last call's output, with the same poison under it each time. */
static uint64_t output_checksum(struct runner *runner, bool decoy, uint32_t around_input)
{
    runner->calls = 0;
    int status = decoy ? runner_warm(runner) : runner_place(runner, GUARDED, around_input);
    if (!decoy && !status)
        status = runner_call(runner);
    return status < 0 || runner_fetch(runner)
               ? 0
               : workspace_checksum(runner->workspace, runner->workspace->host.work);
}

static bool reads_outside(struct runner *runner)
{
    /* Each output must repeat, or a fault that strikes now and then would pass for this one. */
    uint64_t first = output_checksum(runner, false, POISON_A);
    uint64_t second = output_checksum(runner, false, POISON_B);
    return first != second && first == output_checksum(runner, false, POISON_A) &&
           second == output_checksum(runner, false, POISON_B);
}

static bool keeps_its_answer(struct runner *runner)
{
    struct workspace *workspace = runner->workspace;
    if (output_checksum(runner, true, 0) != output_checksum(runner, false, POISON_A) ||
        workspace_put_decoy(workspace, &workspace->host))
        return false;
    const struct assay_job other = workspace_job(workspace, workspace->host.work);
    workspace->suite->reference(&other);
    workspace->holds_decoy = false;
    return workspace_checksum(workspace, workspace->host.work) !=
           workspace_checksum(workspace, workspace->host.expected);
}

static bool is_intermittent(struct runner *runner, char **message)
{
    const uint64_t deadline = number_now() + 100000000;
    unsigned calls = 1;
    unsigned wrong = 1;
    if (runner_place(runner, GUARDED, POISON_A))
        return false;
    for (int status; calls < 40 && (calls < 3 || number_now() < deadline); calls++) {
        if ((status = runner_call(runner)) < 0)
            return false;
        wrong += status == WRONG;
    }
    if (wrong < calls)
        text_append(message, "; wrong in only %u of %u calls: a race, or state kept between calls",
                    wrong, calls);
    return wrong < calls;
}

static struct diagnosis with_cause(struct diagnosis diagnosis, const char *cause, const char *hint)
{
    if (hint)
        text_append(&diagnosis.message, "; %s", hint);
    diagnosis.cause = cause;
    return diagnosis;
}

struct diagnosis diagnose(struct runner *runner)
{
    const struct finding finding = runner->finding;
    if (finding.mismatch.before || finding.mismatch.after)
        return describe_guard(runner);
    struct diagnosis found = describe_words(runner);
    if (runner->job.buffer[finding.index].use == ASSAY_IN)
        return found;

    const bool wrote = finding.mismatch.unwritten < finding.mismatch.wrong;
    runner->range = NULL;
    if (is_on_another_stream(runner))
        return with_cause(
            found, "stream",
            "right once the whole GPU is idle: the work goes to another stream than job->stream");
    runner->isolated = true;
    if (wrote && reads_outside(runner))
        return with_cause(found, "outside",
                          "the output depends on bytes outside an input: it reads past the input");
    if (is_intermittent(runner, &found.message))
        return with_cause(found, "intermittent", NULL);
    if (wrote && needs_zeros(runner))
        return with_cause(
            found, "zeros",
            "right only where the output and scratch start as zeros: they are not zeroed");
    if (wrote && keeps_its_answer(runner))
        return with_cause(
            found, "kept",
            "the output is the same for another input: an answer kept from an earlier call");
    return found;
}
