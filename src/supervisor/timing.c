#include "supervisor/timing.h"

#include <sys/param.h>

#include "supervisor/progress.h"
#include "supervisor/replay.h"
#include "supervisor/rows.h"

/* A case that the machine kept from running is tried again on --resume. */
static int enter_skip(struct timing *timing, const char *name, const struct answer *answer)
{
    if (!answer_failed(answer))
        return journal_add(timing->journal, "skipped", rows_skipped(name, answer->message), true);
    char *reason = text_format("the harness could not run it: %s", answer->message);
    timing->machine_failed = true;
    const int status = journal_add(timing->journal, "skipped", rows_skipped(name, reason), false);
    free(reason);
    return status;
}

static int enter_unchecked(struct timing *timing, const char *name)
{
    return journal_add(timing->journal, "skipped", rows_skipped(name, SUITE_FAILED), true);
}

static int enter_failure(struct timing *timing, const char *name, struct failure failure)
{
    char *blamed = case_name(&failure.workload, failure.variant);
    char *replay = replay_find(timing->session, &failure, MODE_TIME, NULL);
    int status = journal_add(timing->journal, "failures",
                             rows_failed(blamed, answer_word(&failure.answer),
                                         failure.answer.message, failure.answer.traceback, replay),
                             true);
    if (!status && strcmp(blamed, name) != 0)
        status = enter_unchecked(timing, name);
    answer_free(&failure.answer);
    free(replay);
    free(blamed);
    return status;
}

/* Of two times for a case the faster stands, since noise only adds; but a failure always stands. */
static int enter_answer(struct timing *timing, const struct selected *selected,
                        const struct assay_variant *variant, const char *name,
                        struct answer *answer)
{
    if (session_exit_code(answer) == EXIT_WRONG)
        return enter_failure(timing, name,
                             session_failure(timing->session, selected, variant, answer));
    if (answer->result != RIGHT_ANSWER)
        return enter_skip(timing, name, answer);
    const struct measurement *measured = &answer->measurement;
    LIST_ADD(&timing->timed,
             (struct timed){selected, variant, measured->remembers, measured->finish_apart});
    const json_t *earlier = journal_find(timing->journal, name, "benchmarks");
    json_t *row = rows_timed(timing->context, &selected->workload, variant, &answer->measurement);
    if (!earlier || rows_are_faster(row, earlier))
        return journal_add(timing->journal, "benchmarks", row, true);
    json_decref(row);
    return 0;
}

static bool reference_has_failed(const struct timing *timing, const struct selected *selected)
{
    char *name = case_name(&selected->workload, &reference_variant);
    const bool has_failed = journal_find(timing->journal, name, "failures");
    free(name);
    return has_failed;
}

static enum progress_made time_case(struct timing *timing, const struct selected *selected,
                                    const struct assay_variant *variant, const char *name)
{
    if (variant != &reference_variant && reference_has_failed(timing, selected))
        return enter_unchecked(timing, name) ? JOURNAL_FAILED : SKIPPED;
    struct order order = {.mode = MODE_TIME, .sampling = selected_sampling(selected, variant)};
    makers_before_case(&timing->makers, selected, variant, &order);
    struct answer answer;
    if (session_ask(timing->session, selected, variant, order, &answer))
        return STOPPED;
    const enum progress_made made = answer.result == SKIPPED_CASE ? SKIPPED : TIMED;
    if (answer.result == RIGHT_ANSWER && timing->session->selection->request->ranks)
        precompile_later_cases(&timing->precompiler, timing->session, selected, variant,
                               answer.compile_time);
    const int status = enter_answer(timing, selected, variant, name, &answer);
    answer_free(&answer);
    return status ? JOURNAL_FAILED : made;
}

static int enter_lost_plugins(struct timing *timing)
{
    int status = 0;
    LIST_EACH(lost, &timing->session->selection->registry.lost) {
        char *replay = replay_loading(timing->session, &lost->plugin);
        status =
            status ||
            journal_add(timing->journal, "failures",
                        rows_failed(lost->name, lost->kind, lost->message, NULL, replay), false);
        free(replay);
    }
    return status;
}

int timing_report(const struct timing *timing, bool complete, const char *name,
                  struct report *report)
{
    json_t *root = json_pack("{si sb sO}", "format", REPORT_FORMAT, "complete", complete, "context",
                             timing->context);
    json_t *lists = journal_lists(timing->journal);
    rows_relate(json_object_get(lists, "benchmarks"));
    json_object_update_new(root, report_rounded(lists));
    return report_adopt(report, root, name);
}

enum progress_made timing_run(struct timing *timing, const json_t *again)
{
    const struct selection *selection = timing->session->selection;
    struct progress progress = progress_start(selection, 0.03);
    enum progress_made made = enter_lost_plugins(timing) ? JOURNAL_FAILED : TIMED;
    LIST_EACH(selected, &selection->workloads) {
        for (size_t i = 0; i < selected->variants.count && made >= TIMED; i++) {
            char *name = case_name(&selected->workload, selected->variants.at[i]);
            bool is_due = again ? json_object_get(again, name) != NULL
                                : !journal_find(timing->journal, name, NULL);
            progress_step(&progress, selected, selected->variants.at[i]);
            made = is_due ? time_case(timing, selected, selected->variants.at[i], name) : SKIPPED;
            makers_after_case(&timing->makers, selected, i);
            free(name);
            if (made == SKIPPED)
                progress_discount(&progress, selected);
        }
    }
    progress_clear(&progress);
    return MIN(made, TIMED);
}
