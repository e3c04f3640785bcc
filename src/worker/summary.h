/* From a case's samples to the figures and notes of its row. */
#ifndef WORKER_SUMMARY_H
#define WORKER_SUMMARY_H

#include "worker/runner.h"
#include "worker/sample.h"

/* What else was learnt while the samples were taken. */
struct conditions {
    uint64_t checksum, input_checksum;
    double idle_megahertz;           /* a GPU's clock just before them */
    double remembered_time;          /* above 0 where the samples are of unseen inputs */
    bool is_brief;                   /* they were not meant to settle */
    const char *why_finish_is_timed; /* or NULL */
};

struct measurement summary_of(const struct runner *runner, const struct samples *samples,
                              const struct conditions *conditions);

#endif
