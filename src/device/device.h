/* Memory, poison, comparison and timing behind one table, so that a worker treats the host and a
 * GPU alike. A GPU queues prepare, verify, start and stop; their results are in by `end`. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include <jansson.h>

#include "device/match.h"

enum {
    ROUND_SAMPLES = 32,                   /* at most */
    SAMPLE_SPANS = ASSAY_MAX_BUFFERS + 1, /* the buffers, then the scratch */
    FENCED_SIZE = 4 << 20,
};

struct round {
    unsigned samples;
    bool gated;                 /* nothing starts until all is queued */
    bool flushed;               /* each sample starts with a cold L2 */
    bool threaded;              /* the calls use more threads than one */
    bool gate_failed;           /* it gave up before all was queued, so the times are void */
    double time[ROUND_SAMPLES]; /* ns */
    double wait[ROUND_SAMPLES]; /* ns of it that were spent waiting for a core, where watched */
    struct mismatch mismatch[ROUND_SAMPLES][SAMPLE_SPANS];
};

struct device;

struct device_ops {
    /* Exactly that many bytes, at a multiple of 256; not NULL for none. */
    void *(*allocate)(struct device *device, size_t size);
    void (*release)(struct device *device, void *memory);
    /* FENCED_SIZE bytes between unmapped pages, for as long as the process lives. */
    void *(*fence)(struct device *device);
    /* Between the host and the device, either way, and done on return. */
    int (*copy)(struct device *device, void *to, const void *from, size_t size);

    /* Poisons the guards. The data is copied from `source`, poisoned where that is NULL, or kept
     * where it is the data itself. */
    int (*prepare)(struct device *device, const struct span *span, const void *source);
    /* Checks the guards, and the data where `expected` is not NULL. */
    int (*verify)(struct device *device, const struct span *span, const void *expected,
                  unsigned sample, unsigned index);

    /* Every begin has its end, whatever fails in between. */
    int (*begin)(struct device *device, struct round *round);
    int (*start)(struct device *device, unsigned sample);
    int (*stop)(struct device *device, unsigned sample);
    int (*end)(struct device *device);

    /* Waits for all work, on any stream. */
    int (*drain)(struct device *device);
    /* Words the status that a variant's hook returned. */
    int (*explain)(const char *hook, int status);

    /* Only a GPU has these. */
    int (*clock)(struct device *device, double *megahertz);
    /* Only reads and writes that many bytes, in one of device.move_shapes launch shapes. */
    int (*move)(struct device *device, unsigned shape, const void *from, size_t read, void *to,
                size_t written);
};

struct device {
    const struct device_ops *ops;
    struct CUstream_st *stream;
    struct round *round; /* the one under way */
    double resolution;   /* of the timer, in ns */
    double patience;     /* ns of sampling that a case may take */
    unsigned move_shapes;
    void (*close)(struct device *device);
};

/* Below this size, waking other cores costs more than it saves. */
enum { PARALLEL_BYTES = 4 << 20 };

struct device *device_open_host(void);

/* Starts GPU `index` and proves that it works. `about` gains "count" and either "absent", a reason,
 * with *gpu left NULL, or "device", "driver", "toolkit" and "free_memory". A driver that is there
 * but does not work is a failure. */
int device_open_gpu(int index, struct device **gpu, json_t *about);

#endif
