/* A variant on the workload in hand: every call is poisoned before and verified after. */
#ifndef WORKER_RUNNER_H
#define WORKER_RUNNER_H

#include "worker/workspace.h"

/* Besides 0 and -1, functions that call the variant return this where it was wrong. */
enum { WRONG = 1 };

enum { SCRATCH = ASSAY_MAX_BUFFERS }; /* its index among the spans */

enum placement {
    GUARDED,      /* guard bytes around every buffer */
    FENCE_AFTER,  /* inputs end at an unmapped page, as nearly as their alignment allows */
    FENCE_BEFORE, /* inputs start at one */
    EXACT,        /* an allocation a buffer, of just its size, for sanitizers to watch */
};

/* What a round found wrong, where it returned WRONG. */
struct finding {
    unsigned index; /* of the span */
    struct mismatch mismatch;
};

struct runner {
    struct workspace *workspace;
    struct side *side;
    const struct assay_variant *variant;
    struct assay_job job;
    struct span span[SAMPLE_SPANS];
    void *owned[SAMPLE_SPANS];
    unsigned calls;
    struct finding finding;

    /* Each changes how calls are made, until it is cleared. */
    bool zeroed;       /* outputs and scratch start as zeros, not as poison */
    bool isolated;     /* the whole device is idle before and after the call */
    const char *range; /* an NVTX range around the call alone */
};

/* The workspace must be loaded on the variant's side. Close the runner even where this fails. */
int runner_open(struct runner *runner, struct workspace *workspace,
                const struct assay_variant *variant);
void runner_close(struct runner *runner);

/* Puts the workload's input in place, with `poison` around it. */
int runner_place(struct runner *runner, enum placement placement, uint32_t poison);

/* One call on other input, whose output is left unchecked: a kept answer will fail later. The
 * input must be placed again afterwards. */
int runner_warm(struct runner *runner);

/* round->samples calls. */
int runner_round(struct runner *runner, struct round *round);

/* One call, neither gated nor flushed. */
int runner_call(struct runner *runner);

/* Brings what the last GUARDED call wrote into the host's work buffers. */
int runner_fetch(struct runner *runner);

#endif
