#include "render/view.h"

#include <string.h>

#include "regression/series.h"
#include "render/figure.h"
#include "render/parts.h"
#include "report/context.h"
#include "report/fields.h"

/* The lists of steps and of runs show only so many of their newest entries. */
enum { MAX_STEPS = 20, MAX_RUNS = 16 };

/* A plain run does not take the place of a night, whose verdict would then be hidden. */
static bool superseded(const struct report *report, const report_list *newer)
{
    uint64_t index;
    uint64_t count;
    context_shard(report->context, &index, &count);
    LIST_EACH(other, newer) {
        uint64_t other_index;
        uint64_t other_count;
        context_shard((*other)->context, &other_index, &other_count);
        if (context_same_model(report->context, (*other)->context) &&
            (report_is_night(*other) || !report_is_night(report)) &&
            (count != other_count || index == other_index))
            return true;
    }
    return false;
}

static void choose_reports(struct view *view)
{
    const struct archive *archive = view->archive;
    report_list newest = {};
    for (size_t i = archive->count; i--;)
        if (!superseded(&archive->at[i].report, &newest))
            LIST_ADD(&newest, &archive->at[i].report);
    for (int nights = 1; nights >= 0; nights--)
        LIST_EACH(report, &newest)
            if (report_is_night(*report) == nights)
                LIST_ADD(&view->newest, *report);
    free(newest.at);
    LIST_EACH(stored, archive) {
        bool shown = stored->named;
        LIST_EACH(report, &view->newest)
            shown = shown || *report == &stored->report;
        if (shown)
            LIST_ADD(&view->shown, &stored->report);
    }
}

static char *case_key(const struct report *report, const char *name)
{
    return text_format("%s\n%s", name, context_model(report->context));
}

/* A report is the first member of its struct stored. */
static size_t place_of(const struct archive *archive, const void *report)
{
    return (size_t)((const struct stored *)report - archive->at);
}

/* Adds a run to the trend of its case. */
static void add_time(struct view *view, const struct report *report, const struct stored_time *run)
{
    char *key = case_key(report, run->name);
    const size_t known = view->cases.count;
    groups_add(&view->cases, key, report);
    if (view->cases.count > known) {
        view->trends = list_make_room(view->trends, known, sizeof *view->trends);
        view->trends[known] = (struct trend){};
    }
    const struct group *runs = groups_find(&view->cases, key);
    struct trend *trend = &view->trends[runs - view->cases.at];
    trend->reports = runs->members.at;
    trend->times = list_make_room(trend->times, trend->count, sizeof *trend->times);
    trend->times[trend->count++] = run->time;
    free(key);
}

/* Finds the last row and the steps of a trend that has all of its runs. */
static int finish_trend(struct trend *trend, const char *key, struct archive *archive)
{
    struct stored *last = &archive->at[place_of(archive, trend->reports[trend->count - 1])];
    if (archive_restore(last))
        return -1;
    char *name = must(strndup(key, strcspn(key, "\n")));
    trend->last = report_find(&last->report, name);
    free(name);
    trend->steps = must(calloc(trend->count, sizeof *trend->steps));
    series_steps(trend->times, trend->count,
                 series_floors(trend->last->on_gpu, (struct floors){}, trend->last->timer_step),
                 trend->steps);
    return 0;
}

static int find_trends(struct view *view, struct archive *archive)
{
    LIST_EACH(stored, archive) {
        if (context_profiled(stored->report.context) || (stored->by_hand && !stored->named))
            continue;
        for (size_t i = 0; i < stored->time_count; i++)
            add_time(view, &stored->report, &stored->times[i]);
    }
    for (size_t i = 0; i < view->cases.count; i++)
        if (finish_trend(&view->trends[i], view->cases.at[i].key, archive))
            return -1;
    return 0;
}

/* Reads in full the reports that are shown, and those that view_runs() sums up. */
static int restore_latest(const struct view *view, struct archive *archive)
{
    LIST_EACH(report, &view->shown)
        if (archive_restore(&archive->at[place_of(archive, *report)]))
            return -1;
    for (size_t age = 1; age <= MAX_RUNS && age <= archive->count; age++)
        if (archive_restore(&archive->at[archive->count - age]))
            return -1;
    return 0;
}

int view_make(struct view *view, struct archive *archive, bool colour)
{
    *view = (struct view){.archive = archive, .colour = colour};
    choose_reports(view);
    if (restore_latest(view, archive) || find_trends(view, archive))
        return -1;
    /* This comes last: the fleet points into outlines, so none may be restored after it. */
    return fleet_survey(&view->fleet, archive);
}

void view_free(struct view *view)
{
    for (size_t i = 0; i < view->cases.count; i++) {
        free(view->trends[i].times);
        free(view->trends[i].steps);
    }
    free(view->trends);
    groups_free(&view->cases);
    fleet_free(&view->fleet);
    free(view->newest.at);
    free(view->shown.at);
}

const struct trend *view_trend(const struct view *view, const struct report *report,
                               const struct row *row)
{
    char *key = case_key(report, row->name);
    const struct group *runs = groups_find(&view->cases, key);
    free(key);
    return runs ? &view->trends[runs - view->cases.at] : NULL;
}

static void add_run(struct grid *grid, const struct report *report)
{
    char *texts[] = {text_printable(member_text(report->context, "date")),
                     text_printable(member_text(report->context, "host_name")),
                     context_label(report->context)};
    grid_line(grid);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        grid_text(grid, "%s", texts[i]);
        free(texts[i]);
    }
}

/* The steps that began in one run and go one way. */
struct event {
    size_t cases;
    double ratio; /* of the largest */
    const struct row *row;
};

static void add_event(struct grid *grid, const struct report *report, const struct event *event)
{
    if (!grid->lines.count)
        grid_heading(grid, "step began,host,label,>time,case");
    add_run(grid, report);
    grid_figure(grid, figure_change(event->ratio))->tone = event->ratio > 1 ? TONE_BAD : TONE_GOOD;
    struct cell *cases = grid_text(grid, "%s", event->row->name);
    if (event->cases > 1)
        text_append(&cases->text, " and %zu more", event->cases - 1);
}

struct grid view_steps(const struct view *view)
{
    const struct archive *archive = view->archive;
    struct event(*events)[2] = must(calloc(archive->count + 1, sizeof *events));
    for (const struct trend *trend = view->trends; trend < view->trends + view->cases.count;
         trend++) {
        for (size_t i = 0; i < trend->count; i++) {
            double ratio = trend->steps[i];
            if (ratio <= 0 ||
                !report_counts(trend->reports[i], trend->last->role, trend->last->on_gpu))
                continue;
            struct event *event = &events[place_of(archive, trend->reports[i])][ratio < 1];
            if (!event->cases++ || (ratio > event->ratio) == (ratio > 1))
                *event = (struct event){event->cases, ratio, trend->last};
        }
    }
    struct grid grid = {};
    for (size_t i = archive->count; i-- && grid.lines.count <= MAX_STEPS;)
        for (size_t way = 0; way < 2; way++)
            if (events[i][way].cases)
                add_event(&grid, &archive->at[i].report, &events[i][way]);
    free(events);
    return grid;
}

const char *view_outlier_kind(const struct outlier *outlier)
{
    return outlier->failure ? "wrong" : "slow";
}

char *view_outlier_evidence(const struct outlier *outlier)
{
    if (outlier->failure)
        return text_format("fails %zu of %zu cases that other cards pass, such as %s: %s",
                           outlier->cases, outlier->compared, outlier->failure->name,
                           outlier->failure->message);
    return text_format("behind the median card in %zu of %zu cases, at worst %s in %s",
                       outlier->cases, outlier->compared, figure_change(outlier->ratio).text,
                       outlier->slowest->name);
}

struct grid view_outliers(const struct view *view)
{
    struct grid grid = {};
    if (view->fleet.outliers.count)
        grid_heading(&grid, "card is,host,UUID,evidence");
    LIST_EACH(outlier, &view->fleet.outliers) {
        char *evidence = view_outlier_evidence(outlier);
        grid_line(&grid);
        grid_text(&grid, "%s", view_outlier_kind(outlier))->tone = TONE_BAD;
        grid_text(&grid, "%s", outlier->host);
        grid_text(&grid, "%s", outlier->device);
        grid_text(&grid, "%s", evidence);
        free(evidence);
    }
    return grid;
}

struct grid view_runs(const struct view *view)
{
    struct grid grid = {};
    if (view->archive->count == view->newest.count)
        return grid;
    grid_heading(&grid, "run,host,label,verdict");
    for (size_t i = view->archive->count; i-- && grid.lines.count <= MAX_RUNS;) {
        const struct report *report = &view->archive->at[i].report;
        struct headline headline = parts_headline(report);
        add_run(&grid, report);
        grid_text(&grid, "%s", headline.text)->tone = headline.tone;
        free(headline.text);
    }
    return grid;
}
