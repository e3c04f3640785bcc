/* `assay check --sanitize`: a few small cases of each GPU variant, under compute-sanitizer. */
#ifndef SUPERVISOR_SANITIZE_H
#define SUPERVISOR_SANITIZE_H

#include "supervisor/session.h"
#include "supervisor/tally.h"

/* Fails where the open session has no GPU, or no GPU case. */
int sanitize_admit(const struct session *session);

/* Each finding becomes one of the tally's failures. */
int sanitize(const struct session *session, struct tally *tally);

#endif
