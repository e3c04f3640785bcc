/* The terminal's table. A band is a block in which several variants of a suite stand side by side.
 * The GPU's and the CPU's get separate bands, so that a line stays near 120 columns. */
#include <string.h>

#include "case/name.h"
#include "render/figure.h"
#include "render/parts.h"
#include "render/podium.h"
#include "render/render.h"
#include "render/verdicts.h"
#include "render/view.h"
#include "report/context.h"

enum column { TIME, KERNEL, RATE, FLOPS, SPEEDUP, CEILING, PEER, COLUMNS };
enum { BAND_CELLS = 14 };

static const char *title_of(enum column column, struct rate_unit flops)
{
    const char *const titles[COLUMNS] = {"time",     "kernel", "GB/s", flops.name,
                                         "speed-up", "ceil",   "peer"};
    return titles[column];
}

static struct number_text figure_in(const struct row *row, enum column column,
                                    struct rate_unit flops)
{
    switch (column) {
    case TIME:
        return figure_time(row->time);
    case KERNEL:
        return figure_time(parts_kernel_time(row));
    case RATE:
        return figure_rate(row->bytes_per_second);
    case FLOPS:
        return figure_in_unit(row->flops_per_second, flops);
    case SPEEDUP:
        return figure_ratio(row->role == ROLE_REFERENCE ? 0 : row->speedup);
    case CEILING:
        return figure_share(row->ceiling_share);
    default:
        return figure_ratio(row->peer_ratio);
    }
}

/* A variant's part of a band: the columns in which it has anything to show. */
struct lane {
    const struct group *variant;
    struct rate_unit flops;
    enum column columns[COLUMNS];
    size_t count;
};

struct band {
    struct lane lanes[BAND_CELLS];
    size_t count, cells;
};

static struct lane lane_of(const struct group *variant, struct rate_unit flops)
{
    struct lane lane = {.variant = variant, .flops = flops};
    for (enum column column = TIME; column < COLUMNS; column++) {
        bool used = false;
        LIST_EACH(row, &variant->members)
            used = used || *figure_in(*row, column, flops).text;
        if (used)
            lane.columns[lane.count++] = column;
    }
    return lane;
}

static void add_headings(struct grid *grid, const char *suite, const struct band *band)
{
    const struct lane *end = band->lanes + band->count;
    grid_line(grid);
    grid_text(grid, "%s", suite)->tone = TONE_STRONG;
    for (const struct lane *lane = band->lanes; lane < end; lane++) {
        grid_text(grid, "|")->tone = TONE_FAINT;
        struct cell *cell = grid_text(grid, "%s", lane->variant->key);
        cell->tone = TONE_STRONG;
        cell->span = lane->count;
    }
    grid_heading(grid, "");
    for (const struct lane *lane = band->lanes; lane < end; lane++) {
        grid_text(grid, "|")->tone = TONE_FAINT;
        for (size_t i = 0; i < lane->count; i++) {
            struct cell *cell = grid_text(grid, "%s", title_of(lane->columns[i], lane->flops));
            cell->tone = TONE_FAINT;
            cell->right = true;
        }
    }
}

static void add_workload(struct grid *grid, const struct group *workload, const struct band *band)
{
    grid_line(grid);
    grid_text(grid, "%s", workload->key);
    for (const struct lane *lane = band->lanes; lane < band->lanes + band->count; lane++) {
        const struct row *row = NULL;
        LIST_EACH(member, &workload->members)
            if (strcmp(((const struct row *)*member)->variant, lane->variant->key) == 0)
                row = *member;
        grid_text(grid, "|")->tone = TONE_FAINT;
        for (size_t i = 0; i < lane->count; i++)
            grid_figure(grid, row ? figure_in(row, lane->columns[i], lane->flops)
                                  : (struct number_text){"-"});
    }
}

/* Prints the band, if it holds anything, and empties it. */
static void flush_band(FILE *out, const char *suite, struct band *band, bool colour)
{
    if (!band->count)
        return;
    struct groups workloads = {};
    for (size_t i = 0; i < band->count; i++)
        LIST_EACH(row, &band->lanes[i].variant->members)
            groups_add(&workloads, name_settings(((const struct row *)*row)->name), *row);
    struct grid grid = {};
    add_headings(&grid, suite, band);
    LIST_EACH(workload, &workloads)
        add_workload(&grid, workload, band);
    fputc('\n', out);
    grid_print(out, &grid, 1, colour);
    grid_free(&grid);
    groups_free(&workloads);
    *band = (struct band){};
}

static void print_side(FILE *out, const struct group *suite, bool on_gpu, bool colour)
{
    struct groups variants = {};
    struct group side = parts_side(suite, on_gpu);
    const struct rate_unit flops = figure_flops_unit(parts_most_flops(&side));
    LIST_EACH(row, &side.members)
        groups_add(&variants, ((const struct row *)*row)->variant, *row);
    free(side.members.at);
    struct band band = {};
    LIST_EACH(variant, &variants) {
        struct lane lane = lane_of(variant, flops);
        if (band.cells + lane.count > BAND_CELLS || band.count == BAND_CELLS)
            flush_band(out, suite->key, &band, colour);
        band.lanes[band.count++] = lane;
        band.cells += lane.count;
    }
    flush_band(out, suite->key, &band, colour);
    groups_free(&variants);
}

static void print_legend(FILE *out, const struct report *report, bool colour)
{
    struct group all = {};
    bool speedups = false;
    bool peers = false;
    bool kernels = false;
    LIST_EACH(row, &report->rows) {
        LIST_ADD(&all.members, row);
        speedups = speedups || (row->speedup > 0 && row->role != ROLE_REFERENCE);
        kernels = kernels || parts_kernel_time(row) > 0;
        peers = peers || row->peer_ratio > 0;
    }
    const char *ceiling = parts_ceiling(&all);
    char *legend = NULL;
    if (speedups)
        text_append(&legend, "speed-up: over the reference");
    if (peers)
        text_append(&legend, "%speer: speed over the best peer", legend ? "; " : "");
    if (kernels)
        text_append(&legend, "%skernel: its own time on the GPU, where that is over 5%% less",
                    legend ? "\n" : "");
    if (ceiling)
        text_append(&legend, "%sceil: share of the ceiling, which is %s", legend ? "\n" : "",
                    ceiling);
    if (legend) {
        tone_print(out, TONE_FAINT, colour, legend);
        fputc('\n', out);
    }
    free(legend);
    free(all.members.at);
}

/* Frees the grid. */
static void print_apart(FILE *out, struct grid grid, bool colour)
{
    if (grid.lines.count)
        fputc('\n', out);
    grid_print(out, &grid, 2, colour);
    grid_free(&grid);
}

static void print_ending(FILE *out, const struct report *report, bool colour)
{
    print_apart(out, parts_remarks(report), colour);
    char *tally = parts_tally(report);
    fprintf(out, "\n%s\n", tally);
    free(tally);
    LIST_EACH(failure, &report->failures) {
        fputc('\n', out);
        tone_print(out, TONE_BAD, colour, "FAILED");
        fprintf(out, " %s (%s): %s\n", failure->name, failure->kind, failure->message);
        LIST_EACH(line, &failure->traceback)
            fprintf(out, "    %s\n", *line);
        if (*failure->replay)
            fprintf(out, "  replay: %s\n", failure->replay);
    }
}

static void print_places(FILE *out, const struct report *report, const char *suite, bool colour)
{
    struct groups workloads = ranking_workloads(report, suite);
    LIST_EACH(workload, &workloads) {
        fputc('\n', out);
        tone_print(out, TONE_STRONG, colour, workload->key);
        print_apart(out, podium_places(workload), colour);
    }
    groups_free(&workloads);
}

void render_table(FILE *out, const struct report *report, bool colour)
{
    char *title = context_title(report->context);
    tone_print(out, TONE_STRONG, colour, title);
    fputc('\n', out);
    free(title);
    const bool is_ranked = ranking_is_in(report);
    if (is_ranked)
        fprintf(out, "%s\n", podium_legend(report));
    else
        print_legend(out, report, colour);

    struct groups suites = parts_suites(report);
    LIST_EACH(suite, &suites) {
        if (is_ranked) {
            print_places(out, report, suite->key, colour);
        } else {
            print_side(out, suite, false, colour);
            print_side(out, suite, true, colour);
        }
    }
    groups_free(&suites);
    print_ending(out, report, colour);
    print_apart(out, podium_winners(report), colour);
    print_apart(out, podium_commands(report), colour);
}

void render_text(FILE *out, const struct view *view)
{
    LIST_EACH(shown, &view->shown) {
        if (shown != view->shown.at)
            fputc('\n', out);
        render_table(out, *shown, view->colour);
        if ((*shown)->outcome.has_verdict) {
            fputc('\n', out);
            verdicts_print(out, &(*shown)->outcome, VERDICT_FASTER, view->colour);
        }
    }
    print_apart(out, view_runs(view), view->colour);
    print_apart(out, view_steps(view), view->colour);
    print_apart(out, view_outliers(view), view->colour);
    if (view->fleet.cards && !view->fleet.outliers.count)
        fprintf(out, "\nNone of %zu cards stands out.\n", view->fleet.cards);
}
