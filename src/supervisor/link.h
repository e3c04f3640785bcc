/* A worker process, as its supervisor sees it. A crash or a hang becomes an answer like any other,
 * and the next order starts a new worker. worker/protocol.h has the orders and answers. */
#ifndef SUPERVISOR_LINK_H
#define SUPERVISOR_LINK_H

#include <sys/types.h>

#include "case/input.h"
#include "case/suite.h"
#include "worker/protocol.h"

struct link {
    /* Set by the caller. */
    int gpu; /* an index, or negative for none */
    const plugin_list *plugins;
    bool expects_python; /* a Python file is about to be loaded */
    const struct input *input;
    const text_list *wrapper; /* NULL, or a tool of the CUDA Toolkit that runs the worker */
    bool is_maker;            /* it sees no GPU, and its threads never spin: supervisor/makers.h */
    int output;               /* a descriptor for what a wrapper or a maker prints */

    json_t *about; /* what the first worker said of its GPU */
    int gpus;      /* of this host; known even where the one asked for does not work */
    pid_t pid;     /* 0 where no worker runs */
    int channel;
    bool is_greeted;  /* the worker has said that it can serve */
    int end;          /* the last worker's wait status */
    unsigned started; /* how many workers so far */
};

/* Starts a worker, unless one runs. */
int link_start(struct link *link);

/* The first half of that, which does not wait. No worker may be running. */
int link_launch(struct link *link);

/* In place of link_launch: takes over the other link's worker, which has the same plug-ins and no
 * GPU, where it has one. */
void link_take_over(struct link *link, struct link *other);

/* Lets the worker begin to end, so that link_stop has less to wait for. */
void link_dismiss(const struct link *link);

/* Sets the answer, which the caller frees. Fails where no worker can be started, or a signal has
 * come. The variant gets `seconds` on each input, which may be infinite, and each of the suite's
 * hooks as long again. */
int link_ask(struct link *link, struct order order, double seconds, struct answer *answer);

/* The two halves of that, for a worker that is started. */
void link_tell(const struct link *link, struct order order);
int link_await(struct link *link, double seconds, struct answer *answer);

/* Ends the worker and whatever it has started. The link can be used again. */
void link_stop(struct link *link);

/* Likewise, without letting it finish its work. */
void link_kill(struct link *link);

/* Kills it and does not wait, so that link_kill has less to wait for. */
void link_doom(const struct link *link);

/* In a fork of the supervisor: forgets the parent's worker, and leaves it running. */
void link_disown(struct link *link);

void link_close(struct link *link);

#endif
