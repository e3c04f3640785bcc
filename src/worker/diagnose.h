/* Words what a runner found wrong, and makes a few more calls to find out why. */
#ifndef WORKER_DIAGNOSE_H
#define WORKER_DIAGNOSE_H

#include "worker/runner.h"

/* Call it straight after the round that was wrong. The answer blames the variant. */
struct answer diagnose(struct runner *runner);

#endif
