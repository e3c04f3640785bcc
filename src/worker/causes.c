#include "worker/causes.h"

#include <unistd.h>

#include "base/number.h"
#include "worker/leftovers.h"
#include "worker/trace.h"

#define ON_ANOTHER_STREAM "the work goes to another stream than job->stream"
#define IN_ANOTHER_THREAD "a thread of it is still at work after run returns"
#define ROUNDING_VARIES "its rounding varies from call to call, and at times passes the bound"

/* Calls that take longer are too dear to repeat by the dozen. */
#define QUICK_CALL_NS 5e6

/* An error of more times its bound is no rounding. */
#define ROUNDING_SHARE 16

/* A race that is wrong in fewer of the contended calls is too rare to shrink. */
enum { CONTENDED_CALLS = 128, ENOUGH_WRONG = 3 };

enum { SHARED_TRIES = 5 };

/* Each test returns whether the failure is of its kind. One that cannot be made says no. */

/* This and the next look at the outputs as the wrong call left them. */
static bool gave_the_other_answer(struct runner *runner)
{
    const struct workspace *workspace = runner->workspace;
    const struct example *other =
        runner->example == &workspace->own ? &workspace->other : &workspace->own;
    return other->made && (runner->side == ON_HOST ? !other->is_only_on_gpu : other->uploaded) &&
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

/* Whether gated calls give one output on zeros in shared memory, twice, and another on its poison.
 */
static bool follows_shared_memory(struct runner *runner)
{
    static const enum shared_fill fills[] = {SHARED_ZEROS, SHARED_HUGE, SHARED_ZEROS};
    const struct workspace *workspace = runner->workspace;
    const unsigned calls = runner->calls;
    uint64_t outputs[COUNT_OF(fills)];
    for (size_t i = 0; i < COUNT_OF(fills); i++) {
        runner->shared = fills[i];
        runner->calls = calls;
        runner_round(runner, &(struct round){.samples = 2, .gate = runner_gate(runner)});
        outputs[i] =
            runner_fetch(runner) ? 0 : example_checksum(workspace, &workspace->work[ON_HOST]);
    }
    runner->shared = SHARED_AS_IT_IS;
    return outputs[0] == outputs[2] && outputs[0] != outputs[1];
}

static bool has_wrong_words(const struct sample *sample)
{
    for (unsigned i = 0; i < SAMPLE_SPANS; i++) {
        if (sample->mismatch[i].wrong)
            return true;
    }
    return false;
}

/* Behind the gate, such work is wrong in any few calls that follow each other closely. A fault that
 * strikes by chance would show as often in the isolated calls, of which there are more. A race may
 * need close calls too, but it leaves no word unwritten, and does not always hit the first call, as
 * work that starts before the gate opens does. */
static bool is_on_another_stream(struct runner *runner, bool leaves_unwritten)
{
    if (runner->side != ON_GPU)
        return false;
    unsigned wrong_rounds = 0;
    unsigned wrong_at_once = 0;
    unsigned calls = 8;
    /* Poison in shared memory may not outlast an idle moment on a GPU that other processes use. */
    runner->shared = SHARED_ZEROS;
    for (int tries = 0; tries < 6 && wrong_rounds < 4; tries++) {
        runner->isolated = true;
        if (runner_round(runner, &(struct round){.samples = tries ? 2 * calls : 1}))
            return false;
        calls = runner->call_time < QUICK_CALL_NS ? 8 : 2;
        runner->isolated = false;
        struct round round = {.samples = calls, .gate = runner_gate(runner)};
        if (runner_round(runner, &round) != WRONG)
            continue;
        if (runner->finding.late)
            return true;
        wrong_rounds++;
        wrong_at_once += has_wrong_words(&round.sample[0]) || 4 * runner->wrong_calls >= 3 * calls;
        leaves_unwritten |= runner->finding.mismatch.unwritten > 0;
    }
    return wrong_rounds == 4 && (leaves_unwritten || runner->judges ||
                                 (wrong_at_once == 4 && !follows_shared_memory(runner)));
}

/* CUPTI's records rule another stream out, however much a race may look like one. */
static bool keeps_to_its_stream(struct runner *runner)
{
    struct device *gpu = runner->device;
    if (trace_is_profiled() || gpu->ops->record(gpu, true))
        return false;
    runner_call_alone(runner);
    const bool keeps = gpu->ops->saw_one_stream();
    gpu->ops->record(gpu, false);
    return keeps;
}

/* Sets one thing to its first or its second state. */
typedef void knob(struct runner *runner, bool second);

static void turn_shared_nan(struct runner *runner, bool second)
{
    runner->shared = second ? SHARED_NAN : SHARED_ZEROS;
}

static void turn_shared_huge(struct runner *runner, bool second)
{
    runner->shared = second ? SHARED_HUGE : SHARED_ZEROS;
}

static void turn_after_inputs(struct runner *runner, bool second)
{
    runner_poison_around_inputs(runner, POISON_A, second ? POISON_B : POISON_A);
}

static void turn_before_inputs(struct runner *runner, bool second)
{
    runner_poison_around_inputs(runner, second ? POISON_B : POISON_A, POISON_A);
}

static void turn_zeros(struct runner *runner, bool second)
{
    runner->zeroed = !second;
}

/* The states of a knob, call by call. They have no period, which a race might fall in step with. */
static const bool turns[] = {0, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0, 1, 1, 1, 0, 0};

static bool is_quick(const struct runner *runner)
{
    return runner->call_time < 20 * QUICK_CALL_NS;
}

/* Whether one state always gives one output, and the other never gives that. With `must_be_right`,
 * the first state must give the right answer and the second a wrong one. */
static bool depends_on(struct runner *runner, knob *turn, bool must_be_right)
{
    const struct workspace *workspace = runner->workspace;
    const unsigned calls = runner->calls;
    const size_t count = is_quick(runner) ? COUNT_OF(turns) : 6;
    uint64_t outputs[COUNT_OF(turns)];
    bool is_constant[2] = {true, true};
    bool depends = true;
    for (size_t i = 0; i < count && depends; i++) {
        turn(runner, turns[i]);
        runner->calls = calls; /* the same poison each time */
        const int status = runner_round(
            runner, &(struct round){.samples = 1,
                                    .gate = runner->isolated ? GATE_NONE : runner_gate(runner)});
        depends = (!status || status == WRONG) && !runner_fetch(runner) &&
                  (!must_be_right || turns[i] == (status == WRONG));
        if (must_be_right || !depends)
            continue;
        outputs[i] = status ? example_checksum(workspace, &workspace->work[ON_HOST]) : 0;
        for (size_t k = 0; k < i; k++) {
            is_constant[turns[i]] &= turns[k] != turns[i] || outputs[k] == outputs[i];
            depends &= turns[k] == turns[i] || outputs[k] != outputs[i];
        }
        depends &= is_constant[0] || is_constant[1];
    }
    runner->shared = SHARED_AS_IT_IS;
    runner->zeroed = false;
    return depends;
}

/* Another process that takes its turn on the GPU between the poison and the call undoes the poison.
 * Behind the gate that is rare, and a further try gets past it. */
static bool reads_shared_memory(struct runner *runner)
{
    bool reads = false;
    runner->isolated = false;
    for (int tries = 0;
         runner->side == ON_GPU && !reads && (!tries || (tries < SHARED_TRIES && is_quick(runner)));
         tries++)
        reads = depends_on(runner, turn_shared_nan, false) ||
                depends_on(runner, turn_shared_huge, false);
    return reads;
}

/* NULL, or on which side of an input it reads. */
static const char *reads_outside(struct runner *runner)
{
    const enum pattern before = runner->before_inputs;
    const enum pattern after = runner->after_inputs;
    const char *side = depends_on(runner, turn_after_inputs, false)    ? "past"
                       : depends_on(runner, turn_before_inputs, false) ? "before"
                                                                       : NULL;
    runner_poison_around_inputs(runner, before, after);
    return side;
}

static bool works_in_untimed_hook(struct runner *runner)
{
    return (runner->variant->scratch || runner->variant->prepare) && runner_call(runner) == WRONG &&
           runner_show_input_to_hooks(runner) == 0 && runner_call(runner) == 0;
}

static bool is_right_elsewhere(struct runner *runner)
{
    return runner->placement != GUARDED && runner_place(runner, GUARDED) == 0 &&
           runner_round(runner, &(struct round){.samples = 4}) == 0;
}

/* Whether the words that were wrong only just missed a tolerance, as they do where atomics add up
 * floats in another order each time. */
static bool is_rounding(const struct finding *finding)
{
    return finding->mismatch.worst > 1 && finding->mismatch.worst < ROUNDING_SHARE &&
           !finding->mismatch.unwritten;
}

static bool is_intermittent(struct runner *runner, bool rounds, char **message)
{
    const uint64_t deadline = number_now() + 100000000;
    unsigned calls = 1;
    unsigned wrong = 1;
    for (; calls < 40 && (calls < 3 || number_now() < deadline); calls++) {
        const int status = runner_call(runner);
        if (status && status != WRONG)
            return false;
        wrong += status == WRONG;
        rounds &= !status || is_rounding(&runner->finding);
    }
    if (wrong < calls)
        text_append(message, "; wrong in only %u of %u calls: %s", wrong, calls,
                    rounds ? ROUNDING_VARIES : "a race, or state kept between calls");
    return wrong < calls;
}

/* How many of so many gated calls are wrong; it makes fewer where they are slow. */
static unsigned count_wrong(struct runner *runner, unsigned *calls, bool *rounds)
{
    const uint64_t deadline = number_now() + 500000000;
    unsigned made = 0;
    unsigned wrong = 0;
    for (; made < *calls && (!made || number_now() < deadline);) {
        struct round round = {.samples =
                                  runner->call_time < QUICK_CALL_NS && !runner->judges ? 16 : 1,
                              .gate = runner_gate(runner)};
        const int status = runner_round(runner, &round);
        if (status && status != WRONG)
            break;
        made += round.samples;
        wrong += status ? runner->wrong_calls : 0;
        *rounds &= !status || is_rounding(&runner->finding);
    }
    *calls = made;
    return wrong;
}

/* CAUSE_UNKNOWN where the variant is wrong without a hog too. */
static enum cause find_race(struct runner *runner, char **message)
{
    const double limit = runner->hog_limit;
    unsigned calls = CONTENDED_CALLS / 2;
    bool rounds = is_rounding(&runner->finding);
    runner->hog_limit = 0;
    if (count_wrong(runner, &calls, &rounds))
        return CAUSE_UNKNOWN;

    runner->hog_limit = limit;
    calls = CONTENDED_CALLS;
    const unsigned wrong = count_wrong(runner, &calls, &rounds);
    runner->hog_limit = 0;
    text_append(message, "; it shows only under contention, in %u of %u calls", wrong + 1,
                calls + 1);
    if (wrong)
        text_append(message, ": %s",
                    rounds ? ROUNDING_VARIES : "a race, such as a missing barrier or fence");
    return wrong >= ENOUGH_WRONG ? CAUSE_CONTENTION : CAUSE_RARE_CONTENTION;
}

static enum cause because(char **message, enum cause cause, const char *words)
{
    text_append(message, "; %s", words);
    return cause;
}

/* With the GPU idle around each call, so that only the knob changes. */
static enum cause find_in_isolation(struct runner *runner, const struct finding *finding,
                                    char **message)
{
    const bool wrote = finding->mismatch.unwritten < finding->mismatch.wrong || *finding->verdict;
    const char *side;
    runner->isolated = true;
    if (wrote && (side = reads_outside(runner))) {
        text_append(message,
                    "; the output depends on bytes outside an input: it reads %s the input", side);
        return CAUSE_READS_OUTSIDE;
    }
    if (is_intermittent(runner, is_rounding(finding), message))
        return CAUSE_INTERMITTENT;
    if (wrote && depends_on(runner, turn_zeros, true))
        return because(
            message, CAUSE_NOT_ZEROED,
            "right only where the output and scratch start as zeros: they are not zeroed");
    if (works_in_untimed_hook(runner)) {
        text_append(message,
                    "; right only where its %s hook has seen the input: the work belongs in run",
                    runner->variant->prepare ? "prepare" : "scratch");
        return CAUSE_UNTIMED_WORK;
    }
    if (is_right_elsewhere(runner))
        return because(message, CAUSE_PLACEMENT,
                       "right with its buffers at other addresses: it depends on where they lie, "
                       "or how they are aligned");
    return wrote ? CAUSE_UNKNOWN : CAUSE_UNWRITTEN;
}

enum cause causes_find(struct runner *runner, char **message)
{
    const struct finding finding = runner->finding;
    const bool wrote = finding.mismatch.unwritten < finding.mismatch.wrong || *finding.verdict;
    enum cause cause;
    runner->range = NULL;
    if (finding.late || comes_right_later(runner))
        return because(message, CAUSE_UNTIMED_WORK,
                       runner->side == ON_GPU ? ON_ANOTHER_STREAM : IN_ANOTHER_THREAD);
    if (runner->hog_limit > 0 && (cause = find_race(runner, message)))
        return cause;
    if (wrote && gave_the_other_answer(runner))
        return because(
            message, CAUSE_KEPT_ANSWER,
            "it is the output for an earlier input: an answer kept from an earlier call");
    const bool is_elsewhere = !is_rounding(&finding) &&
                              is_on_another_stream(runner, finding.mismatch.unwritten > 0) &&
                              !keeps_to_its_stream(runner);
    runner->shared = SHARED_AS_IT_IS;
    if (is_elsewhere)
        return because(
            message, CAUSE_UNTIMED_WORK,
            "right only where the whole GPU is idle around the call: " ON_ANOTHER_STREAM);
    if (reads_shared_memory(runner))
        return because(message, CAUSE_SHARED_MEMORY,
                       "the output depends on what shared memory held before: it reads shared "
                       "memory that it has not written");
    return find_in_isolation(runner, &finding, message);
}
