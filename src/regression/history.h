/* The earlier runs that a new one is held to. */
#ifndef REGRESSION_HISTORY_H
#define REGRESSION_HISTORY_H

#include "report/archive.h"
#include "report/groups.h"

struct history {
    struct archive archive;
    size_t count; /* of reports that joined it; 0 on a first night */
    const struct report *newest;
    struct groups cases; /* by name: the rows since the case was last accepted, oldest first */
};

/* What a case's rows say that it should take. */
struct baseline {
    double time, interval[2], sm_clock, ceiling_time; /* recent levels */
    double best;
    double noise;  /* from run to run, as a fraction */
    double spread; /* within a run, as a fraction */
};

/* NULL, or why no gate and no acceptance can let the report into a history: "was cut short". */
const char *history_bars(const struct report *report);

/* `old` is one report, taken as it is, or a folder, of which `exclude` is no part. `context` gives
 * the model of GPU or processor; NULL takes any. Free the history even on failure. */
int history_load(struct history *history, const char *old, const json_t *context,
                 const char *exclude);

/* Of a member of `cases` that has rows. */
struct baseline history_baseline(const struct group *rows);

void history_free(struct history *history);

#endif
