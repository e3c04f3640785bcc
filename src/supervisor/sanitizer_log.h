/* What compute-sanitizer prints. */
#ifndef SUPERVISOR_SANITIZER_LOG_H
#define SUPERVISOR_SANITIZER_LOG_H

#include <stdio.h>

#include "base/text.h"

/* Adds a line for each distinct finding: what it is and where, with no addresses or counts. Fails,
 * in the tool's own words, where it found nothing because it could not do its work. */
int sanitizer_log_read(FILE *log, text_list *findings);

#endif
