/* A suite's throughput on the page: FLOP/s where it counts them, and else GB/s. */
#ifndef RENDER_THROUGHPUT_H
#define RENDER_THROUGHPUT_H

#include <stdio.h>

#include "report/groups.h"

/* For a suite's GPU rows or its CPU rows: a legend, then a chart along the swept parameter for each
 * setting of the others. Where none was swept, bars for each workload. */
void throughput_draw(FILE *out, const struct group *rows);

#endif
