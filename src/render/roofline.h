/* The roofline chart: FLOP/s against FLOPs a byte, under a roof whose slope is the card's memory
 * and whose top is its peak. */
#ifndef RENDER_ROOFLINE_H
#define RENDER_ROOFLINE_H

#include <stdio.h>

#include "report/groups.h"

/* For a suite's GPU rows or its CPU rows: a legend, then a chart for each setting of the parameters
 * that are words, such as `type`, all on one scale. Nothing where they count no FLOPs. */
void roofline_draw(FILE *out, const struct group *rows);

#endif
