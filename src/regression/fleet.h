/* Cards of one model, held against each other on the same code. */
#ifndef REGRESSION_FLEET_H
#define REGRESSION_FLEET_H

#include "report/archive.h"

/* A card that stands out. Its first two strings belong to the archive. */
struct outlier {
    const char *host, *device;
    const char *kind; /* "wrong" or "slow" */
    char *evidence;
};

struct fleet {
    size_t cards; /* that had others to be held against */
    LIST(struct outlier) outliers;
};

struct fleet fleet_of(const struct archive *archive);
void fleet_free(struct fleet *fleet);

#endif
