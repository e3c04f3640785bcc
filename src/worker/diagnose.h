/* Words what a runner found wrong, and makes a few more calls to find out why. */
#ifndef WORKER_DIAGNOSE_H
#define WORKER_DIAGNOSE_H

#include "worker/runner.h"

struct diagnosis {
    char *message;     /* the caller frees it */
    const char *cause; /* one word, the same for failures of one kind */
};

struct diagnosis diagnose(struct runner *runner);

#endif
