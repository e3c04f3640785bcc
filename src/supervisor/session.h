/* A selection on a machine: which GPU serves it, what fits, and how long a case may take. */
#ifndef SUPERVISOR_SESSION_H
#define SUPERVISOR_SESSION_H

#include "case/selection.h"
#include "check/shrink.h"
#include "supervisor/link.h"
#include "supervisor/room.h"

/* Why the variants of a workload are skipped once its suite has been blamed. */
#define SUITE_FAILED "the suite's reference failed, so there is nothing to check it against"

/* --device, where it is not an index. */
enum { DEVICE_AUTO = -1, DEVICE_NONE = -2, DEVICE_ALL = -3 };

/* A variant's last two cases in one worker. */
struct latest_case {
    const struct assay_variant *variant;
    unsigned worker;                  /* as link.started counts */
    struct workload workload, before; /* `before` has no suite where there was none */
};

/* How many of a variant's failures of one cause have been repeated by their name alone. */
struct replayed {
    const struct assay_variant *variant;
    enum cause cause;
    unsigned count;
};

/* Whether the stand-in takes the reference's place in the latest workload that needed asking. */
struct standing {
    char *workload;
    double reference_seconds; /* as estimated; 0 where the reference keeps its place */
    struct answer failure;    /* of the suite, where the stand-in could not be held to it */
};

struct session {
    /* Set by the caller. */
    const struct selection *selection;
    int device;              /* not DEVICE_ALL */
    double timeout;          /* seconds a case; 0 for the default */
    const char *own_options; /* NULL, or words of the command that choose its cases: " --full" */
    bool originals_only;     /* no variant will run but the reference, once */
    struct link *idle;       /* NULL, or one whose worker may be taken over */

    struct link link;
    struct room room;
    const char *no_gpu; /* why GPU cases are skipped, or NULL */
    struct standing standing;
    LIST(struct latest_case) latest;
    LIST(struct replayed) replayed; /* replay.c's */
};

/* Starts a worker. Fails where a GPU is demanded and not to be had, or a size that the user set
 * does not fit. Close the session either way. */
int session_open(struct session *session);
void session_close(struct session *session);

/* As session_open, with `about` from a worker in this very process in place of one started. */
int session_admit(struct session *session, const json_t *about);

/* As fork(). The child has no worker until it asks for a case, and is killed with its parent. */
pid_t session_fork(struct session *session);

/* Whether any of its cases, or its stand-in, runs on a GPU. */
bool session_uses_gpu(const struct selected *selected);

/* The GPU that the selection needs started, or -1. */
int session_gpu(const struct session *session);

/* Sends the order with the case's name added, and answers as link_ask does. What cannot run here is
 * answered as skipped, and a fault of the suite's plan as the suite's. */
int session_ask(struct session *session, const struct selected *selected,
                const struct assay_variant *variant, struct order order, struct answer *answer);

/* Likewise, but only ever against the reference. */
int session_ask_plainly(struct session *session, const struct selected *selected,
                        const struct assay_variant *variant, struct order order,
                        struct answer *answer);

/* Notes a case that another worker has answered, as if it had been asked for here. */
void session_remember(struct session *session, const struct workload *workload,
                      const struct assay_variant *variant);

/* The failure of the case that was last asked for, which takes over the answer. What is the suite's
 * fault becomes a failure of its reference. */
struct failure session_failure(const struct session *session, const struct selected *selected,
                               const struct assay_variant *variant, struct answer *answer);

/* Seconds for a case, where the user gave `chosen`, or 0. */
double session_timeout(double chosen, const struct traffic *traffic);

/* The exit code that an answer calls for. */
int session_exit_code(const struct answer *answer);

/* GPUs of this host; fails where there is none. */
int session_count_gpus(int *count);

#endif
