/* NVTX ranges in the domain "assay". They do nothing in a build without NVTX. */
#ifndef WORKER_TRACE_H
#define WORKER_TRACE_H

void trace_push(const char *name);
void trace_pop(void);

/* Whether this process runs under a profiler, which serialises launches and distorts times. */
bool trace_is_profiled(void);

#endif
