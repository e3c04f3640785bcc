/* Which cases a run's selection covers, and so its report should hold. */
#ifndef REGRESSION_SCOPE_H
#define REGRESSION_SCOPE_H

#include "report/groups.h"
#include "report/report.h"

struct scope {
    const json_t *context;
    text_list filters, variants, params;
    bool quick;
    uint64_t shard, shards;
    struct groups workloads, suites;
};

typedef LIST(const struct scope *) scope_list;

/* It borrows the context. */
struct scope scope_of(const json_t *context);

/* Whether two runs were asked for the same, whatever workloads each build made of that. */
bool scope_same_request(const json_t *a, const json_t *b);

/* Whether the run would have timed a case, had it still been there. `origins` are the scopes of the
 * runs that did time it. */
bool scope_covers(const struct scope *scope, const char *name, enum role role,
                  const scope_list *origins);

void scope_free(struct scope *scope);

#endif
