/* What the gate made of a report: its `gate` member. */
#ifndef REPORT_OUTCOME_H
#define REPORT_OUTCOME_H

#include <jansson.h>
#include <stdbool.h>

#include "base/text.h"
#include "render/grid.h"

/* Worst first. */
enum verdict {
    VERDICT_FAILED,
    VERDICT_SLOWER,
    VERDICT_MISSING,
    VERDICT_NOISY,
    VERDICT_FASTER,
    VERDICT_NEW,
    VERDICT_SAME,
    VERDICT_COUNT,
};

/* The verdict on one case. */
struct ruling {
    char *name, *note; /* printable, never NULL */
    enum verdict verdict;
    bool gates;
    double before, after; /* 0 where that side has no time */
    double interval[2];   /* of after / before */
};

struct outcome {
    bool judged; /* else only `accepted` means anything */
    bool accepted;
    enum exit_code code;
    size_t history; /* how many reports it was judged against */
    char *summary;
    text_list differences; /* between the contexts */
    LIST(struct ruling) rulings;
};

/* `gate` may be NULL. */
int outcome_read(struct outcome *outcome, const json_t *gate);

/* Leaves out the cases that are the same. */
json_t *outcome_json(const struct outcome *outcome);

void outcome_free(struct outcome *outcome);

/* Puts the worst rulings first. */
void outcome_sort(struct outcome *outcome);

/* Of a judged outcome: "regression: 1 slower, 20 same, against 7 reports". The caller frees it. */
char *outcome_headline(const struct outcome *outcome);
enum tone outcome_tone(const struct outcome *outcome);

const char *verdict_word(enum verdict verdict);

/* The rulings from `worst` to `mildest`, under a heading; empty where there are none. */
struct grid outcome_grid(const struct outcome *outcome, enum verdict worst, enum verdict mildest);

#endif
