#include "render/podium.h"

#include <math.h>

#include "render/figure.h"
#include "render/parts.h"

static const char *title_of(const struct row *row)
{
    return *row->candidate ? row->candidate : row->variant;
}

static size_t count_rank(const struct group *workload, double rank)
{
    size_t count = 0;
    LIST_EACH(row, &workload->members)
        count += ((const struct row *)*row)->rank == rank;
    return count;
}

static int digits_for(double ratio)
{
    return ratio < 2 ? 3 : ratio < 20 ? 2 : 0;
}

struct grid podium_places(const struct group *workload)
{
    bool on_gpu = false;
    LIST_EACH(row, &workload->members)
        on_gpu |= ((const struct row *)*row)->kernel_time > 0;
    struct grid grid = {};
    grid_heading(&grid, on_gpu ? ">rank,candidate,>time,>kernel,>GB/s,>ratio,interval"
                               : ">rank,candidate,>time,>GB/s,>ratio,interval");
    LIST_EACH(member, &workload->members) {
        const struct row *row = *member;
        const int digits = digits_for(row->rank_ratio);
        grid_line(&grid);
        grid_text(&grid, "%s%.0f", count_rank(workload, row->rank) > 1 ? "=" : "", row->rank)
            ->right = true;
        grid_text(&grid, "%s", title_of(row))->tone = row->rank == 1 ? TONE_GOOD : TONE_PLAIN;
        grid_figure(&grid, figure_time(row->time));
        if (on_gpu)
            grid_figure(&grid, figure_time(row->kernel_time));
        grid_figure(&grid, figure_rate(row->bytes_per_second));
        grid_text(&grid, "%.*f×", digits, row->rank_ratio)->right = true;
        if (member == workload->members.at)
            grid_text(&grid, "%s", "");
        else
            grid_text(&grid, "%.*f to %.*f", digits, row->rank_interval[0], digits,
                      row->rank_interval[1])
                ->tone = TONE_FAINT;
    }
    return grid;
}

static void add_winner(struct grid *grid, const struct group *workload)
{
    const size_t ties = count_rank(workload, 1) - 1;
    const struct row *next = workload->members.count > 1 ? workload->members.at[1] : NULL;
    grid_line(grid);
    grid_text(grid, "%s", workload->key);
    grid_text(grid, "%s", title_of(workload->members.at[0]))->tone = TONE_GOOD;
    if (!next)
        grid_text(grid, "the only candidate");
    else if (ties == 1)
        grid_text(grid, "a tie with %s", title_of(next));
    else if (ties)
        grid_text(grid, "a tie with %zu others", ties);
    else
        grid_text(grid, "%s takes %s", title_of(next), figure_change(next->rank_ratio).text);
}

struct grid podium_winners(const struct report *report)
{
    struct grid grid = {};
    struct groups suites = parts_suites(report);
    if (ranking_is_in(report))
        grid_heading(&grid, "workload,fastest,lead");
    LIST_EACH(suite, &suites) {
        struct groups workloads = ranking_workloads(report, suite->key);
        LIST_EACH(workload, &workloads)
            add_winner(&grid, workload);
        double mean;
        const struct row *best = workloads.count > 1 ? ranking_overall(&workloads, &mean) : NULL;
        if (best) {
            grid_line(&grid);
            grid_text(&grid, "%s, overall", suite->key)->tone = TONE_STRONG;
            grid_text(&grid, "%s", title_of(best))->tone = TONE_GOOD;
            grid_text(&grid, "%.3f× the fastest, as a geometric mean", mean);
        }
        groups_free(&workloads);
    }
    groups_free(&suites);
    return grid;
}

struct grid podium_commands(const struct report *report)
{
    struct grid grid = {};
    LIST_EACH(row, &report->rows) {
        if (!*row->command)
            continue;
        if (!grid.lines.count)
            grid_heading(&grid, "the winners have passed assay check; to time them alone:");
        grid_line(&grid);
        grid_text(&grid, "%s", row->command);
    }
    return grid;
}

const char *podium_legend(const struct report *report)
{
    LIST_EACH(row, &report->rows) {
        if (row->ranked_by_kernel_time)
            return "ratio: to the fastest, sampled in turn, by kernel time on a GPU; =: a tie";
    }
    return "ratio: to the fastest, sampled in turn; =: a tie";
}

void podium_bar(FILE *out, const struct group *workload, const struct row *row)
{
    /* Past four times the best, bars are cut, so that the near ones can be told apart. */
    const struct row *last = workload->members.at[workload->members.count - 1];
    const double most = fmin(fmax(last->rank_ratio, 1) * 1.02, 4);
    const double pixels = 300 / most;
    fprintf(out,
            "<svg class=\"%s\" width=\"302\" height=\"14\"><rect y=\"2\" height=\"10\" "
            "fill-opacity=\".45\" width=\"%.1f\"/><path d=\"M%.1f 7H%.1f\"/>"
            "<path class=\"rule\" d=\"M%.1f 0v14\"/></svg>",
            row->rank == 1 ? "good" : "c0", pixels * fmin(row->rank_ratio, most),
            pixels * fmin(row->rank_interval[0], most), pixels * fmin(row->rank_interval[1], most),
            pixels);
}
