/* Joining the shards of one run. */
#ifndef REGRESSION_MERGE_H
#define REGRESSION_MERGE_H

#include "report/report.h"

/* Makes one report of every shard of a run, given once each and in any order. It shares JSON with
 * them, and may add to their rows. */
int merge_shards(struct report *merged, const struct report *shards, size_t count);

#endif
