/* A run on one device: times each case, keeps the journal, and writes the report. */
#ifndef DRIVE_RUN_H
#define DRIVE_RUN_H

#include "drive/bench.h"
#include "judge/gate.h"

struct run_options {
    const char *output;
    bool per_gpu; /* output is a folder */
    bool resume;
    const char *baseline;
    struct gate_options gate;
    text_list labels, command_line;
    bool colour;
};

/* Prints the table, and any comparison, to standard output. Returns an exit code, and has shown
 * any error. */
int run_bench(struct bench *bench, const struct run_options *options);

#endif
