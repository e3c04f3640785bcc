/* Times a selection's cases, and enters each result in the journal. */
#ifndef SUPERVISOR_TIMING_H
#define SUPERVISOR_TIMING_H

#include "supervisor/journal.h"
#include "supervisor/makers.h"
#include "supervisor/precompile.h"
#include "supervisor/session.h"

/* A case that got a time, with what its measurement says of how to sample it. */
struct timed {
    const struct selected *selected;
    const struct assay_variant *variant;
    bool remembers, finish_apart;
};

struct timing {
    struct session *session;
    const json_t *context; /* of the report */
    struct journal *journal;
    bool machine_failed;      /* a result: some case failed through no fault of its own */
    LIST(struct timed) timed; /* another, which the caller frees */
    struct precompiler precompiler;
    struct makers makers; /* the caller may start them where every case is due, and stops them */
};

enum progress_made { STOPPED = -2, JOURNAL_FAILED = -1, TIMED, SKIPPED };

/* Times the cases that are keys of `again` or, where that is NULL, those that the journal lacks.
 * Never returns SKIPPED. */
enum progress_made timing_run(struct timing *timing, const json_t *again);

/* Of all that the journal holds. */
int timing_report(const struct timing *timing, bool complete, const char *name,
                  struct report *report);

#endif
