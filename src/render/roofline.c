#include "render/roofline.h"

#include <math.h>

#include "render/parts.h"
#include "render/plot.h"

enum { MOST_RULES = 7 };

/* The best that any of a chart's workloads measured. Each is 0 where none did. */
struct roof {
    double peak;      /* FLOP/s */
    double bandwidth; /* bytes a second */
};

static double intensity_of(const struct row *row)
{
    return row->flops_per_second / row->bytes_per_second;
}

static struct roof roof_of(const struct group *chart)
{
    struct roof roof = {};
    LIST_EACH(member, &chart->members) {
        const struct row *row = ((const struct point *)*member)->row;
        roof.peak = fmax(roof.peak, row->peak_flops_per_second);
        if (row->memory_time > 0)
            roof.bandwidth =
                fmax(roof.bandwidth, row->bytes_per_second * row->time / row->memory_time);
    }
    return roof;
}

/* Widens a scale to the powers of ten on either side of a value, where that is above 0. */
static void take_in(struct scale *scale, double value)
{
    if (value <= 0)
        return;
    scale->least = fmin(scale->least, pow(10, floor(log10(value))));
    scale->most = fmax(scale->most, pow(10, floor(log10(value)) + 1));
}

/* The scales take in every dot, and the corner of every roof with some of its slope. */
static struct plot plot_for(FILE *out, const struct groups *charts)
{
    const struct scale empty = {.least = INFINITY, .is_logarithmic = true};
    struct plot plot = {.out = out, .x = empty, .y = empty};
    LIST_EACH(chart, charts) {
        const struct roof roof = roof_of(chart);
        LIST_EACH(member, &chart->members) {
            const struct row *row = ((const struct point *)*member)->row;
            take_in(&plot.x, intensity_of(row));
            take_in(&plot.y, row->flops_per_second);
        }
        take_in(&plot.y, roof.peak);
        if (roof.bandwidth > 0) {
            take_in(&plot.x, roof.peak / roof.bandwidth);
            take_in(&plot.x, roof.peak / roof.bandwidth / 3);
        }
    }
    return plot;
}

static void put_decades(struct plot *plot, struct rate_unit unit)
{
    const long decades = lrint(log10(plot->y.most / plot->y.least));
    for (long i = 0; i <= decades; i += 1 + decades / MOST_RULES)
        plot_rule(plot, plot->y.least * pow(10, (double)i), unit);
    for (long i = 0; i <= lrint(log10(plot->x.most / plot->x.least)); i++) {
        const double x = plot->x.least * pow(10, (double)i);
        char *label = text_format("%g", x);
        plot_label(plot, x, label);
        free(label);
    }
}

/* With no peak, the slope goes on to the chart's edge. */
static void put_roof(const struct plot *plot, struct roof roof)
{
    if (roof.bandwidth <= 0)
        return;
    const double start = fmax(plot->x.least, plot->y.least / roof.bandwidth);
    const double corner =
        fmin(plot->x.most, (roof.peak > 0 ? roof.peak : plot->y.most) / roof.bandwidth);
    fputs("<g class=\"ceiling\"><polyline points=\"", plot->out);
    if (start <= corner) {
        plot_vertex(plot, start, start * roof.bandwidth);
        plot_vertex(plot, corner, corner * roof.bandwidth);
    }
    if (roof.peak > 0)
        plot_vertex(plot, plot->x.most, roof.peak);
    fputs("\"/></g>", plot->out);
}

static char *caption_of(const struct group *chart, struct roof roof, struct rate_unit unit)
{
    char *caption = text_copy(chart->key);
    if (roof.bandwidth > 0)
        text_append(&caption, "%s%s GB/s", *caption ? "\n" : "", figure_rate(roof.bandwidth).text);
    if (roof.bandwidth > 0 && roof.peak > 0)
        text_append(&caption, ", %s %s", figure_in_unit(roof.peak, unit).text, unit.name);
    else if (roof.bandwidth > 0)
        text_append(&caption, ", no known peak");
    return caption;
}

static void put_chart(struct plot *plot, const struct points *points, const struct group *chart,
                      struct rate_unit unit, const char *title)
{
    const struct roof roof = roof_of(chart);
    char *caption = caption_of(chart, roof, unit);
    plot_open(plot, caption, title);
    free(caption);
    put_decades(plot, unit);
    put_roof(plot, roof);
    LIST_EACH(member, &chart->members) {
        const struct row *row = ((const struct point *)*member)->row;
        if (row->flops_per_second <= 0)
            continue;
        plot_open_variant(plot->out, points, row);
        plot_dot(plot, intensity_of(row), row->flops_per_second, row, unit);
        fputs("</g>", plot->out);
    }
    plot_close(plot);
}

static bool is_number(const struct param *param, const void *)
{
    return param->decimal;
}

static void put_charts(FILE *out, const struct points *points, struct rate_unit unit)
{
    struct groups charts = points_grouped(points, is_number, NULL);
    struct plot plot = plot_for(out, &charts);
    bool has_roof = false;
    LIST_EACH(chart, &charts)
        has_roof = has_roof || roof_of(chart).bandwidth > 0;
    char *title = text_format("roofline: %s against FLOPs a byte", unit.name);
    plot_legend(out, points, PLOT_DOTS, title,
                has_roof ? "the best measured rates of memory and of arithmetic" : NULL);
    plot_open_charts(out, charts.count);
    LIST_EACH(chart, &charts)
        put_chart(&plot, points, chart, unit, title);
    fputs("</div>\n", out);
    free(title);
    groups_free(&charts);
}

void roofline_draw(FILE *out, const struct group *rows)
{
    struct points points = points_of(rows);
    if (points.counts_flops)
        put_charts(out, &points, figure_flops_unit(parts_most_flops(rows)));
    points_free(&points);
}
