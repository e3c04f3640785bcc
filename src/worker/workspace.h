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
    uint8_t *buffer[ASSAY_BUFFER_SLOTS];
};

/* One input of the workload, and the reference's answer to it. No variant sees this memory. */
struct example {
    bool made, uploaded;
    bool is_only_on_gpu; /* it went there from a maker, and has no buffers on the host */
    bool needs_host;     /* set by a maker: it must not go only to the GPU */
    uint64_t draw;
    uint64_t input_checksum;
    struct arena initial[SIDES];  /* inputs and in-outs */
    struct arena expected[SIDES]; /* outputs and in-outs */
    uint64_t constant_checksum;   /* of the constant inputs alone */

    /* For each output. */
    struct assay_tolerance tolerance[ASSAY_BUFFER_SLOTS];
    size_t valid[ASSAY_BUFFER_SLOTS];      /* the elements that count, from the first */
    uint64_t row_hash[ASSAY_BUFFER_SLOTS]; /* of unordered items: the same in any order */
    bool cancels[ASSAY_BUFFER_SLOTS]; /* its automatic bound follows larger terms than itself */

    uint64_t checksum; /* of the expected output; 0 until it is needed */

    double making_time, reference_time; /* ns */
    double reference_cores;             /* that the process kept busy meanwhile, on average */
    bool is_untimed;                    /* reference_time is too rough to serve as a sample */
};

/* What the GPU can do at best. Times are in ns. */
struct ceiling {
    double memory_time; /* of a kernel that only moves the workload's bytes */
    double peak;        /* FLOP/s of its kind of arithmetic, where it has FLOPs and that is known */
    double time;        /* the slower of the two; 0 where the peak is wanted and unknown */
};

struct runner;

struct workspace {
    struct device *device[SIDES];               /* NULL for a GPU that is not there */
    struct arena work[SIDES];                   /* the buffers that variants are given */
    uint8_t *fenced[SIDES][ASSAY_BUFFER_SLOTS]; /* made when first needed */
    struct example own, other;                  /* of the workload's draw, and of another */

    char *name; /* of the workload; NULL where there is none */
    const struct assay_suite *suite;
    struct assay_job job; /* planned; it points at no data */
    enum special special;
    bool is_warm;                         /* timed calls find their buffers in a GPU's L2 */
    bool lean;                            /* memory is short, so `own` holds each example in turn */
    const struct assay_variant *stand_in; /* NULL, or what takes the reference's place */
    struct runner *prepared;              /* the one whose `prepare` awaits its `release` */

    /* Each is 0 until a case that is timed needs it. */
    struct ceiling ceiling;
    double transfer_time;
    uint8_t *pageable; /* the host's end of the copies that give it */

    variant_list waiting;            /* the variants that have made the gate give up */
    double peaks[ASSAY_MATH_I8 + 1]; /* as measured so far */
};

/* Takes up the workload, unless it is in hand already. */
void workspace_take(struct workspace *workspace, const struct workload *workload,
                    const struct assay_job *job, bool lean, const struct assay_variant *stand_in);

/* After a wrong answer, whose stray writes may have reached the examples. */
void workspace_forget(struct workspace *workspace);

void workspace_close(struct workspace *workspace);

/* Makes room in the arena for those buffers that it `holds`, each with its guards. */
int workspace_lay_out(const struct workspace *workspace, enum side side, struct arena *arena,
                      bool (*holds)(const struct assay_buffer *buffer));

/* Lays out the work buffers. */
int workspace_make_room(struct workspace *workspace, enum side side);

/* Fills the buffers of an arena on that side from those of one in the host's memory: that of
 * `process`, or for 0 this one's. */
int workspace_upload(const struct workspace *workspace, enum side side, const struct arena *to,
                     pid_t process, const struct arena *from);

/* The job with its buffers at `data`, for the input of that draw. */
struct assay_job workspace_job(const struct workspace *workspace, uint8_t *const *data,
                               uint64_t draw);

/* Buffer i at `data`, with guards of GUARD bytes. */
struct span workspace_span(const struct workspace *workspace, unsigned i, uint8_t *data);

#endif
