/* Where a run's report goes. */
#ifndef SUPERVISOR_DESTINATION_H
#define SUPERVISOR_DESTINATION_H

#include "case/selection.h"
#include "supervisor/journal.h"

/* Refuses -o where it cannot be written or is one of the run's own files. NULL stands for the
 * default folder. With `per_gpu`, -o is a folder, which is made. */
int destination_check(const char *output, bool per_gpu, const struct request *request);

/* Chooses the report's path, which the caller frees, and locks its journal. `gpu` is negative
 * unless each GPU has a report. */
char *destination_claim(const char *output, int gpu, const json_t *context,
                        struct journal *journal);

#endif
