/* What the regression check made of a report: its `gate` member. */
#ifndef REPORT_OUTCOME_H
#define REPORT_OUTCOME_H

#include <jansson.h>

#include "base/text.h"

/* Worst first. */
enum verdict {
    VERDICT_FAILED,
    VERDICT_SLOWER,
    VERDICT_MISSING,
    VERDICT_CHANGED, /* its input or its expected output */
    VERDICT_NOISY,
    VERDICT_FASTER,
    VERDICT_NEW,
    VERDICT_SAME,
    VERDICT_COUNT,
};

/* The verdict on one case. */
struct assessment {
    char *name, *note; /* printable, never NULL */
    enum verdict verdict;
    bool counts;          /* towards the verdict on the run */
    bool excused;         /* it is slower, but a busy machine or a lower clock could explain that */
    double before, after; /* 0 where that side has no time */
    double interval[2];   /* of after / before */
};

struct outcome {
    bool has_verdict; /* else only `accepted` means anything */
    bool accepted;
    enum exit_code code;
    size_t history; /* how many reports it was compared with */
    char *summary;
    text_list differences; /* between the contexts */
    LIST(struct assessment) assessments;
};

/* `gate` may be NULL. */
int outcome_read(struct outcome *outcome, const json_t *gate);

/* The `gate` member for an outcome, which must have a verdict. Leaves out cases whose verdict is
 * "same". */
json_t *outcome_json(const struct outcome *outcome);

void outcome_drop_assessments(struct outcome *outcome);
void outcome_free(struct outcome *outcome);

/* Puts the worst assessments first. */
void outcome_sort(struct outcome *outcome);

/* "passed", "failed", "undecided" or "regression". */
const char *outcome_word(const struct outcome *outcome);

const char *verdict_word(enum verdict verdict);

/* The new time over the old, or 0 where there are not both. */
double assessment_ratio(const struct assessment *assessment);

#endif
