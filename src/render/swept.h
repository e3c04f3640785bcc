/* Which parameter a suite's rows sweep, and so what their charts run along. */
#ifndef RENDER_SWEPT_H
#define RENDER_SWEPT_H

#include "report/groups.h"
#include "report/params.h"
#include "report/report.h"

/* A row that has a rate to draw. */
struct point {
    const struct row *row;
    param_list params;
};

struct points {
    struct point *at;
    size_t count;
    bool counts_flops;
    struct groups varying; /* the keys that have more than one value */
    text_list shown; /* the keys that titles give: those, any that the names list, and `type` */
    struct groups variants; /* each with its rows */
};

struct points points_of(const struct group *rows);
void points_free(struct points *points);

/* The points that differ only in the parameters that `varies`, which is given `context`. Each group
 * is named by the others, "type=f16.causal=1", less those that are everywhere at their default. */
struct groups points_grouped(const struct points *points,
                             bool (*varies)(const struct param *param, const void *context),
                             const void *context);

/* The points of each workload. */
struct groups points_by_workload(const struct points *points);

/* The keys of the numeric parameter that gives the fewest charts: several where they move together.
 * None where most charts would hold a single workload. */
text_list swept_keys(const struct points *points);

/* The points of each chart along those keys. */
struct groups swept_charts(const struct points *points, const text_list *keys);

#endif
