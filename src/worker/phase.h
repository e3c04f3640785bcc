/* Keeps the supervisor told of what this process is doing, so that it can word a crash or a hang
 * and blame the right code. */
#ifndef WORKER_PHASE_H
#define WORKER_PHASE_H

#include "worker/protocol.h"

/* Until this is called there is no supervisor to tell, as under `assay profile`. */
void phase_report_to(int channel);

/* Returns the phase before, which can be entered again. */
struct phase phase_enter(struct phase phase);

/* Likewise, on the same input. */
struct phase phase_during(enum blame blame, const char *text);

struct phase phase_current(void);

/* Takes the message, and ends it with the phase's text. */
struct answer phase_failure(enum result result, char *message);

/* Sends the answer, and frees it. */
void phase_conclude(struct answer *answer);

/* A job's `misuse`. The hook that calls it cannot go on, so this answers and exits. */
[[noreturn]] void phase_misuse(const char *format, ...) PRINTF(1);

#endif
