/* The workloads on special values: all zeros, all ones, extremes, runs and ties. */
#ifndef CHECK_SPECIALS_H
#define CHECK_SPECIALS_H

#include "case/defaults.h"

/* `workload` with each special draw that its suite takes. There are none where it has no input of
 * the harness's making, or its draw is given. The caller frees the list. */
workload_list specials_of(struct workload workload);

#endif
