/* `assay check` on one device. */
#ifndef DRIVE_HUNT_H
#define DRIVE_HUNT_H

#include "drive/bench.h"

/* Prints a line a suite, then what was skipped, then each kind of failure at its smallest. Returns
 * an exit code, and has shown any error. */
int hunt_bench(struct bench *bench);

#endif
