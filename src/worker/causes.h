/* Finds out why an output was wrong, by calling the variant again with one thing changed at a time.
 * A cause is named only where chance could hardly explain what was seen. */
#ifndef WORKER_CAUSES_H
#define WORKER_CAUSES_H

#include "worker/runner.h"

/* Call it straight after the round that was wrong. It ends the message with the cause, if it finds
 * one. */
enum cause causes_find(struct runner *runner, char **message);

#endif
