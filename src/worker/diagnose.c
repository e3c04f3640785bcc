#include "worker/diagnose.h"

#include <unistd.h>

#include "base/number.h"
#include "worker/leftovers.h"

#define ON_ANOTHER_STREAM "the work goes to another stream than job->stream"
#define IN_ANOTHER_THREAD "a thread of it is still at work after run returns"

/* Calls that take longer are too dear to repeat by the dozen. */
#define QUICK_CALL_NS 5e6

/* Each test returns whether the failure is of its kind. One that cannot be made says no. */

static bool is_right_afresh(struct runner *runner)
{
    return runner_place(runner, GUARDED, POISON_A) == 0 && runner_call(runner) == 0;
}

/* This and the next look at the outputs as the wrong call left them. */
static bool gave_the_other_answer(struct runner *runner)
{
    const struct workspace *workspace = runner->workspace;
    const struct example *other =
        runner->example == &workspace->own ? &workspace->other : &workspace->own;
    return other->made && (runner->side == ON_HOST || other->uploaded) &&
           runner_outputs_match(runner, other);
}

static bool comes_right_later(struct runner *runner)
{
    if (runner->side != ON_HOST || runner->finding.superseded)
        return false;
    /* A thread that has just ended leaves no trace but its output, so the first look is free. */
    for (unsigned microseconds = 500; !runner_outputs_match(runner, runner->example);
         microseconds *= 2) {
        if (!leftovers_have_threads() || microseconds > 200000)
            return runner_outputs_match(runner, runner->example);
        usleep(microseconds);
    }
    return true;
}

/* Behind the gate, such work is wrong in any few calls that follow each other closely. A fault that
 * strikes by chance would show as often in the isolated calls, of which there are more. */
static bool is_on_another_stream(struct runner *runner)
{
    if (runner->side != ON_GPU || runner_place(runner, GUARDED, POISON_A))
        return false;
    unsigned wrong_rounds = 0;
    unsigned calls = 8;
    for (int tries = 0; tries < 6 && wrong_rounds < 4; tries++) {
        runner->isolated = true;
        if (runner_round(runner, &(struct round){.samples = tries ? 2 * calls : 1}))
            return false;
        calls = runner->call_time < QUICK_CALL_NS ? 8 : 2;
        runner->isolated = false;
        const int status =
            runner_round(runner, &(struct round){.samples = calls, .gate = GATE_FULL});
        if (status == WRONG && runner->finding.late)
            return true;
        wrong_rounds += status == WRONG;
    }
    return wrong_rounds == 4;
}

static bool needs_zeros(struct runner *runner)
{
    runner->zeroed = true;
    bool right = is_right_afresh(runner);
    runner->zeroed = false;
    return right;
}

static bool works_in_scratch_hook(struct runner *runner)
{
    return runner->variant->scratch && !is_right_afresh(runner) &&
           runner_show_input_to_scratch(runner) == 0 && runner_call(runner) == 0;
}

/* Of a call's output, with the same poison under it each time. */
static uint64_t output_checksum(struct runner *runner, uint32_t around_input)
{
    const struct workspace *workspace = runner->workspace;
    runner->calls = 0;
    if (runner_place(runner, GUARDED, around_input) || runner_call(runner) < 0 ||
        runner_fetch(runner))
        return 0;
    return example_checksum(workspace, &workspace->work[ON_HOST], buffer_is_written);
}

static bool reads_outside(struct runner *runner)
{
    /* Each output must repeat, or a fault that strikes now and then would pass for this one. */
    uint64_t first = output_checksum(runner, POISON_A);
    uint64_t second = output_checksum(runner, POISON_B);
    return first != second && first == output_checksum(runner, POISON_A) &&
           second == output_checksum(runner, POISON_B);
}

static bool is_intermittent(struct runner *runner, char **message)
{
    const uint64_t deadline = number_now() + 100000000;
    unsigned calls = 1;
    unsigned wrong = 1;
    if (runner_place(runner, GUARDED, POISON_A))
        return false;
    for (; calls < 40 && (calls < 3 || number_now() < deadline); calls++) {
        const int status = runner_call(runner);
        if (status && status != WRONG)
            return false;
        wrong += status == WRONG;
    }
    if (wrong < calls)
        text_append(message, "; wrong in only %u of %u calls: a race, or state kept between calls",
                    wrong, calls);
    return wrong < calls;
}

/* Takes the message. */
static struct answer wrong(enum cause cause, char *message, const char *hint)
{
    if (hint)
        text_append(&message, "; %s", hint);
    struct answer answer = answer_of(WRONG_ANSWER, BLAME_VARIANT, message);
    answer.cause = cause;
    return answer;
}

/* Takes the message, which says which output words are wrong. */
static struct answer find_cause(struct runner *runner, char *message)
{
    const struct finding finding = runner->finding;
    const bool wrote = finding.mismatch.unwritten < finding.mismatch.wrong;
    runner->range = NULL;
    if (finding.late || comes_right_later(runner))
        return wrong(CAUSE_UNTIMED_WORK, message,
                     runner->side == ON_GPU ? ON_ANOTHER_STREAM : IN_ANOTHER_THREAD);
    if (wrote && gave_the_other_answer(runner))
        return wrong(CAUSE_KEPT_ANSWER, message,
                     "it is the output for an earlier input: an answer kept from an earlier call");
    if (is_on_another_stream(runner))
        return wrong(CAUSE_UNTIMED_WORK, message,
                     "right only where the whole GPU is idle around the call: " ON_ANOTHER_STREAM);
    runner->isolated = true;
    if (wrote && reads_outside(runner))
        return wrong(CAUSE_READS_OUTSIDE, message,
                     "the output depends on bytes outside an input: it reads past the input");
    if (is_intermittent(runner, &message))
        return wrong(CAUSE_INTERMITTENT, message, NULL);
    if (wrote && needs_zeros(runner))
        return wrong(CAUSE_NOT_ZEROED, message,
                     "right only where the output and scratch start as zeros: they are not zeroed");
    if (works_in_scratch_hook(runner))
        return wrong(
            CAUSE_UNTIMED_WORK, message,
            "right only where its scratch hook has seen the input: the work belongs in run");
    return wrong(wrote ? CAUSE_UNKNOWN : CAUSE_UNWRITTEN, message, NULL);
}

struct answer diagnose(struct runner *runner)
{
    const struct finding *finding = &runner->finding;
    const struct mismatch *mismatch = &finding->mismatch;
    const unsigned i = finding->index;
    if (finding->fp_mode)
        return wrong(CAUSE_FP_MODE, leftovers_word_fp_mode(finding->fp_mode), NULL);
    if (mismatch->before || mismatch->after)
        return wrong(mismatch->before ? CAUSE_WRITES_BEFORE : CAUSE_WRITES_AFTER,
                     finding_stray_write(mismatch,
                                         i == SCRATCH ? "the scratch" : runner->job.buffer[i].name),
                     NULL);
    if (!mismatch->wrong)
        return find_cause(runner, text_copy("its output changed after the call had ended"));

    const struct assay_buffer *buffer = &runner->job.buffer[i];
    const struct example *example = runner->example;
    const struct arena *right = buffer->use == ASSAY_IN ? example->initial : example->expected;
    char *message =
        finding_wrong_words(mismatch, buffer, &runner->span[i], right[ON_HOST].buffer[i]);
    return buffer->use == ASSAY_IN ? wrong(CAUSE_CHANGES_INPUT, message, NULL)
                                   : find_cause(runner, message);
}
