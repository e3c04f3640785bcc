/* The options of every command that selects cases. */
#ifndef CLI_SHARED_H
#define CLI_SHARED_H

#include "cli/cli.h"
#include "supervisor/planner.h"
#include "supervisor/session.h"

struct shared_options {
    struct request request;
    int device;
    double timeout;
    char *own_options; /* as in struct session */
    struct planner planner;
};

#define SHARED_DEFAULTS {.device = DEVICE_AUTO}

/* Children of a command's argp, each with a struct shared_options as its input. Their keys are
 * 0x300 to 0x30f. */
extern const struct argp
    selection_argp; /* the filters, -p, --variant, --device, --input, --plugin, -D and such */
extern const struct argp extent_argp; /* --quick and --shard */
extern const struct argp timeout_argp;

void shared_free(struct shared_options *options);

/* With the options' device, and not yet open. */
struct session shared_session(struct shared_options *options, const struct selection *selection);

/* Calls `each` with a session for the device or, under --device all, for every GPU in turn. Returns
 * the gravest exit code. */
int shared_each_device(struct shared_options *options, const struct selection *selection,
                       int (*each)(struct session *session, const void *context),
                       const void *context);

/* Turns the options into cases. Close the selection either way, before shared_free. */
int shared_select(struct shared_options *options, struct selection *selection,
                  struct purpose purpose);

/* Selects exactly one case, with `otherwise` as the variant where none is asked for. Close
 * the selection either way. */
int shared_select_one(struct shared_options *options, struct selection *selection,
                      const char *otherwise);

/* Shows a failed answer with its replay command, frees it, and returns the exit code. A skip is an
 * error. */
int shared_conclude_one(const struct session *session, struct answer *answer);

#endif
