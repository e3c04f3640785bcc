/* The part of a scope that -p and --quick decide. No suite is at hand, only the options and the
 * names of workloads; where those leave it open whether a case is covered, it is not. */
#ifndef REGRESSION_SCOPE_PARAMS_H
#define REGRESSION_SCOPE_PARAMS_H

#include "base/text.h"

/* Keys that move together, or one alone, with the values of every -p that sets them. */
struct given {
    text_list keys, values;
};
typedef LIST(struct given) given_list;

struct scope;

/* Reads what followed each -p, and frees those texts. */
given_list scope_params_read(text_list texts);

/* Whether the scope's options would have made the case's workload in the build that `origin`, which
 * did make it, was run on. */
bool scope_params_cover(const struct scope *scope, const struct scope *origin, const char *name);

void scope_params_free(given_list *options);

#endif
