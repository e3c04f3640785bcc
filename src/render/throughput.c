#include "render/throughput.h"

#include <math.h>
#include <string.h>

#include "render/parts.h"
#include "render/plot.h"

enum { BAR_PITCH = 14, BAR_HEIGHT = 10 };
#define LONGEST_BAR 65.0 /* percent of the width; a figure stands in the rest */

struct drawing {
    struct plot plot;
    struct points points;
    struct group all; /* of the points */
    double top;       /* their highest rate or ceiling */
    struct rate_unit unit;
    const char *ceiling; /* what it is, or NULL */
    const char *key;     /* of the swept parameter */
};

static double rate_of(const struct drawing *drawing, const struct row *row)
{
    return drawing->points.counts_flops ? row->flops_per_second : row->bytes_per_second;
}

static double ceiling_of(const struct drawing *drawing, const struct row *row)
{
    return row->ceiling_share > 0 ? rate_of(drawing, row) / row->ceiling_share : 0;
}

static double top_rate(const struct drawing *drawing, const struct group *points)
{
    double top = 0;
    LIST_EACH(member, &points->members) {
        const struct row *row = ((const struct point *)*member)->row;
        top = fmax(top, fmax(rate_of(drawing, row), ceiling_of(drawing, row)));
    }
    return top;
}

/* A place on a curve. */
struct vertex {
    double x, y;
    const struct point *point;
};
typedef LIST(struct vertex) vertex_list;

static int by_x(const void *first, const void *second)
{
    const struct vertex *a = first;
    const struct vertex *b = second;
    return (a->x > b->x) - (a->x < b->x);
}

/* The curve of one variant or of the ceiling: the highest rate at each x, from left to right. */
static vertex_list curve_of(const struct drawing *drawing, const struct group *chart,
                            const char *variant)
{
    vertex_list curve = {};
    LIST_EACH(member, &chart->members) {
        const struct point *point = *member;
        if (!variant || strcmp(point->row->variant, variant) == 0)
            LIST_ADD(&curve, (struct vertex){
                                 strtod(params_find(&point->params, drawing->key)->decimal, NULL),
                                 (variant ? rate_of : ceiling_of)(drawing, point->row), point});
    }
    if (!curve.count)
        return curve;
    qsort(curve.at, curve.count, sizeof *curve.at, by_x);
    size_t last = 0;
    LIST_EACH(vertex, &curve)
        if (vertex->x > curve.at[last].x)
            curve.at[++last] = *vertex;
        else if (vertex->y > curve.at[last].y)
            curve.at[last] = *vertex;
    curve.count = last + 1;
    return curve;
}

static double widest_gap(struct scale scale, const vertex_list *curve)
{
    double widest = 0;
    for (size_t i = 1; i < curve->count; i++)
        widest = fmax(widest,
                      scale_share(scale, curve->at[i].x) - scale_share(scale, curve->at[i - 1].x));
    return widest;
}

/* Linear or logarithmic, whichever spreads the swept values more evenly. */
static struct scale x_scale(const struct drawing *drawing)
{
    vertex_list values = curve_of(drawing, &drawing->all, NULL);
    struct scale scale = {};
    if (values.count)
        scale = (struct scale){values.at[0].x, values.at[values.count - 1].x, false};
    const struct scale logarithmic = {scale.least, scale.most, true};
    if (scale.least > 0 && widest_gap(logarithmic, &values) < widest_gap(scale, &values))
        scale = logarithmic;
    free(values.at);
    return scale;
}

/* 1, 2 or 5 times a power of ten, so that at most five steps reach the top. */
static double step_for(double top)
{
    const double power = pow(10, floor(log10(top / 5)));
    const double needed = top / 5 / power;
    return power * (needed <= 1 ? 1 : needed <= 2 ? 2 : needed <= 5 ? 5 : 10);
}

/* A size, and any other long number, is written in Ki, Mi or Gi where that is exact. */
static struct number_text label_of(const struct drawing *drawing, const struct vertex *vertex)
{
    const bool is_whole = vertex->x >= 0 && vertex->x < 0x1p63 && vertex->x == floor(vertex->x);
    if (is_whole && (vertex->x >= 1e4 || strcmp(drawing->key, "size") == 0))
        return number_size((uint64_t)vertex->x);
    struct number_text label;
    snprintf(label.text, sizeof label.text, "%g", vertex->x);
    return label;
}

static void put_curve(const struct plot *plot, const vertex_list *curve)
{
    fputs("<polyline points=\"", plot->out);
    LIST_EACH(vertex, curve)
        if (vertex->y > 0)
            plot_vertex(plot, vertex->x, vertex->y);
    /* A line of no length shows as a dot, thanks to its round ends. */
    if (curve->count == 1 && curve->at[0].y > 0)
        plot_vertex(plot, curve->at[0].x, curve->at[0].y);
    fputs("\"/>", plot->out);
}

static void put_chart(struct drawing *drawing, const struct group *chart, const char *title)
{
    struct plot *plot = &drawing->plot;
    /* All charts share the memory's ceiling, but one type's peak may be many times another's. */
    const double own_top = drawing->points.counts_flops ? top_rate(drawing, chart) : 0;
    const double top = own_top > 0 ? own_top : drawing->top;
    const double step = step_for(top);
    const int steps = (int)ceil(top / step - 1e-6);
    plot->y = (struct scale){.most = steps * step};
    plot_open(plot, chart->key, title);
    for (int i = 0; i <= steps; i++)
        plot_rule(plot, i * step, drawing->unit);
    vertex_list ceiling = curve_of(drawing, chart, NULL);
    LIST_EACH(vertex, &ceiling)
        plot_label(plot, vertex->x, label_of(drawing, vertex).text);
    fputs("<g class=\"ceiling\">", plot->out);
    put_curve(plot, &ceiling);
    fputs("</g>", plot->out);
    free(ceiling.at);

    LIST_EACH(variant, &drawing->points.variants) {
        vertex_list curve = curve_of(drawing, chart, variant->key);
        plot_open_variant(plot->out, &drawing->points, variant->members.at[0]);
        put_curve(plot, &curve);
        LIST_EACH(vertex, &curve)
            plot_dot(plot, vertex->x, vertex->y, vertex->point->row, drawing->unit);
        fputs("</g>", plot->out);
        free(curve.at);
    }
    plot_close(plot);
}

static void put_charts(struct drawing *drawing, const text_list *keys)
{
    FILE *out = drawing->plot.out;
    drawing->key = keys->at[0];
    drawing->plot.x = x_scale(drawing);

    char *title = text_format("%s against", drawing->unit.name);
    LIST_EACH(key, keys)
        text_append(&title, "%s %s", key == keys->at ? "" : " =", *key);
    plot_legend(out, &drawing->points, PLOT_LINES, title, drawing->ceiling);
    struct groups charts = swept_charts(&drawing->points, keys);
    plot_open_charts(out, charts.count);
    LIST_EACH(chart, &charts)
        put_chart(drawing, chart, title);
    fputs("</div>\n", out);
    groups_free(&charts);
    free(title);
}

/* A grey track under each bar reaches as far as its ceiling. */
static void put_bar(const struct drawing *drawing, const struct row *row, size_t y)
{
    const double top = drawing->top;
    FILE *out = drawing->plot.out;
    const double rate = rate_of(drawing, row);
    const double ceiling = ceiling_of(drawing, row);
    const struct number_text figure = figure_in_unit(rate, drawing->unit);
    if (ceiling > 0)
        fprintf(out, "<rect class=\"ceiling\" y=\"%zu\" width=\"%.1f%%\" height=\"%d\"/>", y + 2,
                LONGEST_BAR * ceiling / top, BAR_HEIGHT - 4);
    plot_open_variant(out, &drawing->points, row);
    fprintf(out, "<rect y=\"%zu\" width=\"%.1f%%\" height=\"%d\"><title>", y,
            fmax(LONGEST_BAR * rate / top, 0.2), BAR_HEIGHT);
    parts_escape(out, row->name, "");
    fprintf(out, ": %s %s</title></rect></g><text x=\"%.1f%%\" y=\"%zu\" dx=\"5\">%s%s%s</text>",
            figure.text, drawing->unit.name, LONGEST_BAR * fmax(rate, ceiling) / top,
            y + BAR_HEIGHT - 1, figure.text, ceiling > 0 ? " of " : "",
            figure_in_unit(ceiling, drawing->unit).text);
}

static void put_bars(const struct drawing *drawing)
{
    FILE *out = drawing->plot.out;
    struct groups workloads = points_by_workload(&drawing->points);
    plot_legend(out, &drawing->points, PLOT_BARS, drawing->unit.name, drawing->ceiling);
    fputs("<table class=\"bars\">\n", out);
    LIST_EACH(workload, &workloads) {
        fputs("<tr><td class=\"faint\">", out);
        parts_escape(out, workload->key, "");
        fprintf(out, "</td><td><svg width=\"100%%\" height=\"%zu\">",
                BAR_PITCH * workload->members.count + 2);
        for (size_t i = 0; i < workload->members.count; i++)
            put_bar(drawing, ((const struct point *)workload->members.at[i])->row,
                    3 + BAR_PITCH * i);
        fputs("</svg></td></tr>\n", out);
    }
    fputs("</table>\n", out);
    groups_free(&workloads);
}

void throughput_draw(FILE *out, const struct group *rows)
{
    struct drawing drawing = {.plot = {.out = out},
                              .points = points_of(rows),
                              .unit = FIGURE_BYTES_UNIT,
                              .ceiling = parts_ceiling(rows)};
    if (drawing.points.counts_flops)
        drawing.unit = figure_flops_unit(parts_most_flops(rows));
    LIST_EACH(point, &drawing.points)
        LIST_ADD(&drawing.all.members, point);
    drawing.top = top_rate(&drawing, &drawing.all);
    text_list keys = swept_keys(&drawing.points);
    if (keys.count)
        put_charts(&drawing, &keys);
    else if (drawing.points.count)
        put_bars(&drawing);
    text_list_free(&keys);
    free(drawing.all.members.at);
    points_free(&drawing.points);
}
