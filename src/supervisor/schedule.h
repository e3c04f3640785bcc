/* The order in which a run times its cases. */
#ifndef SUPERVISOR_SCHEDULE_H
#define SUPERVISOR_SCHEDULE_H

#include "case/selection.h"

struct step {
    const struct selected *selected;
    size_t variant; /* an index into its variants */
};

typedef LIST(struct step) step_list;

/* The selection's own order. The caller frees the list. */
step_list schedule_plain(const struct selection *selection);

/* An order that keeps the GPU busy while makers work: the GPU cases of small workloads are put off,
 * and shared out evenly between the large workloads. */
step_list schedule_around_makers(const struct selection *selection);

#endif
