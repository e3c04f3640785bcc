/* A report: its JSON, and a checked copy of what readers use. docs/report-format.md has the fields.
 *
 * Every string of the copy is printable and never NULL, and every number is finite, not negative,
 * and 0 where the report has none. The copy does not follow later changes to `root`. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "report/outcome.h"
#include "report/row_figures.h"

enum { REPORT_FORMAT = 1, REPORT_MAX_SAMPLES = 16 };

enum role { ROLE_OURS, ROLE_REFERENCE, ROLE_PEER, ROLE_CHECK_ONLY };

/* A verified case. Times are in nanoseconds. */
struct row {
    char *name, *suite, *variant, *host, *device, *checksum, *peer;
    enum role role;
    bool on_gpu;
    double size;
    double time; /* above 0 */
    double interval[2];
    double samples[REPORT_MAX_SAMPLES]; /* ascending */
    size_t sample_count;
    ROW_FIGURES(ROW_FIGURE_MEMBER)
    text_list notes;
};

/* A failed case, or a skipped one, whose kind is "skipped" and whose message is the reason. */
struct untimed {
    char *name, *kind, *message, *replay, *host, *device;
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

/* Writes `root`, one row a line, by an atomic rename. */
int report_save(const struct report *report, const char *path);

/* Stores the outcome in the report and in its JSON, and takes over what the outcome owns. */
void report_set_outcome(struct report *report, struct outcome outcome);

/* Frees most of the JSON. The report can still be judged and rendered, but no longer saved. */
void report_shed(struct report *report);

void report_free(struct report *report);

/* NULL where the report has no time for the case. */
const struct row *report_find(const struct report *report, const char *name);

const char *role_name(enum role role);

/* Whether this row, were it slower, would be a regression of the report's run. */
bool report_counts(const struct report *report, const struct row *row);

#endif
