#include "regression/compare.h"

#include "case/name.h"
#include "regression/history.h"
#include "regression/scope.h"
#include "regression/verdict.h"
#include "report/context.h"

struct regression {
    struct regression_options options;
    struct history history;
};

struct regression *regression_open(const char *old, const json_t *context,
                                   const struct regression_options *options)
{
    if (context_profiled(context)) {
        error_set("times taken under a profiler cannot be compared");
        return NULL;
    }
    struct regression *regression = must(calloc(1, sizeof *regression));
    regression->options = *options;
    int status = history_load(&regression->history, old, options->any_hardware ? NULL : context,
                              options->exclude);
    if (!status && options->require_history && !regression->history.count)
        status = fail(
            "there is no history in '%s'; restore it, or start one without --require-history", old);
    if (status) {
        regression_close(regression);
        return NULL;
    }
    return regression;
}

bool regression_reads(const struct regression *regression, const char *path)
{
    return archive_holds(&regression->history.archive, path);
}

void regression_close(struct regression *regression)
{
    if (regression)
        history_free(&regression->history);
    free(regression);
}

/* A count of the cases that show some sign, such as a moved clock, out of those that could. */
struct poll {
    size_t asked, ayes;
};

static void poll_add(struct poll *poll, bool aye)
{
    poll->asked++;
    poll->ayes += aye;
}

static bool poll_most(struct poll poll)
{
    return 2 * poll.ayes > poll.asked;
}

static void poll_sign(struct poll *poll, enum sign sign)
{
    if (sign != SIGN_UNKNOWN)
        poll_add(poll, sign == SIGN_MOVED);
}

struct comparison {
    const struct regression *regression;
    const struct report *report;
    struct outcome outcome;
    struct poll noisy, clock_moved, ceiling_moved;
    size_t compared; /* variants, whether they count or not */
    size_t unproven; /* cases that count, read slower, and are too noisy to be called so */
    size_t excused;  /* those of them whose loss the machine could explain */
    size_t moved_checksums;
    const char *moved_example;
};

static void compare_row(struct comparison *comparison, const struct row *row)
{
    const struct regression *regression = comparison->regression;
    struct assessment assessment = {
        .name = text_copy(row->name),
        .verdict = VERDICT_NEW,
        .counts = report_counts(comparison->report, row->role, row->on_gpu),
        .after = row->time,
    };
    const struct past_case *past = history_find(&regression->history, row->name);
    if (past) {
        /* Calling a variant a peer must not hide a loss that comes with it. */
        assessment.counts |=
            report_counts(comparison->report, history_last(past)->role, row->on_gpu);
        const struct signs signs =
            verdict_reach(&assessment, row, &regression->history, past, regression->options.floors);
        comparison->compared += row->role != ROLE_REFERENCE;
        comparison->unproven += assessment.counts && signs.unproven;
        comparison->excused += assessment.counts && assessment.excused;
        if (assessment.counts)
            poll_add(&comparison->noisy, assessment.verdict == VERDICT_NOISY);
        poll_sign(&comparison->clock_moved, signs.clock);
        poll_sign(&comparison->ceiling_moved, signs.ceiling);
        if (signs.checksum_moved && !comparison->moved_checksums++)
            comparison->moved_example = row->name;
    } else {
        assessment.note = text_copy("");
    }
    LIST_ADD(&comparison->outcome.assessments, assessment);
}

/* The cases with no new time: failed, or selected and not there. */
static void compare_absent(struct comparison *comparison)
{
    const struct report *report = comparison->report;
    struct groups failed = {};
    struct groups skipped = {};
    LIST_EACH(skip, &report->skipped)
        groups_add(&skipped, skip->name, skip->message);
    LIST_EACH(failure, &report->failures) {
        groups_add(&failed, failure->name, failure);
        LIST_ADD(&comparison->outcome.assessments,
                 (struct assessment){text_copy(failure->name), text_copy(failure->kind),
                                     VERDICT_FAILED, .counts = true});
    }

    struct scope scope = scope_of(report->context);
    LIST_EACH(past, &comparison->regression->history.cases) {
        if (!past->readings.count || report_find(report, past->name) ||
            groups_find(&failed, past->name))
            continue;
        const struct group *skip = groups_find(&skipped, past->name);
        if (!skip && !history_is_covered(past, &scope))
            continue;
        const struct reading *last = history_last(past);
        char *note =
            skip ? text_format("skipped: %s", (const char *)skip->members.at[0]) : text_copy("");
        LIST_ADD(&comparison->outcome.assessments,
                 (struct assessment){text_copy(past->name), note, VERDICT_MISSING,
                                     report_counts(report, last->role, last->on_gpu),
                                     .before = last->time});
    }
    scope_free(&scope);
    groups_free(&failed);
    groups_free(&skipped);
}

static struct comparison compare_all(const struct regression *regression,
                                     const struct report *report)
{
    struct comparison comparison = {.regression = regression, .report = report};
    LIST_EACH(row, &report->rows)
        compare_row(&comparison, row);
    compare_absent(&comparison);
    outcome_sort(&comparison.outcome);
    return comparison;
}

static bool is_suspect(const struct assessment *assessment, enum suspects which)
{
    if (which == SUSPECTS_EXCUSED)
        return assessment->excused;
    return assessment->verdict == VERDICT_SLOWER || assessment->verdict == VERDICT_NOISY;
}

json_t *regression_suspects(struct regression *regression, const struct report *report,
                            enum suspects which)
{
    struct outcome outcome = compare_all(regression, report).outcome;
    json_t *names = must(json_object());
    LIST_EACH(assessment, &outcome.assessments)
        if (assessment->counts && is_suspect(assessment, which))
            json_object_set_new(names, assessment->name, json_true());
    outcome_free(&outcome);
    return names;
}

/* NULL, or why this run's times cannot be trusted, which makes it undecided. */
static const char *why_undecided(const struct comparison *comparison)
{
    if (!comparison->report->complete)
        return "the run was cut short";
    if (context_profiled(comparison->report->context))
        return "the run was timed under a profiler";
    /* Whoever compares two models expects their clocks and ceilings to differ. */
    const struct report *newest = comparison->regression->history.newest;
    if (newest && !context_same_model(newest->context, comparison->report->context))
        return NULL;
    if (poll_most(comparison->clock_moved))
        return "the GPU's clock moved by over 5%";
    return poll_most(comparison->ceiling_moved) ? "the memory ceiling moved by over 5%" : NULL;
}

/* Whether the report is a shard that may pass with nothing compared: it got no case, or the cases
 * of its run that count went to other shards. */
static bool leaves_gating_to_other_shards(const struct comparison *comparison)
{
    const struct report *report = comparison->report;
    struct scope scope = scope_of(report->context);
    bool leaves = !report->rows.count;
    LIST_EACH(past, &comparison->regression->history.cases)
        leaves = leaves ||
                 (past->readings.count &&
                  report_counts(report, history_last(past)->role, history_last(past)->on_gpu) &&
                  name_pick(&scope.filters, &scope.variants, past->name) != PICK_NONE);
    leaves = leaves && scope.shards > 1;
    scope_free(&scope);
    return leaves;
}

/* Whether there is a history, and yet no case that counts was compared with it. */
static bool compared_nothing(const struct comparison *comparison, size_t new_cases)
{
    return comparison->outcome.history && !comparison->noisy.asked &&
           (new_cases || !leaves_gating_to_other_shards(comparison));
}

/* NULL, or why a run is undecided although none of its cases failed or got slower. */
static const char *why_unproven(const struct comparison *comparison, size_t new_cases)
{
    if (compared_nothing(comparison, new_cases))
        return comparison->compared ? "nothing was compared but peers, or CPU cases in a run with "
                                      "a GPU, and those do not gate"
                                    : "nothing was compared";
    if (comparison->excused)
        return "a case reads slower, and other jobs or a lower clock may be why: repeat the run on "
               "a quiet machine";
    if (poll_most(comparison->noisy))
        return "most cases are too noisy to tell";
    return comparison->unproven ? "a case that is too noisy to tell may well be slower" : NULL;
}

static void decide(struct comparison *comparison)
{
    struct outcome *outcome = &comparison->outcome;
    size_t counts[VERDICT_COUNT] = {};
    LIST_EACH(assessment, &outcome->assessments)
        counts[assessment->verdict] += assessment->counts;

    const char *doubt = why_undecided(comparison);
    if (counts[VERDICT_FAILED]) {
        outcome->code = EXIT_WRONG;
    } else if (!doubt &&
               (counts[VERDICT_SLOWER] || counts[VERDICT_MISSING] || counts[VERDICT_CHANGED])) {
        outcome->code = EXIT_REGRESSION;
    } else {
        doubt = doubt ? doubt : why_unproven(comparison, counts[VERDICT_NEW]);
        outcome->code = doubt ? EXIT_TROUBLE : EXIT_WELL;
    }

    char *tally = NULL;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (counts[verdict])
            text_append(&tally, "%s%zu %s", tally ? ", " : "", counts[verdict],
                        verdict_word(verdict));
    outcome->summary = text_format("%s%s%s", doubt ? doubt : "", doubt ? "; " : "",
                                   tally ? tally : "no case gates");
    free(tally);
    if (outcome->history)
        text_append(&outcome->summary, ", against %zu report%s", outcome->history,
                    text_plural(outcome->history));
    else
        text_append(&outcome->summary, "; there is no history yet");
}

int regression_conclude(struct regression *regression, struct report *report)
{
    struct comparison comparison = compare_all(regression, report);
    struct outcome *outcome = &comparison.outcome;
    outcome->has_verdict = true;
    outcome->accepted = report->outcome.accepted;
    outcome->history = regression->history.count;
    if (regression->history.newest)
        outcome->differences =
            context_differences(regression->history.newest->context, report->context);
    if (comparison.moved_checksums)
        LIST_ADD(&outcome->differences,
                 text_format("checksums under a tolerance: %zu moved, such as that of %s",
                             comparison.moved_checksums, comparison.moved_example));
    decide(&comparison);
    report_set_outcome(report, *outcome);
    return outcome->code;
}
