/* A selection on a machine: which GPU serves it, what fits, and how long a case may take. */
#ifndef SUPERVISOR_SESSION_H
#define SUPERVISOR_SESSION_H

#include "case/selection.h"
#include "supervisor/link.h"

/* --device, where it is not an index. */
enum { DEVICE_AUTO = -1, DEVICE_NONE = -2, DEVICE_ALL = -3 };

struct session {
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
 * does not fit. Close the session either way. */
int session_open(struct session *session);
void session_close(struct session *session);

/* As session_open, with `about` from a worker in this very process in place of one started. */
int session_admit(struct session *session, const json_t *about);

/* The GPU that the selection needs started, or -1. */
int session_gpu(const struct session *session);

/* Sends the order, whose reference it takes, with the case's name added. Answers as link_ask does;
 * what cannot run here is answered as skipped. */
json_t *session_ask(struct session *session, const struct selected *selected,
                    const struct assay_variant *variant, json_t *order);

double session_timeout(const struct session *session, uint64_t size);

/* The command that does this case, or suite, again. The caller frees it. */
char *session_replay(const struct session *session, const char *name);

/* The exit code that an answer calls for. */
int session_exit_code(const json_t *answer);

/* GPUs of this host; fails where there is none. */
int session_count_gpus(int *count);

#endif
