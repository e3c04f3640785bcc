/* The page's drawings, as inline SVG that takes its colours from the page's style. */
#ifndef RENDER_CHART_H
#define RENDER_CHART_H

#include <stdio.h>

#include "render/view.h"

/* Throughput against size for a suite's GPU or CPU rows: a legend, then a chart for each setting of
 * the other parameters, all on one scale. */
void chart_throughput(FILE *out, const struct group *suite, bool on_gpu);

/* A tick for each stored sample, on a scale from 20% under the median to 20% over. */
void chart_spread(FILE *out, const struct row *row);

/* Time from run to run, with a mark where each step began, and the last step in words. */
void chart_trend(FILE *out, const struct trend *trend);

#endif
