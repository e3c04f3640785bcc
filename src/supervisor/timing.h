/* Times a selection's cases, and enters each result in the journal. */
#ifndef SUPERVISOR_TIMING_H
#define SUPERVISOR_TIMING_H

#include "supervisor/journal.h"
#include "supervisor/session.h"

struct timing {
    struct session *session;
    const json_t *context; /* of the report */
    struct journal *journal;
    bool machine_failed; /* a result: some case failed through no fault of its own */
};

enum progress_made { STOPPED = -2, JOURNAL_FAILED = -1, TIMED, SKIPPED };

/* Times the cases that are keys of `again` or, where that is NULL, those that the journal lacks.
 * Never returns SKIPPED. */
enum progress_made timing_run(struct timing *timing, const json_t *again);

#endif
