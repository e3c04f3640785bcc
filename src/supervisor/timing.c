#include "supervisor/timing.h"

#include <sys/param.h>

#include "report/fields.h"
#include "supervisor/progress.h"
#include "supervisor/rows.h"

/* Bytes past which the reference and CPU peers get one sample. */
enum { ONCE_ABOVE = 16 << 20 };

static bool is_timed_once(const struct selected *selected, const struct assay_variant *variant)
{
    bool is_yardstick = variant == &reference_variant ||
                        (variant->role == ASSAY_PEER && variant->where != ASSAY_CUDA);
    return is_yardstick && workload_size(&selected->workload) > ONCE_ABOVE &&
           !variant_list_has(&selected->named, variant);
}

/* Of two times for a case the faster stands, since noise only adds; but a failure always stands. */
static enum progress_made time_case(struct timing *timing, const struct selected *selected,
                                    const struct assay_variant *variant)
{
    json_t *answer =
        session_ask(timing->session, selected, variant,
                    json_pack("{ss sb}", "mode", "time", "once", is_timed_once(selected, variant)));
    if (!answer)
        return STOPPED;
    const char *list;
    json_t *row =
        rows_from_answer(timing->session, timing->context, selected, variant, answer, &list);
    const json_t *earlier = journal_find(timing->journal, member_text(row, "name"), "benchmarks");
    const bool machine_failed = session_exit_code(answer) == EXIT_TROUBLE;
    enum progress_made made = answer_is(answer, "skipped") ? SKIPPED : TIMED;

    timing->machine_failed |= machine_failed;
    if (earlier && answer_is(answer, "right") && rows_time(earlier) <= rows_time(row))
        json_decref(row);
    else if (journal_add(timing->journal, list, row, !machine_failed))
        made = JOURNAL_FAILED;
    json_decref(answer);
    return made;
}

enum progress_made timing_run(struct timing *timing, const json_t *again)
{
    const struct selection *selection = timing->session->selection;
    struct progress progress = progress_start(selection, 0.03);
    enum progress_made made = TIMED;
    LIST_EACH(selected, &selection->workloads) {
        for (size_t i = 0; i < selected->variants.count && made >= TIMED; i++) {
            char *name = case_name(&selected->workload, selected->variants.at[i]);
            bool is_due = again ? json_object_get(again, name) != NULL
                                : !journal_find(timing->journal, name, NULL);
            free(name);
            progress_step(&progress, selected, selected->variants.at[i]);
            made = is_due ? time_case(timing, selected, selected->variants.at[i]) : SKIPPED;
            if (made == SKIPPED)
                progress_discount(&progress, selected);
        }
    }
    progress_clear(&progress);
    return MIN(made, TIMED);
}
