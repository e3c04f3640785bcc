/* The options of the regression check, shared by `compare` and `run`. */
#ifndef CLI_REGRESSION_OPTIONS_H
#define CLI_REGRESSION_OPTIONS_H

#include <argp.h>

#include "regression/compare.h"

/* An argp child whose input is a struct regression_options. Its keys are 0x400 to 0x40f. */
extern const struct argp regression_argp;

#endif
