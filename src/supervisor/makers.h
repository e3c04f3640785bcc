/* Makes the examples of larger workloads ahead of their turn, so that the GPU waits less.
 *
 * A maker is a worker with no GPU, which makes one kind of example: a large workload's own, its
 * unseen one, or the unseen one of a medium workload. They work while the GPU starts and while GPU
 * cases are timed, but never while the worker times a case on the host. Where anything goes wrong
 * in one, all are ended for good: the worker then makes its own examples, and so meets and reports
 * any fault itself. */
#ifndef SUPERVISOR_MAKERS_H
#define SUPERVISOR_MAKERS_H

#include "supervisor/session.h"

enum { MAKERS = 3 };

struct maker {
    const struct duty *duty;
    struct link link;
    const struct selected *ordered; /* the workload that it makes or holds; NULL for none */
    bool is_made;
    struct handover made; /* until it is handed over */
};

/* All zero is none, which each function takes. */
struct makers {
    const struct session *session; /* NULL once they have ended */
    struct maker at[MAKERS];
    size_t count;
    int printed; /* a file in memory, with all that they print */
};

/* Starts each on its first workload, where the machine has cores and memory to spare. The session
 * need not be open yet. */
void makers_start(struct makers *makers, const struct session *session);

/* Call these around each case, in the selection's order. The first waits for the makers where it
 * must, and adds their examples to the order of their workload's first case. */
void makers_before_case(struct makers *makers, const struct selected *selected,
                        const struct assay_variant *variant, struct order *order);
void makers_after_case(struct makers *makers, const struct selected *selected, size_t variant);

void makers_stop(struct makers *makers);

#endif
