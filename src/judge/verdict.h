/* The verdict on one case that has both a baseline and a new time. */
#ifndef JUDGE_VERDICT_H
#define JUDGE_VERDICT_H

#include "judge/history.h"
#include "judge/series.h"

/* Fills in the ruling's verdict, `before`, interval and note. */
void verdict_reach(struct ruling *ruling, const struct row *row, const struct baseline *baseline,
                   struct floors chosen);

#endif
