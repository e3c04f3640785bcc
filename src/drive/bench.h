/* A selection on a machine: which GPU serves it, what fits, and how long a case may take. */
#ifndef DRIVE_BENCH_H
#define DRIVE_BENCH_H

#include "case/selection.h"
#include "drive/link.h"

/* --device, where it is not an index. */
enum { DEVICE_AUTO = -1, DEVICE_NONE = -2, DEVICE_ALL = -3 };

struct bench {
    /* Set by the caller. */
    const struct selection *selection;
    int device;          /* not DEVICE_ALL */
    double timeout;      /* seconds a case; 0 for the default */
    bool originals_only; /* no variant will run but the reference, once */

    struct link link;
    uint64_t host_memory, gpu_memory;
    const char *no_gpu; /* why GPU cases are skipped, or NULL */
};

/* Starts a worker. Fails where a GPU is demanded and not to be had, or a size that the user set
 * does not fit. Close the bench either way. */
int bench_open(struct bench *bench);
void bench_close(struct bench *bench);

/* As bench_open, with `about` from a worker in this very process in place of one started. */
int bench_admit(struct bench *bench, const json_t *about);

/* The GPU that the selection needs started, or -1. */
int bench_gpu(const struct bench *bench);

/* Sends the order, whose reference it takes, with the case's name added. Answers as link_ask does;
 * what cannot run here is answered as skipped. */
json_t *bench_ask(struct bench *bench, const struct item *item, const struct assay_variant *variant,
                  json_t *order);

double bench_timeout(const struct bench *bench, uint64_t size);

/* The command that does this case, or suite, again. The caller frees it. */
char *bench_replay(const struct bench *bench, const char *name);

/* The exit code that an answer calls for. */
int bench_exit_code(const json_t *answer);

/* GPUs of this host; fails where there is none. */
int bench_count_gpus(int *count);

#endif
