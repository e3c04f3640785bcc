/* Which cases a report's run selected, and so should hold. */
#ifndef REGRESSION_SCOPE_H
#define REGRESSION_SCOPE_H

#include "report/groups.h"
#include "report/report.h"

struct scope {
    const json_t *selection;
    uint64_t shard, shards;
    struct groups workloads, suites;
};

struct scope scope_of(const struct report *report);

/* Whether the run would have timed this row of another report, had its case still been there. */
bool scope_has(const struct scope *scope, const struct row *row);

void scope_free(struct scope *scope);

#endif
