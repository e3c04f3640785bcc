/* Carries out an order that names a case, and decides who is to blame where it fails. */
#ifndef WORKER_SERVE_CASE_H
#define WORKER_SERVE_CASE_H

#include "worker/worker.h"

struct answer serve_case(struct worker *worker, const struct order *order);

#endif
