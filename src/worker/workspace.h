/* The workload in hand and its memory. Its variants share the inputs and the reference's answers,
 * which example.h makes. */
#ifndef WORKER_WORKSPACE_H
#define WORKER_WORKSPACE_H

#include "case/workload.h"
#include "device/device.h"

enum { GUARD = 4096 }; /* bytes on either side of a buffer, at least */

enum side { ON_HOST, ON_GPU, SIDES };

/* Buffers in one allocation, which only grows. A buffer that it does not hold is NULL. */
struct arena {
    uint8_t *base;
    size_t capacity;
    uint8_t *buffer[ASSAY_MAX_BUFFERS];
};

/* One input of the workload, and the reference's answer to it. No variant sees this memory. */
struct example {
    bool made, uploaded;
    uint64_t draw;
    uint64_t input_checksum;
    struct arena initial[SIDES];                     /* inputs and in-outs */
    struct arena expected[SIDES];                    /* outputs and in-outs */
    double making_time, reference_time, upload_time; /* ns */
};

struct workspace {
    struct device *device[SIDES];              /* NULL for a GPU that is not there */
    struct arena work[SIDES];                  /* the buffers that variants are given */
    uint8_t *fenced[SIDES][ASSAY_MAX_BUFFERS]; /* made when first needed */
    struct example own, other;                 /* of the workload's draw, and of another */

    char *name; /* of the workload; NULL where there is none */
    const struct assay_suite *suite;
    struct assay_job job; /* planned; it points at no data */
    bool lean;            /* memory is short, so `own` holds each example in turn */

    /* Each is 0 until a case that is timed needs it. */
    uint64_t checksum;
    double ceiling_time, transfer_time;
};

/* Takes up the workload, unless it is in hand already. */
void workspace_take(struct workspace *workspace, const struct workload *workload,
                    const struct assay_job *job, bool lean);

/* After a wrong answer, whose stray writes may have reached the examples. */
void workspace_forget(struct workspace *workspace);

void workspace_close(struct workspace *workspace);

/* Makes room in the arena for those buffers that it `holds`, each with its guards. */
int workspace_lay_out(const struct workspace *workspace, enum side side, struct arena *arena,
                      bool (*holds)(const struct assay_buffer *buffer));

/* Lays out the work buffers. */
int workspace_make_room(struct workspace *workspace, enum side side);

/* Copies, between the host and the GPU, those buffers that both arenas hold. */
int workspace_copy(const struct workspace *workspace, const struct arena *to,
                   const struct arena *from);

/* The job with its buffers at `data`, for the input of that draw. */
struct assay_job workspace_job(const struct workspace *workspace, uint8_t *const *data,
                               uint64_t draw);

/* Buffer i at `data`, with guards of GUARD bytes. */
struct span workspace_span(const struct workspace *workspace, unsigned i, uint8_t *data);

#endif
