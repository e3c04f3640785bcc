/* Progress on standard error: one line that is redrawn on a terminal, and elsewhere a line now
 * and then. */
#ifndef SUPERVISOR_PROGRESS_H
#define SUPERVISOR_PROGRESS_H

#include "case/selection.h"

struct progress {
    size_t cases, done;
    double work, work_done; /* in guessed seconds */
    double overhead;        /* of a case, whatever its size */
    uint64_t started, shown;
    bool on_terminal, drawn;
};

struct progress progress_start(const struct selection *selection, double overhead);

/* Shows that a case of the selected begins. */
void progress_step(struct progress *progress, const struct selected *selected,
                   const struct assay_variant *variant);

/* The latest case took no time, so it says nothing of the time left. */
void progress_discount(struct progress *progress, const struct selected *selected);

/* Call it before anything else is printed. */
void progress_clear(struct progress *progress);

#endif
