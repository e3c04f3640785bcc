/* The rules for the buffers that a plan declares. */
#ifndef CASE_BUFFERS_H
#define CASE_BUFFERS_H

#include "assay.h"

/* Fails where the planned job breaks a rule of assay.h. Drops each tolerance that does not count.
 */
int buffers_settle(struct assay_job *job, bool has_signature);

/* Elements in one item. */
static inline size_t buffer_item(const struct assay_buffer *buffer)
{
    return buffer->per_item ? buffer->per_item : 1;
}

#endif
