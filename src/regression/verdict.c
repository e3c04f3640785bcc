#include "regression/verdict.h"

#include <math.h>

/* Leaves room to catch a doubling. */
#define MAX_CPU_FLOOR 0.8

/* The extra time that a lower clock or a slower ceiling would explain. */
static double machine_share(const struct row *row, const struct baseline *baseline)
{
    double ratio = 1;
    if (row->sm_clock > 0)
        ratio = fmax(ratio, baseline->sm_clock / row->sm_clock);
    /* A short ceiling jitters like any short kernel, which says nothing about the card. */
    double ceiling = baseline->ceiling_time;
    double jitter = series_margin(ceiling, 0, series_floors(true, (struct floors){0}));
    if (ceiling > 0 && row->ceiling_time > ceiling + jitter)
        ratio = fmax(ratio, 1 + (row->ceiling_time - ceiling) / fmax(ceiling, baseline->time));
    return baseline->time * (ratio - 1);
}

static void rule(struct finding *finding, enum verdict verdict, const char *note)
{
    finding->verdict = verdict;
    finding->note = text_copy(note);
}

/* Holds the row to an earlier level, whose interval is as wide as the baseline's. */
static void measure_from(struct finding *finding, double level, const struct row *row,
                         const struct baseline *baseline)
{
    double scale = level / baseline->time;
    finding->before = level;
    finding->interval[0] = row->interval[0] / (baseline->interval[1] * scale);
    finding->interval[1] = row->interval[1] / (baseline->interval[0] * scale);
}

void verdict_reach(struct finding *finding, const struct row *row, const struct baseline *baseline,
                   struct floors chosen)
{
    struct floors floors = series_floors(row->on_gpu, chosen);
    /* CPU samples scatter where a case shares a cache with the neighbours, and then so do runs. */
    if (!row->on_gpu && chosen.relative <= 0)
        floors.relative = fmin(floors.relative + baseline->spread, MAX_CPU_FLOOR);
    double level = baseline->time;
    double margin = series_margin(level, baseline->noise, floors);
    double limit = level + margin;
    double change = fabs(row->time - level);

    /* The best level is the luckiest of many, so it gets two deviations more. */
    double best = baseline->best;
    double creep_limit =
        best + series_margin(best, baseline->noise, floors) + 2 * baseline->noise * best;
    bool crept = row->time <= limit && row->time > creep_limit;
    measure_from(finding, crept ? best : level, row, baseline);

    if (crept || row->time > limit) {
        if (finding->interval[0] <= 1)
            rule(finding, VERDICT_NOISY, "the intervals overlap");
        else if (row->time <= fmin(limit, creep_limit) + machine_share(row, baseline))
            rule(finding, VERDICT_NOISY, "the clock or the ceiling moved as much");
        else if (row->time <= fmin(limit, creep_limit) + row->wait_time)
            rule(finding, VERDICT_NOISY, "other jobs took its cores for as long");
        else
            rule(finding, VERDICT_SLOWER, crept ? "crept up from its best level" : "");
    } else if (row->time < level - margin && finding->interval[1] < 1) {
        rule(finding, VERDICT_FASTER, "");
    } else if (row->interval[1] - baseline->interval[0] > 2 * margin) {
        rule(finding, VERDICT_NOISY, "the interval is too wide");
    } else if (margin >= level && margin > series_margin(level, 0, floors)) {
        rule(finding, VERDICT_NOISY, "its history varies too much");
    } else if (change <= floors.relative * level || change > margin) {
        rule(finding, VERDICT_SAME, "");
    } else {
        rule(finding, VERDICT_SAME,
             change <= floors.absolute ? "under the absolute floor" : "within its usual noise");
    }
}
