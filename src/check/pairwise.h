/* Few combinations in which every pair of values, of any two factors, stands together. */
#ifndef CHECK_PAIRWISE_H
#define CHECK_PAIRWISE_H

#include "case/suite.h"

/* A value's index for each factor. */
struct combination {
    size_t at[MAX_SLOTS];
};

typedef LIST(struct combination) combination_list;

/* Of two to MAX_SLOTS factors, each with at least one value. */
combination_list pairwise(const size_t *values, int factors);

#endif
