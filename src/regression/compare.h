/* The regression check. docs/nightly.md gives its rules. */
#ifndef REGRESSION_COMPARE_H
#define REGRESSION_COMPARE_H

#include "regression/series.h"
#include "report/report.h"

/* All zero is the defaults. */
struct regression_options {
    struct floors floors; /* each replaces the device's own where it is above 0 */
    bool any_hardware;
    bool require_history; /* a first night is an error */
    const char *exclude;  /* a file that is no part of the history: the run's own */
};

struct regression;

/* Loads `old`, a report or a folder of them, as the baseline for a run with this context. An empty
 * folder is a first night. NULL where nothing in it can serve for such a run. */
struct regression *regression_open(const char *old, const json_t *context,
                                   const struct regression_options *options);

/* Whether the file is one of those that were loaded. */
bool regression_reads(const struct regression *regression, const char *path);

enum suspects {
    SUSPECTS_ALL,     /* slower or too noisy */
    SUSPECTS_EXCUSED, /* slower by no more than other jobs or a lower clock could explain */
};

/* A new JSON object whose keys name the suspects: cases that count towards the verdict, and are
 * worth measuring again. */
json_t *regression_suspects(struct regression *regression, const struct report *report,
                            enum suspects which);

/* Records the verdict in the report, and returns its exit code. */
int regression_conclude(struct regression *regression, struct report *report);

/* Takes NULL too. */
void regression_close(struct regression *regression);

#endif
