/* The context of a new report: all that went into a run. */
#ifndef SUPERVISOR_PROVENANCE_H
#define SUPERVISOR_PROVENANCE_H

#include "supervisor/session.h"

/* `labels` holds "KEY=VALUE", and `baseline` may be NULL. Returns NULL where the program or a
 * plug-in cannot be read. */
json_t *provenance_new(const struct session *session, const text_list *command_line,
                       const text_list *labels, const char *baseline);

/* NULL where a run with this context would continue the earlier one. Otherwise what differs, such
 * as "machine". */
const char *provenance_difference(const json_t *earlier, const json_t *context);

#endif
