/* The commands. Each takes its own arguments, with "assay COMMAND" as argv[0], and returns an
 * exit code. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <argp.h>
#include <errno.h>

#include "base/error.h"

int command_new(int argc, char **argv);
int command_list(int argc, char **argv);
int command_devices(int argc, char **argv);
int command_run(int argc, char **argv);
int command_rank(int argc, char **argv);
int command_check(int argc, char **argv);
int command_emit(int argc, char **argv);
int command_profile(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_report(int argc, char **argv);
int command_accept(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_worker(int argc, char **argv);

/* Runs argp. A parser refuses an option with `return cli_refusal(status)`, where a status other
 * than 0 has been worded by fail(). */
int cli_parse(const struct argp *argp, int argc, char **argv, void *options);

static inline error_t cli_refusal(int status)
{
    return status ? ECANCELED : 0;
}

/* Flushes standard output, and fails where anything written to it so far was lost. */
int cli_flush(void);

/* Whether standard output is a terminal and NO_COLOR is unset or empty. */
bool cli_colour(void);

#endif
