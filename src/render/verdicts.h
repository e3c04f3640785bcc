/* What the regression check made of a report, for a person. */
#ifndef RENDER_VERDICTS_H
#define RENDER_VERDICTS_H

#include "render/grid.h"
#include "report/outcome.h"

/* "regression: 1 slower, 20 same, against 7 reports". The caller frees it. */
char *verdicts_headline(const struct outcome *outcome);
enum tone verdicts_tone(const struct outcome *outcome);

/* The cases from `worst` to `mildest`, under a heading; empty where there are none. */
struct grid verdicts_grid(const struct outcome *outcome, enum verdict worst, enum verdict mildest);

/* Prints what differs between the contexts, the cases up to `mildest`, and the headline. */
void verdicts_print(FILE *out, const struct outcome *outcome, enum verdict mildest, bool colour);

#endif
