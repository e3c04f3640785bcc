/* A report: its JSON, and a checked copy of what readers use. docs/report-format.md has the fields.
 *
 * Every string of the copy is printable and never NULL, and every number is finite, not negative,
 * and 0 where the report has none. The copy does not follow later changes to `root`. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>
#include <stdint.h>

#include "base/text.h"
#include "report/outcome.h"
#include "report/row_figures.h"

enum { REPORT_FORMAT = 1, REPORT_MAX_SAMPLES = 16, REPORT_DIGITS = 9 };

enum role { ROLE_OURS, ROLE_REFERENCE, ROLE_PEER, ROLE_CHECK_ONLY };

/* A verified case. Times are in nanoseconds. */
struct row {
    char *name, *suite, *variant, *host, *device, *checksum, *input_checksum, *peer, *stand_in;
    char *candidate, *command; /* under `assay rank` */
    double rank_interval[2];
    bool ranked_by_kernel_time;
    char *params; /* packed; report/params.h reads them */
    enum role role;
    bool on_gpu;
    bool tolerant;   /* an output is compared under a tolerance */
    bool timed_once; /* so `interval` says nothing */
    double timer_step;
    double time; /* above 0 */
    double interval[2], kernel_interval[2];
    double samples[REPORT_MAX_SAMPLES]; /* ascending */
    size_t sample_count;
    ROW_FIGURES(ROW_FIGURE_MEMBER)
    text_list notes;
};

/* A failed case, or a skipped one, whose kind is "skipped" and whose message is the reason. */
struct untimed {
    char *name, *kind, *message, *replay, *host, *device;
    text_list traceback; /* of an exception in Python */
};
typedef LIST(struct untimed) untimed_list;

struct report {
    json_t *root;
    const json_t *context;
    char *name; /* for messages: the path, where it has one */
    bool complete;
    LIST(struct row) rows;
    untimed_list failures, skipped;
    struct outcome outcome;
    const struct row **by_name;
};

/* On failure these two leave the report empty, and the message names the file and the cause. */
int report_load(struct report *report, const char *path);
/* Takes over the reference to `root`, even on failure. */
int report_adopt(struct report *report, json_t *root, const char *name);

/* Loads the report, if `path` is a regular file that holds one. Free it either way. */
bool report_peek(struct report *report, const char *path);

/* Writes `root` back to its own file, one row a line, by an atomic rename. No value changes. */
int report_save(const struct report *report, const char *path);

/* Writes it where another report may lie. A night there, or with `keeps_any` any report, is first
 * renamed after its date. The caller frees *kept_as, which is that name or NULL. */
int report_save_new(const struct report *report, const char *path, bool keeps_any, char **kept_as);

/* A copy of a new array or object with its reals cut to REPORT_DIGITS. Takes the reference. */
json_t *report_rounded(json_t *value);

/* Stores the outcome in the report and in its JSON, and takes over what the outcome owns. */
void report_set_outcome(struct report *report, struct outcome outcome);

/* Marks the report as accepted, and changes nothing else. */
void report_accept(struct report *report);

/* A night is a report with a recorded verdict, or an accepted one. Any other is a plain run. */
static inline bool report_is_night(const struct report *report)
{
    return report->outcome.has_verdict || report->outcome.accepted;
}

/* NULL, or why no verdict and no acceptance can let the report into a history: "was cut short". */
const char *report_flaw(const struct report *report);

/* Whether the report may join a history: it has no such flaw, and it passed, was accepted or has no
 * verdict. */
bool report_may_join(const struct report *report);

/* Frees most of the JSON. The report can still be compared and rendered, but no longer saved. */
void report_shed(struct report *report);

/* Cuts the report down to an outline, which is what places it in a history: its verdict, its
 * failures and most of its context. Unless the report was accepted, its list of workloads keeps
 * only those with axes. */
void report_outline(struct report *report);

void report_free(struct report *report);

/* NULL where the report has no time for the case. */
const struct row *report_find(const struct report *report, const char *name);

/* These leave out the fastest and the slowest sample, and are 0 where there are too few. The spread
 * is a share of the median. */
double row_spread(const struct row *row);
double row_trimmed_mean(const struct row *row);

/* 0 where the kernel time has had a recording's cost taken off, and so wanders as events do. */
double row_steady_kernel_time(const struct row *row);

const char *role_name(enum role role);

/* Whether such a case, were it slower, would be a regression of the report's run. */
bool report_counts(const struct report *report, enum role role, bool on_gpu);

#endif
