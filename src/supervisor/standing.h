/* Decides whether a suite's stand-in takes the place of its reference in a workload. */
#ifndef SUPERVISOR_STANDING_H
#define SUPERVISOR_STANDING_H

#include "supervisor/session.h"

bool standing_may_be_needed(const struct selected *selected);

/* Sets session->standing, unless it is of this workload already. It checks the stand-in on ever
 * larger fractions of the workload, which also show how long the reference would take. Fails as
 * session_ask does. */
int standing_decide(struct session *session, const struct selected *selected);

void standing_forget(struct standing *standing);

#endif
