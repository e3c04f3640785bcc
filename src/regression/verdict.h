/* The verdict on one case that has both a history and a new time. */
#ifndef REGRESSION_VERDICT_H
#define REGRESSION_VERDICT_H

#include "regression/history.h"
#include "regression/series.h"

/* What a case's row says beyond its verdict. */
struct signs {
    bool unproven;       /* too noisy to call slower, yet nothing shows that it is not */
    bool checksum_moved; /* under a tolerance, where the C library may move it */
    enum sign { SIGN_UNKNOWN, SIGN_STEADY, SIGN_MOVED } clock, ceiling;
};

/* Fills in the assessment's verdict, times, interval and note. */
struct signs verdict_reach(struct assessment *assessment, const struct row *row,
                           const struct history *history, const struct past_case *past,
                           struct floors chosen);

#endif
