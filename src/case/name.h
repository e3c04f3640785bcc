/* Case names, SUITE.VARIANT.KEY=VALUE..., and the patterns that pick them, as text alone: stored
 * reports are compared with no suite at hand. The caller frees each char *. */
#ifndef CASE_NAME_H
#define CASE_NAME_H

#include <stdint.h>

#include "base/text.h"

/* The suite of a case, a workload or a filter. */
char *name_suite(const char *name);

/* What follows a case's variant, "size=64Ki.len=4", or "". */
const char *name_settings(const char *name);

/* The keys that a case's name sets, in its order. */
text_list name_keys(const char *name);

/* The value that a case's name gives to a key, or NULL. */
char *name_value(const char *name, const char *key);

/* Whether a case's name gives the key a value. */
bool name_sets(const char *name, const char *key);

/* A value in a name as a decimal number, "65536" for "64Ki" and "0.5" for "0p5". NULL for a range
 * or a word, even one such as "720p". */
char *name_decimal(const char *value);

/* Adds the values that "1Ki..4Ki,0p5,text" stands for after -p. Two spellings of one number give
 * the same text. */
void name_expand_values(text_list *values, const char *list);

/* The name less its variant: "hash32.size=64Ki". */
char *name_workload(const char *name);

/* The name of a workload's case. */
char *name_case(const char *workload, const char *variant);

/* The shard, of `count`, that a workload belongs to: the same in every build and selection. */
uint64_t name_shard(const char *workload, uint64_t count);

bool name_has_wildcard(const char *pattern);

/* Whether a FILTER picks the case: as its suite, SUITE.VARIANT or whole name, or a glob of one. */
bool name_filter_picks(const char *filter, const char *name);

/* Whether a --variant glob picks the case. */
bool name_glob_picks(const char *glob, const char *name);

enum pick {
    PICK_NONE,
    PICK_MATCHED,
    PICK_NAMED, /* picked by a pattern that names its variant with no wildcard */
};

/* What FILTERs and --variant globs together make of a case. An empty list picks all. */
enum pick name_pick(const text_list *filters, const text_list *globs, const char *name);

#endif
