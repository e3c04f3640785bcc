#include "regression/history.h"

#include "regression/scope.h"
#include "regression/series.h"
#include "report/context.h"

const char *history_bars(const struct report *report)
{
    if (context_profiled(report->context))
        return "was timed under a profiler";
    if (!report->complete)
        return "was cut short";
    return report->failures.count ? "holds a failure" : NULL;
}

static bool joins(const struct report *report)
{
    const struct outcome *outcome = &report->outcome;
    return !history_bars(report) && (outcome->accepted || outcome->code == EXIT_WELL);
}

/* Forgets the cases that an accepted report holds, or selected and lacks. */
static void restart(struct history *history, const struct report *report)
{
    struct scope scope = scope_of(report);
    LIST_EACH(rows, &history->cases)
        if (rows->members.count &&
            (report_find(report, rows->key) || scope_has(&scope, rows->members.at[0])))
            rows->members.count = 0;
    scope_free(&scope);
}

static void add(struct history *history, const struct report *report)
{
    if (report->outcome.accepted)
        restart(history, report);
    LIST_EACH(row, &report->rows)
        groups_add(&history->cases, row->name, row);
    history->newest = report;
    history->count++;
}

static const char *kind_of(const json_t *context)
{
    return context_has_gpu(context) ? "GPU" : "processor";
}

static int take_one(struct history *history, const struct report *report, const json_t *context)
{
    if (context_profiled(report->context))
        return fail("'%s' %s, so its times cannot be judged against", report->name,
                    history_bars(report));
    if (context && !context_same_model(report->context, context))
        return fail("different hardware: '%s' is of the %s '%s', and this run of the %s '%s'; "
                    "--any-hardware compares them all the same",
                    report->name, kind_of(report->context), context_model(report->context),
                    kind_of(context), context_model(context));
    add(history, report);
    return 0;
}

static int take_folder(struct history *history, const char *folder, const json_t *context)
{
    const struct report *stranger = NULL;
    const struct report *barred = NULL;
    bool begun = false;
    LIST_EACH(stored, &history->archive) {
        const struct report *report = &stored->report;
        if (context && !context_same_model(report->context, context))
            stranger = report;
        else if (joins(report))
            add(history, report);
        else if (report->outcome.has_verdict && !report->outcome.history)
            begun = true; /* a first night that went wrong; the next is a first night again */
        else
            barred = report;
    }
    if (!history->count && barred)
        return fail(
            "no report in '%s' can serve as a history: the newest, '%s', %s", folder, barred->name,
            history_bars(barred) ? history_bars(barred) : "neither passed nor was accepted");
    if (!history->count && stranger && !begun)
        return fail(
            "no report in '%s' is of this run's hardware, the %s '%s'; the newest is of '%s'. "
            "Start a history in an empty folder, or give --any-hardware",
            folder, kind_of(context), context_model(context), context_model(stranger->context));
    return 0;
}

int history_load(struct history *history, const char *old, const json_t *context,
                 const char *exclude)
{
    *history = (struct history){0};
    if (archive_add(&history->archive, old, exclude) || archive_load(&history->archive, false))
        return -1;
    if (history->archive.count && history->archive.at[0].named)
        return take_one(history, &history->archive.at[0].report, context);
    return take_folder(history, old, context);
}

/* Of the samples, less the fastest and the slowest. */
static double spread_of(const struct row *row)
{
    size_t count = row->sample_count;
    return count < 4 ? 0 : (row->samples[count - 2] - row->samples[1]) / row->time;
}

struct baseline history_baseline(const struct group *rows)
{
    enum { TIME, LOW, HIGH, CLOCK, CEILING, SPREAD, SERIES };
    size_t count = rows->members.count;
    double(*series)[count] = must(malloc(SERIES * sizeof *series));
    for (size_t i = 0; i < count; i++) {
        const struct row *row = rows->members.at[i];
        series[TIME][i] = row->time;
        series[LOW][i] = row->interval[0];
        series[HIGH][i] = row->interval[1];
        series[CLOCK][i] = row->sm_clock;
        series[CEILING][i] = row->ceiling_time;
        series[SPREAD][i] = spread_of(row);
    }
    struct baseline baseline = {
        .time = series_level(series[TIME], count),
        .interval = {series_level(series[LOW], count), series_level(series[HIGH], count)},
        .sm_clock = series_level(series[CLOCK], count),
        .ceiling_time = series_level(series[CEILING], count),
        .spread = series_level(series[SPREAD], count),
        .best = series_best(series[TIME], count),
        .noise = series_noise(series[TIME], count),
    };
    free(series);
    return baseline;
}

void history_free(struct history *history)
{
    groups_free(&history->cases);
    archive_free(&history->archive);
}
