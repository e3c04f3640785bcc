#include "regression/compare.h"

#include <math.h>

#include "regression/history.h"
#include "regression/scope.h"
#include "regression/verdict.h"
#include "report/context.h"

/* Past this, the card is not the one that the baseline knew. Two healthy H100s differ by 2%. */
#define MACHINE_MOVE 0.05
/* Shorter ceilings, in nanoseconds, jitter by as much. */
#define STEADY_CEILING 20e3

struct regression {
    struct regression_options options;
    struct history history;
};

struct regression *regression_open(const char *old, const json_t *context,
                                   const struct regression_options *options)
{
    if (context_profiled(context)) {
        error_set("times taken under a profiler cannot be judged");
        return NULL;
    }
    struct regression *regression = must(calloc(1, sizeof *regression));
    regression->options = *options;
    if (history_load(&regression->history, old, options->any_hardware ? NULL : context,
                     options->exclude)) {
        regression_close(regression);
        return NULL;
    }
    return regression;
}

void regression_close(struct regression *regression)
{
    if (regression)
        history_free(&regression->history);
    free(regression);
}

/* How many of the cases that could show something did. */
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

struct comparison {
    const struct regression *regression;
    const struct report *report;
    struct outcome outcome;
    struct poll noisy, clock_moved, ceiling_moved;
};

static void compare_row(struct comparison *comparison, const struct row *row)
{
    struct finding finding = {
        .name = text_copy(row->name),
        .verdict = VERDICT_NEW,
        .counts = report_counts(comparison->report, row),
        .after = row->time,
    };
    const struct group *rows = groups_find(&comparison->regression->history.cases, row->name);
    if (rows && rows->members.count) {
        struct baseline was = history_baseline(rows);
        verdict_reach(&finding, row, &was, comparison->regression->options.floors);
        if (finding.counts)
            poll_add(&comparison->noisy, finding.verdict == VERDICT_NOISY);
        if (row->sm_clock > 0 && was.sm_clock > 0)
            poll_add(&comparison->clock_moved,
                     fabs(row->sm_clock / was.sm_clock - 1) > MACHINE_MOVE);
        if (row->ceiling_time > 0 && was.ceiling_time >= STEADY_CEILING)
            poll_add(&comparison->ceiling_moved,
                     fabs(row->ceiling_time / was.ceiling_time - 1) > MACHINE_MOVE);
    } else {
        finding.note = text_copy("");
    }
    LIST_ADD(&comparison->outcome.findings, finding);
}

/* The cases with no new time: failed, or selected and not there. */
static void compare_absent(struct comparison *comparison)
{
    const struct report *report = comparison->report;
    struct groups failed = {0};
    struct groups skipped = {0};
    LIST_EACH(skip, &report->skipped)
        groups_add(&skipped, skip->name, skip->message);
    LIST_EACH(failure, &report->failures) {
        groups_add(&failed, failure->name, failure);
        LIST_ADD(&comparison->outcome.findings,
                 (struct finding){text_copy(failure->name), text_copy(failure->kind),
                                  VERDICT_FAILED, .counts = true});
    }

    struct scope scope = scope_of(report);
    LIST_EACH(rows, &comparison->regression->history.cases) {
        if (!rows->members.count || report_find(report, rows->key) ||
            groups_find(&failed, rows->key))
            continue;
        const struct row *last = rows->members.at[rows->members.count - 1];
        const struct group *skip = groups_find(&skipped, rows->key);
        if (!skip && !scope_has(&scope, last))
            continue;
        char *note =
            skip ? text_format("skipped: %s", (const char *)skip->members.at[0]) : text_copy("");
        LIST_ADD(&comparison->outcome.findings,
                 (struct finding){text_copy(rows->key), note, VERDICT_MISSING,
                                  report_counts(report, last), .before = last->time});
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

json_t *regression_suspects(struct regression *regression, const struct report *report)
{
    struct outcome outcome = compare_all(regression, report).outcome;
    json_t *names = must(json_array());
    LIST_EACH(finding, &outcome.findings)
        if (finding->counts &&
            (finding->verdict == VERDICT_SLOWER || finding->verdict == VERDICT_NOISY))
            json_array_append_new(names, text_json(finding->name));
    outcome_free(&outcome);
    return names;
}

/* NULL, or why no time of this run can be held against it. */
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

static void decide(struct comparison *comparison)
{
    struct outcome *outcome = &comparison->outcome;
    size_t counts[VERDICT_COUNT] = {0};
    LIST_EACH(finding, &outcome->findings)
        counts[finding->verdict] += finding->counts;

    const char *doubt = why_undecided(comparison);
    if (counts[VERDICT_FAILED]) {
        outcome->code = EXIT_WRONG;
    } else if (!doubt && (counts[VERDICT_SLOWER] || counts[VERDICT_MISSING])) {
        outcome->code = EXIT_REGRESSION;
    } else if (doubt || poll_most(comparison->noisy)) {
        outcome->code = EXIT_TROUBLE;
        doubt = doubt ? doubt : "most cases are too noisy to tell";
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
                    outcome->history == 1 ? "" : "s");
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
    decide(&comparison);
    report_set_outcome(report, *outcome);
    return outcome->code;
}
