#include "render/parts.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "case/name.h"
#include "render/figure.h"
#include "render/verdicts.h"
#include "report/context.h"
#include "report/ranking.h"

struct groups parts_suites(const struct report *report)
{
    struct groups suites = {};
    LIST_EACH(row, &report->rows)
        groups_add(&suites, row->suite, row);
    return suites;
}

char *parts_tally(const struct report *report)
{
    return text_format("%zu verified, %zu failed, %zu skipped%s%s", report->rows.count,
                       report->failures.count, report->skipped.count,
                       report->complete ? "" : "; the run was cut short",
                       context_profiled(report->context) ? "; timed under a profiler" : "");
}

struct remark {
    const char *kind, *name, *text;
};

/* Remarks that differ only in their figures are one remark. */
static char *remark_key(const struct remark *remark)
{
    char *key = text_format("%s %s", remark->kind, remark->text);
    char *to = key;
    for (const char *from = key; *from; from++)
        if (!isdigit((unsigned char)*from) && *from != '.')
            *to++ = *from;
    *to = '\0';
    return key;
}

struct grid parts_remarks(const struct report *report)
{
    LIST(struct remark) remarks = {};
    LIST_EACH(row, &report->rows)
        LIST_EACH(note, &row->notes)
            LIST_ADD(&remarks, (struct remark){"note", row->name, *note});
    LIST_EACH(skip, &report->skipped)
        LIST_ADD(&remarks, (struct remark){"skipped", skip->name, skip->message});

    struct groups alike = {};
    LIST_EACH(remark, &remarks) {
        char *key = remark_key(remark);
        groups_add(&alike, key, remark);
        free(key);
    }
    struct grid grid = {};
    if (alike.count)
        grid_heading(&grid, "remark,cases,text");
    LIST_EACH(group, &alike) {
        const struct remark *first = group->members.at[0];
        grid_line(&grid);
        grid_text(&grid, "%s", first->kind);
        struct cell *cases = grid_text(&grid, "%s", first->name);
        if (group->members.count > 1)
            text_append(&cases->text, " and %zu more", group->members.count - 1);
        grid_text(&grid, "%s", first->text);
    }
    groups_free(&alike);
    free(remarks.at);
    return grid;
}

struct headline parts_headline(const struct report *report)
{
    if (report->outcome.has_verdict)
        return (struct headline){verdicts_headline(&report->outcome),
                                 verdicts_tone(&report->outcome)};
    struct headline headline = {.tone = report->failures.count ? TONE_BAD
                                        : report->complete     ? TONE_GOOD
                                                               : TONE_DOUBT};
    const char *word = report->failures.count ? "failed"
                       : report->complete     ? "no failures"
                                              : "incomplete";
    char *tally = parts_tally(report);
    headline.text = text_format("%s: %s%s", word, tally,
                                ranking_is_in(report) ? "" : "; not compared with a baseline");
    free(tally);
    return headline;
}

struct grid parts_failures(const struct report *report)
{
    struct grid grid = {};
    if (report->failures.count)
        grid_heading(&grid, "failure,case,message,replay");
    LIST_EACH(failure, &report->failures) {
        grid_line(&grid);
        grid_text(&grid, "%s", failure->kind)->tone = TONE_BAD;
        grid_text(&grid, "%s", failure->name);
        grid_text(&grid, "%s", failure->message);
        grid_text(&grid, "%s", failure->replay);
    }
    return grid;
}

struct grid parts_differences(const struct report *report)
{
    struct grid grid = {};
    if (report->outcome.differences.count)
        grid_heading(&grid, "changed since the baseline");
    LIST_EACH(difference, &report->outcome.differences) {
        grid_line(&grid);
        grid_text(&grid, "%s", *difference);
    }
    return grid;
}

static void add_fact(void *grid, const char *title, const char *text)
{
    grid_line(grid);
    grid_text(grid, "%s", title);
    grid_text(grid, "%s", text);
}

struct grid parts_context(const struct report *report)
{
    struct grid grid = {};
    grid_heading(&grid, "context,value");
    context_each_fact(report->context, add_fact, &grid);
    return grid;
}

double parts_most_flops(const struct group *rows)
{
    double most = 0;
    LIST_EACH(row, &rows->members)
        most = fmax(most, ((const struct row *)*row)->flops_per_second);
    return most;
}

const char *parts_ceiling(const struct group *rows)
{
    const char *ceiling = NULL;
    LIST_EACH(member, &rows->members) {
        const struct row *row = *member;
        if (row->ceiling_share > 0 && row->peak_flops_per_second > 0)
            return "the slower of only moving the bytes and only doing the FLOPs";
        if (row->ceiling_share > 0)
            ceiling = "only moving the bytes";
    }
    return ceiling;
}

struct group parts_side(const struct group *suite, bool on_gpu)
{
    struct group side = {.key = suite->key};
    LIST_EACH(row, &suite->members)
        if (((const struct row *)*row)->on_gpu == on_gpu)
            LIST_ADD(&side.members, *row);
    return side;
}

double parts_kernel_time(const struct row *row)
{
    return row->kernel_time < 0.95 * row->time ? row->kernel_time : 0;
}

struct grid parts_cases(const struct group *rows)
{
    const double most_flops = parts_most_flops(rows);
    const struct rate_unit unit = figure_flops_unit(most_flops);
    bool kernels = false;
    LIST_EACH(row, &rows->members)
        kernels |= parts_kernel_time(*row) > 0;
    struct grid grid = {};
    char *titles =
        text_format("workload,variant,>time,%s>GB/s,%s%s%s>speed-up,>of ceiling,>over peer",
                    kernels ? ">kernel," : "", most_flops ? ">" : "", most_flops ? unit.name : "",
                    most_flops ? "," : "");
    grid_heading(&grid, titles);
    free(titles);
    LIST_EACH(member, &rows->members) {
        const struct row *row = *member;
        grid_line(&grid);
        grid_text(&grid, "%s", name_settings(row->name));
        grid_text(&grid, "%s", row->variant);
        grid_figure(&grid, figure_time(row->time));
        if (kernels)
            grid_figure(&grid, figure_time(parts_kernel_time(row)));
        grid_figure(&grid, figure_rate(row->bytes_per_second));
        if (most_flops)
            grid_figure(&grid, figure_in_unit(row->flops_per_second, unit));
        grid_figure(&grid, figure_ratio(row->speedup));
        grid_figure(&grid, figure_share(row->ceiling_share));
        grid_figure(&grid, figure_ratio(row->peer_ratio));
    }
    return grid;
}

void parts_escape(FILE *out, const char *text, const char *also)
{
    static const char special[] = "<>&\"";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;"};
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found) {
            fputs(entities[found - special], out);
        } else if (strchr(also, *text)) {
            fprintf(out, "&#%d;", *text);
        } else if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0) {
            fputs("&#xfffd;", out); /* XML has no way to hold U+FFFE or U+FFFF */
            text += 2;
        } else {
            fputc(*text, out);
        }
    }
}
