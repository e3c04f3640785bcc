/* Makes the examples of large workloads ahead of their turn, so that the GPU waits less.
 *
 * A maker is a worker with no GPU. One makes the workload's own example, and the other its unseen
 * one. They work while the GPU starts and while GPU cases are timed, but never while the worker
 * times a case on the host. Where anything goes wrong in one, both are ended for good: the worker
 * then makes its own examples, and so meets and reports any fault itself. */
#ifndef SUPERVISOR_MAKERS_H
#define SUPERVISOR_MAKERS_H

#include "supervisor/session.h"

/* All zero is none, which each function takes. */
struct makers {
    const struct session *session; /* NULL once they have ended */
    struct link link[MAKERS];
    int printed; /* a file in memory, with all that they print */

    const struct selected *ordered; /* the workload that they make or hold */
    bool is_made;
    struct handover made[MAKERS]; /* until they are handed over */
};

/* Starts them on the first large workload, where the machine has cores and memory to spare. The
 * session need not be open yet. */
void makers_start(struct makers *makers, const struct session *session);

/* Call these around each case, in the selection's order. The first waits for the makers where it
 * must, and adds their examples to the order of their workload's first case. */
void makers_before_case(struct makers *makers, const struct selected *selected,
                        const struct assay_variant *variant, struct order *order);
void makers_after_case(struct makers *makers, const struct selected *selected, size_t variant);

void makers_stop(struct makers *makers);

#endif
