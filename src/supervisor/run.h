/* A run on one device: times each case, keeps the journal, and writes the report. */
#ifndef SUPERVISOR_RUN_H
#define SUPERVISOR_RUN_H

#include "regression/compare.h"
#include "supervisor/session.h"

struct run_options {
    const char *output;
    bool per_gpu; /* output is a folder */
    bool resume;
    const char *baseline;
    struct regression_options regression;
    text_list labels, command_line;
    bool colour;
};

/* Prints the table, and any comparison, to standard output. Returns an exit code, and has shown
 * any error. */
int run_session(struct session *session, const struct run_options *options);

#endif
