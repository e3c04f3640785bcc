/* The verdict on one case that has both a baseline and a new time. */
#ifndef REGRESSION_VERDICT_H
#define REGRESSION_VERDICT_H

#include "regression/history.h"
#include "regression/series.h"

/* Fills in the finding's verdict, `before`, interval and note. */
void verdict_reach(struct finding *finding, const struct row *row, const struct baseline *baseline,
                   struct floors chosen);

#endif
