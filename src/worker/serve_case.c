#include "worker/serve_case.h"

#include "base/fp_mode.h"
#include "plugin/registry.h"
#include "worker/bound.h"
#include "worker/checks.h"
#include "worker/diagnose.h"
#include "worker/emit.h"
#include "worker/handover.h"
#include "worker/in_turn.h"
#include "worker/leftovers.h"
#include "worker/measure.h"
#include "worker/phase.h"
#include "worker/trace.h"
#include "worker/weakness.h"

/* A reference that leaves words unwritten, or whose answer varies, would fail a right variant. So
 * before one is blamed, the reference must give its own answer again, over other poison. */
static void confirm_reference(struct workspace *workspace, uint64_t draw, struct answer *answer)
{
    struct runner runner;
    phase_during(BLAME_SUITE, workspace->stand_in ? "in the suite's stand-in" : "in the reference");
    if (runner_open(&runner, workspace,
                    workspace->stand_in ? workspace->stand_in : &reference_variant) == 0 &&
        runner_use(&runner, draw) == 0 && runner_call(&runner) == WRONG) {
        answer_free(answer);
        *answer = diagnose(&runner);
        answer->blame = BLAME_SUITE;
    }
    runner_close(&runner);
}

static struct answer wrong_answer(struct runner *runner)
{
    const struct phase phase = phase_current();
    struct answer answer = {};
    /* The GPU's copy of the right answer is within reach of a stray write. */
    if (runner->example->is_only_on_gpu &&
        !example_get(runner->workspace, runner->example->draw, ON_HOST, &answer))
        return answer;
    phase_during(phase.blame, "while a wrong answer was examined");
    answer = diagnose(runner);
    answer.blame = phase.blame;
    const bool may_be_right = answer.cause == CAUSE_UNKNOWN || answer.cause == CAUSE_UNWRITTEN ||
                              answer.cause == CAUSE_NOT_ZEROED ||
                              answer.cause == CAUSE_INTERMITTENT;
    if (runner->device->ops->drain(runner->device))
        answer.result = CRASH;
    else if (runner->side == ON_HOST && leftovers_have_threads())
        answer.ends_worker = true; /* they could write into the next case's buffers */
    else if (may_be_right && phase.blame == BLAME_VARIANT)
        confirm_reference(runner->workspace, phase.draw, &answer);
    answer.draw = phase.draw;
    if (runner->workspace->stand_in && may_be_right)
        text_append(&answer.message, "; what is expected comes from the stand-in, %s",
                    runner->workspace->stand_in->name);
    return answer;
}

/* The first call may be wrong, and the case must still be profiled. */
static int profile(struct runner *runner, const char *name)
{
    trace_push("warm-up");
    const int first = runner_call_alone(runner);
    const struct finding finding = runner->finding;
    trace_pop();
    if (first && first != WRONG)
        return first;
    runner->range = name;
    runner->inputs_in_place = false;
    const int status = runner_call_alone(runner);
    if (!status) {
        runner->finding = finding;
        runner->finding.superseded = true;
    }
    return status ? status : first;
}

static int emit(const struct worker *worker, const struct arena *outputs, bool hex)
{
    struct assay_job job = workspace_job(&worker->workspace, outputs->buffer, 0);
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++)
        job.buffer[i].count = worker->workspace.own.valid[i];
    const struct phase before = phase_enter((struct phase){
        .text = "while its output was written", .blame = BLAME_MACHINE, .waits = true});
    const int status = emit_outputs(worker->output, &job, hex);
    phase_enter(before);
    return status;
}

static int call_and_emit(const struct worker *worker, struct runner *runner, bool hex)
{
    const int status = runner_call(runner);
    if (status && status != WRONG)
        return status;
    return runner_fetch(runner) || emit(worker, &worker->workspace.work[ON_HOST], hex) ? -1
                                                                                       : status;
}

static int call_variant(struct worker *worker, struct runner *runner, const struct order *order,
                        struct answer *answer)
{
    int status;
    switch (order->mode) {
    case MODE_TIME:
        return measure(runner, order->sampling, &answer->measurement);
    case MODE_CHECK:
        answer->unfenced = !runner->device->can_fence && checks_want_fences(&runner->job);
        status = checks_run(runner, order);
        answer->uncontended = runner->hogs && runner->hogs_left == runner->hogs;
        return status;
    case MODE_BARE_CALL:
        return runner_call_bare(runner);
    case MODE_PROFILE:
        return profile(runner, order->name);
    default:
        return call_and_emit(worker, runner, order->hex);
    }
}

/* For what a runner's function has returned. */
static struct answer failure_of(struct runner *runner, int status)
{
    if (status != NO_EXAMPLE)
        return status == WRONG ? wrong_answer(runner) : diagnose_error(runner->device, status);
    const struct answer failure = runner->failure;
    runner->failure = (struct answer){};
    return failure;
}

static struct answer try_variant(struct worker *worker, const struct assay_variant *variant,
                                 const struct order *order)
{
    /* Waking OpenMP's threads could slow a case that is timed on one core. */
    const bool minds_threads =
        variant->where == ASSAY_CORES || (variant->where == ASSAY_CORE && order->mode != MODE_TIME);
    struct runner runner;
    struct answer answer = {};
    int status = runner_open(&runner, &worker->workspace, variant);
    if (variant->where == ASSAY_CORES)
        leftovers_reset_fp_modes();
    if (!status)
        status = call_variant(worker, &runner, order, &answer);
    answer.compile_time = runner.compile_time;
    const char *fp_mode = minds_threads ? leftovers_reset_fp_modes() : NULL;
    if (fp_mode && (!status || status == WRONG)) {
        runner.finding.fp_mode = fp_mode;
        status = WRONG;
    }

    if (status) {
        answer_free(&answer);
        answer = failure_of(&runner, status);
    }
    runner_close(&runner);
    return answer;
}

static struct answer set_up(struct worker *worker, const struct assay_variant *variant,
                            struct device *device)
{
    if (!variant->setup || variant_list_has(&worker->set_up, variant))
        return (struct answer){};
    const int status = variant->setup();
    fp_mode_reset();
    leftovers_restore();
    if (runner_check_hook(device, "setup", status) || device->ops->drain(device))
        return diagnose_error(device, HOOK_FAILED);
    LIST_ADD(&worker->set_up, variant);
    return (struct answer){};
}

static struct device *device_of(const struct workspace *workspace,
                                const struct assay_variant *variant)
{
    return workspace->device[variant->where == ASSAY_CUDA ? ON_GPU : ON_HOST];
}

static struct answer rank_variants(struct worker *worker, const struct order *order)
{
    struct workspace *workspace = &worker->workspace;
    const struct suite *suite = registry_suite(worker->registry, workspace->suite->name);
    const size_t count = order->words.count;
    struct runner *runners = must(calloc(count, sizeof *runners));
    struct place *places = must(calloc(count, sizeof *places));
    struct answer answer = {};
    size_t opened = 0;
    int status = 0;
    while (opened < count && !status && !answer_failed(&answer)) {
        const char *word = order->words.at[opened];
        const struct assay_variant *variant = suite_variant(suite, word + 1);
        in_turn_announce(opened);
        answer = set_up(worker, variant, device_of(workspace, variant));
        if (answer_failed(&answer))
            break;
        status = runner_open(&runners[opened], workspace, variant);
        runners[opened++].finish_apart = *word == FINISH_APART;
    }
    if (!status && !answer_failed(&answer))
        status = in_turn_rank(runners, count, order, places);
    const size_t candidate = phase_current().candidate;
    if (status)
        answer = failure_of(&runners[candidate], status);
    else if (!answer_failed(&answer))
        packet_bytes(&answer.payload, places, count * sizeof *places);
    answer.candidate = candidate;
    for (size_t i = 0; i < opened; i++)
        runner_close(&runners[i]);
    free(places);
    free(runners);
    return answer;
}

/* Special values may have no usable answer. `answer` has the suite's failure where there is no
 * example, and is replaced. */
static bool is_left_out(const struct workspace *workspace, const struct example *example,
                        struct answer *answer)
{
    const char *why =
        !example ? (answer->cause == CAUSE_JUDGE_REFUSES
                        ? "the suite's judge refuses the right answer for these special values"
                        : NULL)
        : bound_overflows(workspace, example)
            ? "the right answer for these special values overflows, or is undefined"
            : NULL;
    if (why) {
        answer_free(answer);
        *answer = answer_of(SKIPPED_CASE, BLAME_SUITE, text_copy(why));
    }
    return why;
}

/* With the workload in hand. */
static struct answer serve(struct worker *worker, const struct assay_variant *variant,
                           struct device *device, const struct order *order)
{
    struct workspace *workspace = &worker->workspace;
    struct answer answer = {};
    if (workspace->stand_in) {
        const struct phase before = phase_during(BLAME_SUITE, "in the suite's stand-in");
        answer = set_up(worker, workspace->stand_in, device_of(workspace, workspace->stand_in));
        phase_enter(before);
        if (answer_failed(&answer))
            return answer;
    }
    const struct example *example = example_own(workspace, &answer);
    if (workspace->special && order->mode != MODE_EMIT && is_left_out(workspace, example, &answer))
        return answer;
    if (!example)
        return answer;
    if (order->mode == MODE_EMIT && variant == &reference_variant)
        return emit(worker, &example->expected[ON_HOST], order->hex)
                   ? answer_of_error(HOOK_ERROR, BLAME_MACHINE)
                   : answer;
    if (order->mode == MODE_RANK)
        return rank_variants(worker, order);

    const double reference_time = example->reference_time;
    char *weakness = order->mode == MODE_TIME || order->mode == MODE_CHECK
                         ? weakness_of(workspace, example)
                         : NULL;
    if (weakness && order->mode == MODE_TIME) {
        answer = answer_of(HOOK_ERROR, BLAME_SUITE, weakness);
        answer.cause = CAUSE_WEAK_CHECK;
        answer.draw = example->draw;
        return answer;
    }
    if (order->mode == MODE_TIME && variant == &reference_variant &&
        measure_by_example(workspace, order->sampling, &answer.measurement))
        return answer;
    answer = set_up(worker, variant, device);
    if (!answer_failed(&answer))
        answer = try_variant(worker, variant, order);
    answer.weakness = weakness;
    answer.reference_time = reference_time;
    return answer;
}

static const char *ask_declines(const struct assay_variant *variant, struct assay_job job)
{
    if (!variant->declines)
        return NULL;
    job.arg = variant->arg;
    job.misuse = phase_misuse;
    phase_during(BLAME_VARIANT, "in its declines hook");
    const char *why = variant->declines(&job);
    fp_mode_reset();
    return why;
}

struct answer serve_case(struct worker *worker, const struct order *order)
{
    struct workspace *workspace = &worker->workspace;
    struct workload workload;
    struct assay_job job;
    const struct assay_variant *variant =
        case_parse(worker->registry, worker->input, order->name, &workload);
    if (!variant)
        return answer_of_error(HOOK_ERROR, BLAME_MACHINE);
    phase_enter((struct phase){.text = "in the suite's plan hook",
                               .blame = BLAME_SUITE,
                               .draw = workload_draw(&workload)});
    if (workload_plan(&workload, &job))
        return phase_failure(HOOK_ERROR,
                             text_format("%s, though it took the workload before,", error_text()));
    fp_mode_reset();

    const char *declined = ask_declines(variant, job);
    struct device *device = device_of(workspace, variant);
    if (declined || !device)
        return answer_of(SKIPPED_CASE, BLAME_VARIANT,
                         text_copy(declined ? declined : "there is no GPU"));

    const struct assay_variant *stand_in =
        order->stand_in ? suite_variant(workload.suite, workload.suite->about->stand_in) : NULL;
    if (stand_in && ask_declines(stand_in, job))
        stand_in = NULL;
    phase_during(variant == &reference_variant ? BLAME_SUITE : BLAME_VARIANT, "");
    workspace_take(workspace, &workload, &job, order->lean, stand_in);
    if (order->cores)
        leftovers_use_cores(order->cores);
    handover_take(workspace, order);
    struct answer answer = order->mode == MODE_MAKE ? handover_make(workspace, order)
                                                    : serve(worker, variant, device, order);
    if (answer_failed(&answer) && answer.cause != CAUSE_WEAK_CHECK)
        workspace_forget(workspace);
    answer.ends_worker |= answer.result == CRASH;
    free(registry_take_message());
    return answer;
}
