/* A suite's parameters: those that it declares, those of its signature, and those that all have. */
#ifndef PLUGIN_SLOTS_H
#define PLUGIN_SLOTS_H

#include "case/suite.h"

/* Reads suite->about, and sets the signature, the slots and their presets. Free the suite even
 * where this fails. */
int slots_make(struct suite *suite);

/* Whether it can be part of a case's name. `kind` is for the message: "variant". */
int slots_check_name(const char *kind, const char *name);

#endif
