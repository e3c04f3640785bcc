/* The rows of a new report. */
#ifndef DRIVE_ROWS_H
#define DRIVE_ROWS_H

#include "drive/bench.h"

/* Makes the case's row from a worker's answer, and sets *list to the report's list for it. */
json_t *rows_from_answer(const struct bench *bench, const json_t *context, const struct item *item,
                         const struct assay_variant *variant, const json_t *answer,
                         const char **list);

double rows_time(const json_t *row);

/* Adds what relates the rows of a workload: speedup, peer and peer_ratio. */
void rows_relate(json_t *benchmarks);

#endif
