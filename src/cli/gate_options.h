/* The options of the regression gate, shared by `compare` and `run`. */
#ifndef CLI_GATE_OPTIONS_H
#define CLI_GATE_OPTIONS_H

#include <argp.h>

#include "judge/gate.h"

/* An argp child whose input is a struct gate_options. Its keys are 0x400 to 0x40f. */
extern const struct argp gate_argp;

#endif
