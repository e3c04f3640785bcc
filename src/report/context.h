/* Questions about a report's context. A const string is as the report has it, perhaps not
 * printable; a char * is printable, and the caller's to free. */
#ifndef REPORT_CONTEXT_H
#define REPORT_CONTEXT_H

#include <jansson.h>
#include <stdint.h>
#include <time.h>

#include "base/number.h"
#include "base/text.h"

/* Refuses a context in which a member that decides anything has the wrong type. */
int context_check(const json_t *context);

/* A time as a context spells it. Such texts sort as their times do. */
struct number_text context_date(time_t when);

bool context_has_gpu(const json_t *context);
bool context_profiled(const json_t *context);

/* The GPU's model, or the processor's where there is no GPU: the key of a history. */
const char *context_model(const json_t *context);
bool context_same_model(const json_t *a, const json_t *b);

/* The GPU's UUID, or "cpu". */
const char *context_device(const json_t *context);

/* The step of the GPU's timer in nanoseconds; 0 where the context does not say. */
double context_timer_step(const json_t *context);

/* False, with shard 0 of 1, where the run was not sharded. */
bool context_shard(const json_t *context, uint64_t *index, uint64_t *count);

/* "NVIDIA H100 on node7, 2027-01-02T08:00:00Z". */
char *context_title(const json_t *context);

/* What tells this run's code from another's: its labels, or else assay's commit. */
char *context_label(const json_t *context);

/* Equal for runs of the same code: assay's version and commit, and the digests of its plug-ins. */
char *context_code(const json_t *context);

/* Whether two runs were given the same filters, --variant, -p and --quick. */
bool context_same_choices(const json_t *a, const json_t *b);

/* NULL where two contexts could be of parts of one run. Otherwise what differs, such as "input". */
const char *context_mismatch(const json_t *a, const json_t *b);

/* Visits each fact about the machine and the build that the context has, as printable text. */
void context_each_fact(const json_t *context,
                       void (*visit)(void *visitor, const char *title, const char *text),
                       void *visitor);

/* "driver: 570.1 -> 580.2", for each fact that differs and could move a time. */
text_list context_differences(const json_t *before, const json_t *after);

#endif
