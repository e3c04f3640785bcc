#include "render/chart.h"

#include <math.h>
#include <string.h>

#include "case/name.h"
#include "render/figure.h"
#include "render/parts.h"
#include "report/context.h"
#include "report/fields.h"

enum { WIDTH = 280, HEIGHT = 170, LEFT = 40, RIGHT = 22, TOP = 8, BOTTOM = 20 };
enum { COLOURS = 7, LABEL_ROOM = 36 };

struct scale {
    double least_size, most_size; /* logarithms */
    double step;                  /* between grid lines, in GB/s */
    int steps;
};

struct point {
    double size, rate;
    const struct row *row;
};
typedef LIST(struct point) point_list;

static double ceiling_rate(const struct row *row)
{
    return row->ceiling_share > 0 ? row->bytes_per_second / row->ceiling_share : 0;
}

static struct scale scale_of(const struct groups *variants)
{
    struct scale scale = {.least_size = INFINITY};
    double top = 0;
    LIST_EACH(variant, variants) {
        LIST_EACH(member, &variant->members) {
            const struct row *row = *member;
            scale.least_size = fmin(scale.least_size, log2(row->size));
            scale.most_size = fmax(scale.most_size, log2(row->size));
            top = fmax(top, fmax(row->bytes_per_second, ceiling_rate(row)) / 1e9);
        }
    }
    scale.step = pow(10, floor(log10(top / 5)));
    double needed = top / 5 / scale.step;
    scale.step *= needed <= 1 ? 1 : needed <= 2 ? 2 : needed <= 5 ? 5 : 10;
    scale.steps = (int)ceil(top / scale.step);
    return scale;
}

static double x_of(const struct scale *scale, double size)
{
    double span = scale->most_size - scale->least_size;
    return LEFT + 8 +
           (WIDTH - LEFT - RIGHT - 8) * (span > 0 ? (log2(size) - scale->least_size) / span : 0.5);
}

static double y_of(const struct scale *scale, double rate)
{
    return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * rate / 1e9 / (scale->step * scale->steps);
}

static int by_size(const void *first, const void *second)
{
    const struct point *a = first;
    const struct point *b = second;
    return (a->size > b->size) - (a->size < b->size);
}

/* Of one variant, or else of the ceiling: one point a size, smallest first. */
static point_list points_of(const struct group *panel, const char *variant)
{
    point_list points = {0};
    LIST_EACH(member, &panel->members) {
        const struct row *row = *member;
        if (!variant || strcmp(row->variant, variant) == 0)
            LIST_ADD(&points,
                     (struct point){row->size, variant ? row->bytes_per_second : ceiling_rate(row),
                                    row});
    }
    if (!points.count)
        return points;
    qsort(points.at, points.count, sizeof *points.at, by_size);
    size_t last = 0;
    LIST_EACH(point, &points)
        if (point->size > points.at[last].size)
            points.at[++last] = *point;
        else if (point->rate > points.at[last].rate)
            points.at[last] = *point;
    points.count = last + 1;
    return points;
}

static void put_axes(FILE *out, const struct scale *scale, const point_list *sizes)
{
    for (int i = 0; i <= scale->steps; i++) {
        double y = y_of(scale, i * scale->step * 1e9);
        fprintf(out,
                "<path class=\"rule\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
                "text-anchor=\"end\">%g</text>",
                LEFT, y, WIDTH - RIGHT + 8, LEFT - 4, y + 3, i * scale->step);
    }
    double free_from = 0;
    LIST_EACH(point, sizes) {
        double x = x_of(scale, point->size);
        if (x < free_from)
            continue;
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>", x, HEIGHT - 5,
                number_size((uint64_t)point->size).text);
        free_from = x + LABEL_ROOM;
    }
}

static void put_curve(FILE *out, const struct scale *scale, const point_list *points)
{
    fputs("<polyline points=\"", out);
    LIST_EACH(point, points) {
        double x = x_of(scale, point->size);
        double y = y_of(scale, point->rate);
        if (point->rate > 0 && points->count == 1)
            fprintf(out, "%.1f,%.1f %.1f,%.1f", x - 16, y, x + 16, y);
        else if (point->rate > 0)
            fprintf(out, "%.1f,%.1f ", x, y);
    }
    fputs("\"/>", out);
}

static void open_variant(FILE *out, const struct groups *variants, const struct group *variant)
{
    const struct row *row = variant->members.at[0];
    fprintf(out, "<g class=\"c%td%s\">", (variant - variants->at) % COLOURS,
            row->role == ROLE_PEER ? " peer" : "");
}

static void put_panel(FILE *out, const struct scale *scale, const struct groups *variants,
                      const struct group *panel)
{
    fputs("<figure><figcaption>", out);
    parts_escape(out, panel->key, "");
    fprintf(
        out,
        "</figcaption><svg role=\"img\" aria-label=\"GB/s against size\" viewBox=\"0 0 %d %d\">",
        WIDTH, HEIGHT);
    point_list ceiling = points_of(panel, NULL);
    put_axes(out, scale, &ceiling);
    fputs("<g class=\"ceiling\">", out);
    put_curve(out, scale, &ceiling);
    fputs("</g>", out);
    free(ceiling.at);

    LIST_EACH(variant, variants) {
        point_list points = points_of(panel, variant->key);
        open_variant(out, variants, variant);
        put_curve(out, scale, &points);
        LIST_EACH(point, &points) {
            fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>",
                    x_of(scale, point->size), y_of(scale, point->rate));
            parts_escape(out, point->row->name, "");
            fprintf(out, ": %s GB/s</title></circle>", figure_rate(point->rate).text);
        }
        fputs("</g>", out);
        free(points.at);
    }
    fputs("</svg></figure>\n", out);
}

static void put_legend(FILE *out, const struct groups *variants, bool on_gpu)
{
    static const char open[] = "<span><svg width=\"26\" height=\"10\">";
    static const char close[] = "<polyline points=\"0,5 26,5\"/></g></svg>";
    fprintf(out, "<p class=\"legend\"><b>%s, GB/s against size</b>", on_gpu ? "GPU" : "CPU");
    LIST_EACH(variant, variants) {
        fputs(open, out);
        open_variant(out, variants, variant);
        fputs(close, out);
        parts_escape(out, variant->key, "");
        fputs(((const struct row *)variant->members.at[0])->role == ROLE_PEER ? " (peer)</span>"
                                                                              : "</span>",
              out);
    }
    if (on_gpu)
        fprintf(out, "%s<g class=\"ceiling\">%sceiling</span>", open, close);
    fputs("</p>\n", out);
}

void chart_throughput(FILE *out, const struct group *suite, bool on_gpu)
{
    struct groups variants = {0};
    struct groups panels = {0};
    LIST_EACH(member, &suite->members) {
        const struct row *row = *member;
        if (row->on_gpu != on_gpu || row->size < 1 || row->bytes_per_second <= 0)
            continue;
        const char *others = name_later_settings(row->name);
        groups_add(&panels, *others ? others : "defaults", row);
        groups_add(&variants, row->variant, row);
    }
    if (panels.count) {
        struct scale scale = scale_of(&variants);
        put_legend(out, &variants, on_gpu);
        fputs("<div class=\"charts\">\n", out);
        LIST_EACH(panel, &panels)
            put_panel(out, &scale, &variants, panel);
        fputs("</div>\n", out);
    }
    groups_free(&variants);
    groups_free(&panels);
}

void chart_spread(FILE *out, const struct row *row)
{
    if (!row->sample_count)
        return;
    fprintf(out,
            "<svg class=\"spread\" width=\"122\" height=\"14\"><title>%s to %s</title>"
            "<path class=\"rule\" d=\"M1 7H121M61 0v14\"/><path d=\"",
            figure_time(row->samples[0]).text,
            figure_time(row->samples[row->sample_count - 1]).text);
    for (size_t i = 0; i < row->sample_count; i++)
        fprintf(out, "M%.1f 2v10",
                61 + fmax(-60, fmin(60, 300 * (row->samples[i] / row->time - 1))));
    fputs("\"/></svg>", out);
}

static void put_step(FILE *out, const struct trend *trend, size_t at)
{
    const json_t *context = ((const struct report *)trend->reports[at])->context;
    char *date = text_printable(member_text(context, "date"));
    char *label = context_label(context);
    date[strcspn(date, "T")] = '\0';
    fprintf(out, "%s from ", figure_change(trend->steps[at]).text);
    parts_escape(out, date, "");
    fputs(*label ? ", " : "", out);
    parts_escape(out, label, "");
    free(date);
    free(label);
}

static const char *step_class(const struct trend *trend, size_t at)
{
    return trend->steps[at] > 1 ? "bad" : "good";
}

void chart_trend(FILE *out, const struct trend *trend)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < trend->count; i++) {
        least = fmin(least, trend->times[i]);
        most = fmax(most, trend->times[i]);
    }
    /* The height spans 20% at least, so that a steady case looks steady. */
    double span = fmax(log(most / least), 0.2);
    double middle = sqrt(least * most);
    double pitch = 1000 / fmax((double)trend->count - 1, 1);
    fprintf(out,
            "<svg class=\"trend\" viewBox=\"-10 -8 1020 116\" preserveAspectRatio=\"none\">"
            "<title>%zu runs, %s to %s</title><polyline points=\"",
            trend->count, figure_time(least).text, figure_time(most).text);
    for (size_t i = 0; i < trend->count; i++)
        fprintf(out, "%.0f,%.0f ", (double)i * pitch,
                50 - 100 * log(trend->times[i] / middle) / span);
    fputs("\"/>", out);

    size_t last = 0;
    for (size_t i = 0; i < trend->count; i++) {
        if (trend->steps[i] <= 0)
            continue;
        fprintf(out, "<path class=\"%s\" d=\"M%.0f -8v116\"><title>", step_class(trend, i),
                (double)i * pitch);
        put_step(out, trend, last = i);
        fputs("</title></path>", out);
    }
    fputs("</svg>", out);
    if (last) {
        fprintf(out, "<small class=\"%s\">", step_class(trend, last));
        put_step(out, trend, last);
        fputs("</small>", out);
    }
}
