/* Measurements rounded for a person. Each gives "" for 0, which is how a report says "none". */
#ifndef RENDER_FIGURE_H
#define RENDER_FIGURE_H

#include "base/number.h"

struct number_text figure_time(double nanoseconds);      /* "12.3 µs" */
struct number_text figure_rate(double bytes_per_second); /* in GB/s, without the unit */
struct number_text figure_ratio(double ratio);           /* "1.25×" */
struct number_text figure_share(double fraction);        /* "98%" */
struct number_text figure_change(double ratio);          /* "+5.0%" for 1.05 */

/* What a rate is shown in. */
struct rate_unit {
    const char *name;
    double size; /* bytes or FLOPs a second */
};

#define FIGURE_BYTES_UNIT ((struct rate_unit){"GB/s", 1e9})

/* For rates up to `fastest`: TFLOP/s, or GFLOP/s where they would all be under a tenth of that. */
struct rate_unit figure_flops_unit(double fastest);

/* The rate, without the unit. */
struct number_text figure_in_unit(double rate, struct rate_unit unit);

#endif
