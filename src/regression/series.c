#include "regression/series.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/stats.h"

/* docs/nightly.md gives the reruns that these come from. */
static const struct floors gpu_floors = {.relative = 0.025, .absolute = 1000};
static const struct floors cpu_floors = {.relative = 0.40, .absolute = 200};

enum {
    NOISE_MIN_RUNS = 4,
    NOISE_MAX_RUNS = 30,
    DEVIATIONS = 4, /* in a margin */
    STEP_RUNS = 3,  /* that must agree on a step, where there are as many */
};

struct floors series_floors(bool on_gpu, struct floors chosen)
{
    struct floors floors = on_gpu ? gpu_floors : cpu_floors;
    return (struct floors){chosen.relative > 0 ? chosen.relative : floors.relative,
                           chosen.absolute > 0 ? chosen.absolute : floors.absolute};
}

double series_level(const double *values, size_t count)
{
    double window[SERIES_WINDOW];
    size_t taken = MIN(count, SERIES_WINDOW);
    memcpy(window, values + count - taken, taken * sizeof *window);
    stats_sort(window, taken);
    return stats_quantile(window, taken, 0.5);
}

double series_best(const double *times, size_t count)
{
    double best = INFINITY;
    for (size_t end = 1; end <= count; end++)
        best = fmin(best, series_level(times, end));
    return best;
}

double series_noise(const double *times, size_t count)
{
    if (count < NOISE_MIN_RUNS)
        return 0;
    double moves[NOISE_MAX_RUNS];
    size_t taken = MIN(count, NOISE_MAX_RUNS) - 1;
    for (size_t i = 0; i < taken; i++)
        moves[i] = fabs(log(times[count - 1 - i] / times[count - 2 - i]));
    stats_sort(moves, taken);
    /* Three in four differences of two normal values are within 1.63 deviations of one. A short
     * series steps back towards its median, to leave out the three moves of a stray run and a step.
     */
    size_t rank = 3 * (taken - 1) / 4;
    while (rank + 3 >= taken && rank > (taken - 1) / 2)
        rank--;
    return moves[rank] / 1.63;
}

double series_margin(double level, double noise, struct floors floors)
{
    return fmax(floors.absolute, level * fmax(floors.relative, DEVIATIONS * noise));
}

void series_steps(const double *times, size_t count, struct floors floors, double *steps)
{
    double noise = series_noise(times, count);
    memset(steps, 0, count * sizeof *steps);
    for (size_t start = 0, i = 1; i < count; i++) {
        double level = series_level(times + start, i - start);
        double margin = series_margin(level, noise, floors);
        size_t runs = MIN(count - i, STEP_RUNS);
        size_t above = 0;
        size_t below = 0;
        for (size_t j = i; j < i + runs; j++) {
            above += times[j] > level + margin;
            below += times[j] < level - margin;
        }
        if (above == runs || below == runs) {
            steps[i] = series_level(times + i, runs) / level;
            start = i;
        }
    }
}
