/* Things sorted into named groups, in the order in which each name first came. All zero is empty.
 * The groups own their keys but not their members. */
#ifndef REPORT_GROUPS_H
#define REPORT_GROUPS_H

#include <jansson.h>

#include "base/list.h"

struct group {
    char *key;
    LIST(const void *) members;
};

struct groups {
    struct group *at;
    size_t count;
    json_t *index;
};

void groups_add(struct groups *groups, const char *key, const void *member);

/* NULL where there is no such group. Good until the next is added. */
struct group *groups_find(const struct groups *groups, const char *key);

void groups_free(struct groups *groups);

#endif
