/* A variant on the workload in hand: every call is poisoned before and verified after. */
#ifndef WORKER_TRIAL_H
#define WORKER_TRIAL_H

#include "worker/stage.h"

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
    struct verdict verdict;
};

struct trial {
    struct stage *stage;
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

/* The stage must be loaded on the variant's side. Close the trial even where this fails. */
int trial_open(struct trial *trial, struct stage *stage, const struct assay_variant *variant);
void trial_close(struct trial *trial);

/* Puts the workload's input in place, with `poison` around it. */
int trial_place(struct trial *trial, enum placement placement, uint32_t poison);

/* One call on other input, whose output is left unchecked: a kept answer will fail later. The
 * input must be placed again afterwards. */
int trial_warm(struct trial *trial);

/* round->samples calls. */
int trial_round(struct trial *trial, struct round *round);

/* One call, neither gated nor flushed. */
int trial_call(struct trial *trial);

/* Brings what the last GUARDED call wrote into the host's work buffers. */
int trial_fetch(struct trial *trial);

#endif
