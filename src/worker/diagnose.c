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

static struct diagnosis describe_words(const struct trial *trial)
{
    const unsigned i = trial->finding.index;
    const struct verdict *verdict = &trial->finding.verdict;
    const struct assay_buffer *buffer = &trial->job.buffer[i];
    const struct span *span = &trial->span[i];
    const struct side *host = &trial->stage->host;
    const bool is_input = buffer->use == ASSAY_IN;
    const uint8_t *original = is_input ? host->initial[i] : host->expected[i];

    char *expected =
        spell_word(span, match_load(original + verdict->first * span->word, span->word));
    char *got = spell_word(span, verdict->got);
    char *text = text_format("%s%s[%" PRIu64 "]", is_input ? "changed an input: " : "",
                             buffer->name, verdict->first);
    if (buffer->per_item > 1)
        text_append(&text, " (item %" PRIu64 ")", verdict->first / buffer->per_item);
    text_append(&text, ": expected %s, got %s; %" PRIu64 " of %zu wrong", expected, got,
                verdict->wrong, buffer->count);
    free(expected);
    free(got);

    if (is_input)
        return (struct diagnosis){text, "input"};
    if (verdict->unwritten == verdict->wrong)
        text_append(&text, ", never written");
    else if (verdict->unwritten)
        text_append(&text, ", %" PRIu64 " of them never written", verdict->unwritten);
    return (struct diagnosis){text, verdict->unwritten == verdict->wrong ? "unwritten" : "value"};
}

static struct diagnosis describe_guard(const struct trial *trial)
{
    const struct finding *finding = &trial->finding;
    const char *name =
        finding->index == SCRATCH ? "the scratch" : trial->job.buffer[finding->index].name;
    bool before = finding->verdict.before;
    uint64_t bytes = before ? finding->verdict.before : finding->verdict.after;
    char *text = text_format("wrote %" PRIu64 " byte%s %s of %s", bytes, bytes == 1 ? "" : "s",
                             before ? "before the start" : "past the end", name);
    return (struct diagnosis){text, before ? "before" : "after"};
}

/* Each test returns whether the failure is of its kind. One that cannot be made says no. */

static bool is_right_afresh(struct trial *trial)
{
    return trial_place(trial, GUARDED, POISON_A) == 0 && trial_call(trial) == 0;
}

static bool is_on_another_stream(struct trial *trial)
{
    /* Behind the gate, such work may end by chance between one call's poison and its check, but
     * not for two calls running. */
    struct round gated = {.samples = 2, .gated = true};
    if (trial->variant->where != ASSAY_CUDA || trial_place(trial, GUARDED, POISON_A))
        return false;
    for (int tries = 0; tries < 4; tries++) {
        trial->isolated = false;
        bool wrong_behind_gate = trial_round(trial, &gated) == WRONG;
        trial->isolated = true;
        if (!wrong_behind_gate || trial_call(trial) != 0)
            return false;
    }
    return true;
}

static bool needs_zeros(struct trial *trial)
{
    trial->zeroed = true;
    bool right = is_right_afresh(trial);
    trial->zeroed = false;
    return right;
}

/* Of the last call's output, with the same poison under it each time. */
static uint64_t output_checksum(struct trial *trial, bool decoy, uint32_t around_input)
{
    trial->calls = 0;
    int status = decoy ? trial_warm(trial) : trial_place(trial, GUARDED, around_input);
    if (!decoy && !status)
        status = trial_call(trial);
    return status < 0 || trial_fetch(trial) ? 0
                                            : stage_checksum(trial->stage, trial->stage->host.work);
}

static bool reads_outside(struct trial *trial)
{
    /* Each output must repeat, or a fault that strikes now and then would pass for this one. */
    uint64_t first = output_checksum(trial, false, POISON_A);
    uint64_t second = output_checksum(trial, false, POISON_B);
    return first != second && first == output_checksum(trial, false, POISON_A) &&
           second == output_checksum(trial, false, POISON_B);
}

static bool keeps_its_answer(struct trial *trial)
{
    struct stage *stage = trial->stage;
    if (output_checksum(trial, true, 0) != output_checksum(trial, false, POISON_A) ||
        stage_put_decoy(stage, &stage->host))
        return false;
    const struct assay_job other = stage_job(stage, stage->host.work);
    stage->suite->reference(&other);
    stage->holds_decoy = false;
    return stage_checksum(stage, stage->host.work) != stage_checksum(stage, stage->host.expected);
}

static bool is_intermittent(struct trial *trial, char **message)
{
    const uint64_t deadline = number_now() + 100000000;
    unsigned calls = 1;
    unsigned wrong = 1;
    if (trial_place(trial, GUARDED, POISON_A))
        return false;
    for (int status; calls < 40 && (calls < 3 || number_now() < deadline); calls++) {
        if ((status = trial_call(trial)) < 0)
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

struct diagnosis diagnose(struct trial *trial)
{
    const struct finding finding = trial->finding;
    if (finding.verdict.before || finding.verdict.after)
        return describe_guard(trial);
    struct diagnosis found = describe_words(trial);
    if (trial->job.buffer[finding.index].use == ASSAY_IN)
        return found;

    const bool wrote = finding.verdict.unwritten < finding.verdict.wrong;
    trial->range = NULL;
    if (is_on_another_stream(trial))
        return with_cause(
            found, "stream",
            "right once the whole GPU is idle: the work goes to another stream than job->stream");
    trial->isolated = true;
    if (wrote && reads_outside(trial))
        return with_cause(found, "outside",
                          "the output depends on bytes outside an input: it reads past the input");
    if (is_intermittent(trial, &found.message))
        return with_cause(found, "intermittent", NULL);
    if (wrote && needs_zeros(trial))
        return with_cause(
            found, "zeros",
            "right only where the output and scratch start as zeros: they are not zeroed");
    if (wrote && keeps_its_answer(trial))
        return with_cause(
            found, "kept",
            "the output is the same for another input: an answer kept from an earlier call");
    return found;
}
