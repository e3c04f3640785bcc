/* Finds the smallest case that fails as a given one does. */
#ifndef CHECK_SHRINK_H
#define CHECK_SHRINK_H

#include "supervisor/session.h"

/* Calls enough to show a fault that strikes once in ten. */
enum { MANY_REPEATS = 31 };

struct failure {
    struct workload workload;
    const struct assay_variant *variant;
    json_t *answer;
};

/* Replaces the workload and the answer as it finds smaller ones. What the user gave stays. */
void shrink(struct session *session, struct failure *failure);

/* Whether two answers fail in the same way. */
bool shrink_is_alike(const json_t *a, const json_t *b);

#endif
