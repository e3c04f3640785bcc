/* A suite's awkward values, combined so that every pair of them meets, and random ones. */
#ifndef CHECK_AWKWARD_H
#define CHECK_AWKWARD_H

#include "case/workload.h"
#include "check/pairwise.h"

struct awkward {
    struct workload base;
    value_list values[MAX_SLOTS];
    combination_list rows;
    size_t turn;
};

/* What is fixed in `base` stays. */
struct awkward awkward_of(const struct workload *base);
void awkward_free(struct awkward *awkward);

struct workload awkward_row(const struct awkward *awkward, size_t row);

/* The rows in turn, in steps that do not stay with one value for long. */
struct workload awkward_next(struct awkward *awkward);

/* The next row, with most of its numbers but the size replaced by the i-th random ones. */
struct workload awkward_random(struct awkward *awkward, uint64_t seed, uint64_t i);

/* Each bit length up to `bits` is as likely as another. */
uint64_t awkward_log_uniform(uint64_t random, unsigned bits);

/* A file fixes the size as the user would. */
static inline bool awkward_is_fixed(const struct workload *workload, int slot)
{
    return workload_is_given(workload, slot) ||
           (slot == SLOT_SIZE && (workload->input || workload->suite->axes));
}

#endif
