/* The context of a new report: all that went into a run. */
#ifndef SUPERVISOR_PROVENANCE_H
#define SUPERVISOR_PROVENANCE_H

#include "supervisor/session.h"

/* `labels` holds "KEY=VALUE". NULL where the program or a plug-in cannot be read. */
json_t *provenance_new(const struct session *session, const text_list *command_line,
                       const text_list *labels);

/* NULL where two contexts are of the same run. Otherwise what differs: "build", "machine", "input"
 * or "selection". */
const char *provenance_difference(const json_t *a, const json_t *b);

#endif
