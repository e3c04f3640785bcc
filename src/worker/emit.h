/* Writes outputs as `assay emit` shows them. */
#ifndef WORKER_EMIT_H
#define WORKER_EMIT_H

#include "assay.h"

/* Each output of the job in turn, from the host's memory: raw, or a line of hex an item. A reader
 * that closes its pipe has had enough, which is no failure. */
int emit_outputs(int fd, const struct assay_job *job, bool hex);

#endif
