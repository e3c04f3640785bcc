/* Case names and the patterns that pick them, as text alone: stored reports are judged with no
 * suite at hand. */
#ifndef CASE_NAME_H
#define CASE_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* The name less its variant: "hash32.size=64Ki". The caller frees it. */
char *name_workload(const char *name);

/* Whether a FILTER picks the case: as its suite, SUITE.VARIANT or whole name, or a glob of one. */
bool name_filter_picks(const char *filter, const char *name);

/* The shard, of `count`, that a workload belongs to: the same in every build and selection. */
uint64_t name_shard(const char *workload, uint64_t count);

#endif
