/* The small drawings in the page's tables, as inline SVG that takes its colours from its style. */
#ifndef RENDER_CHART_H
#define RENDER_CHART_H

#include <stdio.h>

#include "render/view.h"

/* A tick for each stored sample, on a scale from 20% under the median to 20% over. */
void chart_spread(FILE *out, const struct row *row);

/* Time from run to run, with a mark where each step began, and the last step in words. */
void chart_trend(FILE *out, const struct trend *trend);

#endif
