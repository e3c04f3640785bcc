/* The suites and variants that are built in. */
#ifndef SUITES_MODULES_H
#define SUITES_MODULES_H

#include "assay.h"

/* Ends with NULL. Suites and variants are shown in this order. */
extern const struct assay_module *const builtin_modules[];

#endif
