/* The host, within the limits that its container sets. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <jansson.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/text.h"

/* Notes this thread's cores, for machine_unbind and machine_cores. */
void machine_remember_cores(void);

/* Gives this thread back the cores that the process was started with, which OpenMP may have cut to
 * one before main(). New threads and processes inherit them. */
void machine_unbind(void);

/* Cores that this process may keep busy; at least 1. */
int machine_cores(void);

/* Bytes that this process can take now without swapping or being killed. */
uint64_t machine_memory(void);

/* Nanoseconds that all of this process's threads together have so far run for. */
double machine_busy_time(void);

/* Nanoseconds that this thread, or all of this process's together, have so far stood ready with no
 * core to run on; 0 where the kernel does not tell. */
double machine_wait(bool all_threads);

/* The files that a process has mapped as code: its program and its libraries, in no fixed order. */
text_list machine_code_files(pid_t process);

/* The processor's model and instruction sets, as one text. The caller frees it. */
char *machine_instructions(void);

/* A new object with a report's host_name, num_cpus, caches and processor. */
json_t *machine_describe(void);

#endif
