#include "supervisor/ranker.h"

#include "base/contest.h"
#include "case/candidate.h"
#include "check/sweep.h"
#include "report/ranking.h"
#include "supervisor/replay.h"
#include "supervisor/rows.h"
#include "supervisor/search.h"

struct ranker {
    struct timing *timing;
    variant_list barred, checked;
    enum progress_made made; /* TIMED while all goes well */
};

static void enter(struct ranker *ranker, const char *list, json_t *row)
{
    if (journal_add(ranker->timing->journal, list, row, true))
        ranker->made = JOURNAL_FAILED;
}

/* NULL where the case is not in that list of the journal. */
static const json_t *row_of(const struct ranker *ranker, const struct selected *selected,
                            const struct assay_variant *variant, const char *list)
{
    char *name = case_name(&selected->workload, variant);
    const json_t *row = journal_find(ranker->timing->journal, name, list);
    free(name);
    return row;
}

static void bar(struct ranker *ranker, const struct assay_variant *variant)
{
    variant_list_add(&ranker->barred, variant);
    LIST_EACH(selected, &ranker->timing->session->selection->workloads) {
        char *name = case_name(&selected->workload, variant);
        if (variant_list_has(&selected->variants, variant) &&
            journal_find(ranker->timing->journal, name, "benchmarks"))
            enter(ranker, "skipped", rows_skipped(name, "it fails another case, so it cannot win"));
        free(name);
    }
}

static void bar_for(struct ranker *ranker, const struct failure *failure, const char *replay)
{
    char *name = case_name(&failure->workload, failure->variant);
    enter(ranker, "failures",
          rows_failed(name, answer_word(&failure->answer), failure->answer.message,
                      failure->answer.traceback, replay));
    free(name);
    if (failure->variant != &reference_variant)
        bar(ranker, failure->variant);
}

static void bar_failed(struct ranker *ranker)
{
    LIST_EACH(selected, &ranker->timing->session->selection->workloads) {
        LIST_EACH(variant, &selected->variants) {
            if (*variant != &reference_variant && row_of(ranker, selected, *variant, "failures"))
                bar(ranker, *variant);
        }
    }
}

/* Takes the fields. */
static void amend(struct ranker *ranker, const struct selected *selected,
                  const struct assay_variant *variant, json_t *fields)
{
    json_t *row = json_copy((json_t *)row_of(ranker, selected, variant, "benchmarks"));
    json_object_update_new(row, fields);
    enter(ranker, "benchmarks", row);
}

static void enter_places(struct ranker *ranker, const struct selected *selected,
                         const variant_list *candidates, struct packet *places)
{
    const struct registry *registry = &ranker->timing->session->selection->registry;
    LIST_EACH(variant, candidates) {
        struct place place;
        PACKET_VALUE(places, place);
        char *title = candidate_title(registry, *variant);
        amend(ranker, selected, *variant,
              json_pack("{si sf s[ff] sI ss so}", "rank", place.rank, "rank_ratio", place.ratio,
                        "rank_interval", place.interval[0], place.interval[1], "rank_rounds",
                        (json_int_t)place.rounds, "ranked_by",
                        place.by_kernel_time ? "kernel_time" : "real_time", "candidate",
                        text_json(title)));
        free(title);
    }
}

/* The variants that have a time, and how they are to be sampled. */
static struct order order_for(const struct ranker *ranker, const struct selected *selected,
                              variant_list *candidates)
{
    struct order order = {.mode = MODE_RANK};
    LIST_EACH(timed, &ranker->timing->timed) {
        if (timed->selected != selected || timed->variant == &reference_variant ||
            variant_list_has(&ranker->barred, timed->variant))
            continue;
        LIST_ADD(candidates, timed->variant);
        LIST_ADD(&order.words,
                 text_format("%c%s", timed->finish_apart ? FINISH_APART : FINISH_TIMED,
                             timed->variant->name));
        order.new_inputs |= timed->remembers;
    }
    return order;
}

static void rank_workload(struct ranker *ranker, const struct selected *selected)
{
    struct session *session = ranker->timing->session;
    variant_list candidates = {};
    struct order order = order_for(ranker, selected, &candidates);
    struct answer answer = {};
    if (!candidates.count) {
        /* There is nothing to rank. */
    } else if (session_ask(session, selected, candidates.at[0], order, &answer)) {
        ranker->made = STOPPED;
    } else if (answer.result == RIGHT_ANSWER) {
        enter_places(ranker, selected, &candidates, &answer.payload);
    } else if (answer.blame == BLAME_VARIANT && answer_failed(&answer)) {
        struct failure failure =
            session_failure(session, selected, candidates.at[answer.candidate], &answer);
        char *replay = replay_find(session, &failure, MODE_TIME, NULL);
        bar_for(ranker, &failure, replay);
        answer_free(&failure.answer);
        free(replay);
    } else {
        error_set("cannot rank %s: %s", selected->name, answer.message);
        ranker->made = STOPPED;
    }
    answer_free(&answer);
    text_list_free(&order.words);
    free(candidates.at);
}

/* Adds the best row of each workload, and each suite's best overall. */
static void add_winners(const struct report *report, const struct suite *suite,
                        struct groups *winners)
{
    struct groups workloads = ranking_workloads(report, suite->about->name);
    const struct row *overall = ranking_overall(&workloads, &(double){});
    LIST_EACH(workload, &workloads)
        groups_add(winners, ((const struct row *)workload->members.at[0])->name, suite);
    if (overall)
        groups_add(winners, overall->name, suite);
    groups_free(&workloads);
}

/* Their cases, by name. */
static struct groups find_winners(struct ranker *ranker)
{
    struct groups winners = {};
    struct report report;
    if (timing_report(ranker->timing, true, "the ranking", &report)) {
        ranker->made = STOPPED;
        return winners;
    }
    LIST_EACH(suite, &ranker->timing->session->selection->registry.suites)
        add_winners(&report, suite, &winners);
    report_free(&report);
    return winners;
}

static bool has_won(const struct groups *winners, const struct timed *timed)
{
    char *name = case_name(&timed->selected->workload, timed->variant);
    const bool won = groups_find(winners, name);
    free(name);
    return won;
}

/* As `assay check SUITE.VARIANT` would, in the worker at hand. */
static void check(struct ranker *ranker, const struct suite *suite,
                  const struct assay_variant *variant)
{
    struct session *session = ranker->timing->session;
    const struct selection *ranked = session->selection;
    char *filter = text_format("%s.%s", suite->about->name, variant->name);
    const struct request request = {.filters = {&filter, 1}, .input = ranked->request->input};
    struct selection sweep;
    struct tally tally = {};
    const struct purpose purpose = {
        .expand = sweep_expand, .context = &(struct sweep_options){}, .all_variants = true};
    selection_borrow(&sweep, ranked, &request);
    session->selection = &sweep;
    if (selection_make(&sweep, purpose) || search_quietly(session, &tally))
        ranker->made = STOPPED;
    session->selection = ranked;

    LIST_EACH(record, &tally.records) {
        LIST_EACH(bug, &record->bugs) {
            if (!tally_is_outshone(record, &bug->failure.answer))
                bar_for(ranker, &bug->failure, bug->replay);
        }
    }
    /* Where the suite itself fails, nothing vouches for the variant. */
    if (tally.failed || !tally.right)
        bar(ranker, variant);
    tally_free(&tally);
    selection_close(&sweep);
    free(filter);
}

static void conclude_winners(struct ranker *ranker)
{
    struct timing *timing = ranker->timing;
    const size_t barred = ranker->barred.count;
    struct groups winners = find_winners(ranker);
    LIST_EACH(timed, &timing->timed) {
        if (ranker->made == TIMED && has_won(&winners, timed) &&
            variant_list_add(&ranker->checked, timed->variant))
            check(ranker, timed->selected->workload.suite, timed->variant);
    }
    LIST_EACH(timed, &timing->timed) {
        if (ranker->made != TIMED || ranker->barred.count > barred || !has_won(&winners, timed))
            continue;
        char *command =
            replay_case(timing->session, "run", &timed->selected->workload, timed->variant);
        amend(ranker, timed->selected, timed->variant,
              json_pack("{so}", "command", text_json(command)));
        free(command);
    }
    groups_free(&winners);
}

/* A ranking whose winners have not been checked is none. */
static void withdraw_places(struct ranker *ranker)
{
    LIST_EACH(timed, &ranker->timing->timed)
        json_object_del((json_t *)row_of(ranker, timed->selected, timed->variant, "benchmarks"),
                        "rank");
}

static bool has_candidate(const struct timing *timing)
{
    LIST_EACH(timed, &timing->timed) {
        if (timed->variant != &reference_variant)
            return true;
    }
    return false;
}

enum progress_made ranker_run(struct timing *timing)
{
    struct ranker ranker = {.timing = timing};
    bar_failed(&ranker);
    if (!has_candidate(timing) && !ranker.barred.count) {
        error_set("there is nothing to rank: no variant got a time");
        return STOPPED;
    }
    size_t barred;
    do {
        barred = ranker.barred.count;
        LIST_EACH(selected, &timing->session->selection->workloads) {
            if (ranker.made == TIMED && ranker.barred.count == barred)
                rank_workload(&ranker, selected);
        }
        if (ranker.made == TIMED && ranker.barred.count == barred)
            conclude_winners(&ranker);
    } while (ranker.made == TIMED && ranker.barred.count > barred);
    if (ranker.made != TIMED)
        withdraw_places(&ranker);
    free(ranker.barred.at);
    free(ranker.checked.at);
    return ranker.made;
}
