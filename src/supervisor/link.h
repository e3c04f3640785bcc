/* A worker process, as its supervisor sees it. A crash or a hang becomes an answer like any other,
 * and the next order starts a new worker. worker/worker.h has the orders and answers. */
#ifndef SUPERVISOR_LINK_H
#define SUPERVISOR_LINK_H

#include <sys/types.h>

#include "base/text.h"
#include "case/input.h"

struct link {
    /* Set by the caller. */
    int gpu; /* an index, or negative for none */
    const text_list *plugins;
    const struct input *input;

    json_t *about; /* what the first worker said of its GPU */
    int gpus;      /* of this host; known even where the one asked for does not work */
    pid_t pid;     /* 0 where no worker runs */
    int channel;
};

/* Starts a worker, unless one runs. */
int link_start(struct link *link);

/* Takes the order's reference. The answer's outcome may also be "timeout". NULL where no worker
 * can be started, or a signal has come. `seconds` may be infinite. */
json_t *link_ask(struct link *link, json_t *order, double seconds);

/* Ends the worker and whatever it has started. The link can be used again. */
void link_stop(struct link *link);

void link_close(struct link *link);

bool answer_is(const json_t *answer, const char *outcome);

/* Neither right nor skipped. */
bool answer_failed(const json_t *answer);

#endif
