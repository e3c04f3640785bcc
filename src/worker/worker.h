/* A worker serves one device: it takes orders, keeps the last workload, and answers in JSON.
 *
 * An order is {"mode", "case"} and, by mode:
 *   time     "once": a single sample
 *   check    "repeats": further calls, for races
 *   emit     "hex"; the output goes to the worker's `output`
 *   profile  one call in an NVTX range named like the case
 *   vouch    "case" is a suite, whose reference is held to known answers
 *
 * An answer has "outcome": right (with "row" where timed), skipped, wrong, crash or error, and but
 * for the first a "message". A wrong one has a "cause". "machine" is true where the fault is not
 * the variant's. After a crash the device is lost and the worker must end.
 */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "worker/workspace.h"

struct worker {
    /* Set by the caller. */
    const struct registry *registry;
    const struct input *input; /* or NULL */
    int output;
    /* Optional: is told what a crash from now on would mean; `waits` where the time that follows
     * is the reader's. */
    void (*announce)(void *context, const char *phase, bool waits);
    void *context;

    struct workspace workspace;
    const char *phase;
    variant_list set_up;
    variant_list ungated; /* those that make the gate give up */
};

/* `gpu` is an index, or negative for none. `about` gains what device_open_gpu says, and
 * "empty_kernel_time". Close the worker even where this fails. */
int worker_open(struct worker *worker, int gpu, json_t *about);
void worker_close(struct worker *worker);

json_t *worker_serve(struct worker *worker, const json_t *order);

#endif
