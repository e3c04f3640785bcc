/* Columns of keys whose lengths vary: generated (keys.c) or read from a file (lines.c). */
#ifndef SUITES_MURMUR_KEYS_H
#define SUITES_MURMUR_KEYS_H

#include "suites/murmur/suite.h"

struct column {
    size_t count;
    size_t bytes;
};

/* The keys of a range or of len=skewed that fit in job->size, found in bounded time. */
struct column keys_fit(const struct assay_job *job);
void keys_write_offsets(const struct assay_job *job);

/* The lines of job->file that fit in job->size, or all of them for a whole file. Returns NULL, or
 * why the file cannot be taken. */
const char *lines_fit(const struct assay_job *job, struct column *column);
/* Writes the offsets, and the keys too where `with_keys`. */
void lines_write(const struct assay_job *job, bool with_keys);

static inline void keys_set_offset(const struct assay_buffer *offsets, size_t i, size_t offset)
{
    if (offsets->type == ASSAY_U64)
        ((uint64_t *)offsets->data)[i] = offset;
    else
        ((uint32_t *)offsets->data)[i] = (uint32_t)offset;
}

#endif
