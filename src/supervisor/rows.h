/* The rows of a new report. */
#ifndef SUPERVISOR_ROWS_H
#define SUPERVISOR_ROWS_H

#include "supervisor/session.h"

/* Makes the case's row from a worker's answer, and sets *list to the report's list for it. */
json_t *rows_from_answer(const struct session *session, const json_t *context,
                         const struct selected *selected, const struct assay_variant *variant,
                         const json_t *answer, const char **list);

double rows_time(const json_t *row);

/* Adds what relates the rows of a workload: speedup, peer and peer_ratio. */
void rows_relate(json_t *benchmarks);

#endif
