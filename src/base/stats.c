#include "base/stats.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

void stats_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

double stats_quantile(const double *sorted, size_t count, double fraction)
{
    double rank = fraction * (double)(count - 1);
    size_t below = (size_t)rank;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (rank - (double)below) * (sorted[below + 1] - sorted[below]);
}

void stats_interval(const double *sorted, size_t count, double interval[2])
{
    /* How many values lie below the true median is binomial, and close to normal. */
    double rank = floor(((double)count - 1.96 * sqrt((double)count) - 1) / 2);
    size_t outside = rank > 0 ? (size_t)rank : 0;
    interval[0] = sorted[outside];
    interval[1] = sorted[count - 1 - outside];
}

double stats_step(const double *times, size_t count)
{
    unsigned step = 0;
    for (size_t i = 0; i < count; i++) {
        for (unsigned other = times[i] < 1e6 ? (unsigned)times[i] : 0; other;) {
            const unsigned rest = step % other;
            step = other;
            other = rest;
        }
    }
    return step ? step : 1;
}
