/* The workload in hand: its input and expected output, made once and shared by its variants. */
#ifndef WORKER_WORKSPACE_H
#define WORKER_WORKSPACE_H

#include "case/workload.h"
#include "device/device.h"

enum { GUARD = 4096 }; /* bytes on either side of a buffer, at least */

/* A workload's memory on one device. It is one arena, which only grows: first the originals, then
 * the buffers that variants are given. */
struct side {
    struct device *device; /* NULL for a GPU that is not there */
    uint8_t *arena, *work_arena;
    size_t capacity;
    bool loaded;
    uint8_t *initial[ASSAY_MAX_BUFFERS];  /* of inputs and in-outs; else NULL */
    uint8_t *expected[ASSAY_MAX_BUFFERS]; /* of outputs and in-outs; else NULL */
    uint8_t *work[ASSAY_MAX_BUFFERS];
    uint8_t *fenced[ASSAY_MAX_BUFFERS]; /* made when first needed */
};

struct workspace {
    struct side host, gpu;
    char *name; /* of the workload; NULL where there is none */
    const struct assay_suite *suite;
    struct assay_job job;               /* planned; it points at no data */
    bool holds_decoy;                   /* in the host's work buffers */
    double reference_time, upload_time; /* ns */

    /* Each is 0 until a case that is timed needs it. */
    uint64_t checksum;
    double ceiling_time, transfer_time;
};

/* Makes the input and runs the reference, unless this workload is in hand already. With
 * `originals_only`, there are no buffers for a variant. */
int workspace_load(struct workspace *workspace, const struct workload *workload,
                   const struct assay_job *job, bool originals_only);

/* Copies the originals to the GPU, unless they are there. */
int workspace_upload(struct workspace *workspace);

/* Puts another valid input in a side's work buffers. */
int workspace_put_decoy(struct workspace *workspace, struct side *side);

/* The checksum of the outputs in `data`, one pointer a buffer, in the host's memory. */
uint64_t workspace_checksum(const struct workspace *workspace, uint8_t *const *data);

/* The job with its buffers at `data`. */
struct assay_job workspace_job(const struct workspace *workspace, uint8_t *const *data);

/* After a wrong answer, whose stray writes may have reached the originals. */
void workspace_forget(struct workspace *workspace);

void workspace_close(struct workspace *workspace);

static inline bool buffer_is_read(const struct assay_buffer *buffer)
{
    return buffer->use == ASSAY_IN || buffer->use == ASSAY_INOUT;
}

static inline bool buffer_is_written(const struct assay_buffer *buffer)
{
    return buffer->use == ASSAY_OUT || buffer->use == ASSAY_INOUT;
}

/* The buffer at `data`, with guards of GUARD bytes. */
struct span workspace_span(const struct assay_buffer *buffer, uint8_t *data);

#endif
