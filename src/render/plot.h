/* What the page's charts share: the frame, scales, dots and the legend. All is inline SVG that
 * takes its colours from the page's style. */
#ifndef RENDER_PLOT_H
#define RENDER_PLOT_H

#include <stdio.h>

#include "render/figure.h"
#include "render/swept.h"

struct scale {
    double least, most;
    bool is_logarithmic;
};

/* How far along the scale a value lies, from 0 to 1. */
double scale_share(struct scale scale, double value);

struct plot {
    FILE *out;
    struct scale x, y;
    double free_from; /* where the next label under the chart may start */
};

/* Opens a <div> for so many charts. A few are drawn larger than many. */
void plot_open_charts(FILE *out, size_t count);

/* The caption is a user's text, and so is the description, which is for a screen reader. */
void plot_open(struct plot *plot, const char *caption, const char *description);
void plot_close(const struct plot *plot);

/* A line across the chart, labelled with y in that unit. */
void plot_rule(const struct plot *plot, double y, struct rate_unit unit);

/* A label under the chart, unless the last one is in its way. They must come from left to right. */
void plot_label(struct plot *plot, double x, const char *text);

/* One of the points of an open <polyline points=". */
void plot_vertex(const struct plot *plot, double x, double y);

/* A dot whose tooltip names the row and gives y. */
void plot_dot(const struct plot *plot, double x, double y, const struct row *row,
              struct rate_unit unit);

/* Opens a <g> in the colour of a row's variant. */
void plot_open_variant(FILE *out, const struct points *points, const struct row *row);

/* Whether the variants are drawn as lines, as dots alone or as bars. */
enum plot_style { PLOT_LINES, PLOT_DOTS, PLOT_BARS };

/* The title is a user's text. `ceiling` says what the grey mark is, or is NULL. */
void plot_legend(FILE *out, const struct points *points, enum plot_style style, const char *title,
                 const char *ceiling);

#endif
