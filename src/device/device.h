/* Memory, poison, comparison and timing behind one table, so that a worker treats the host and a
 * GPU alike. Between `begin` and `end` a GPU only queues its work; the results are in by `end`. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include <jansson.h>
#include <sys/types.h>

#include "device/launches.h"
#include "device/match.h"

enum {
    ROUND_SAMPLES = 32,                    /* at most */
    SAMPLE_SPANS = ASSAY_BUFFER_SLOTS + 1, /* the buffers, then the scratch */
    FENCED_SIZE = 4 << 20,
};

/* The gate is a kernel that holds a GPU's stream until the host has queued the whole round. */
enum gate {
    GATE_NONE,
    GATE_BRIEF, /* gives up almost at once, for a variant that is known to wait for the GPU */
    GATE_FULL,
};

/* The points of a sample whose time is taken, in their order. */
enum mark { MARK_START, MARK_STOP, MARK_FINISH_START, MARK_FINISH_STOP, MARKS };

/* What one call gave. Times are in ns. */
struct sample {
    double time, finish_time;
    double host_time; /* that `run` took to return */
    double wait;      /* for a core that other jobs held, where that is watched */
    double megahertz; /* a GPU's clock during the call; 0 where it was not seen */
    bool hog_left;    /* it gave up before the call had ended */
    uint64_t fingerprint[2];
    struct mismatch mismatch[SAMPLE_SPANS];
};

/* Calls that are queued together. */
struct round {
    unsigned samples;
    enum gate gate;
    bool timed;               /* on a GPU, each sample starts with a cold L2 */
    const struct spans *warm; /* NULL, or what is read into the L2 after that */
    bool threaded;            /* the calls use more threads than one */
    bool gate_failed; /* a result: it gave up before all was queued, so the times are void */
    struct sample sample[ROUND_SAMPLES];
};

struct spans {
    unsigned count;
    struct span at[SAMPLE_SPANS];
};

/* Memory of the host, in that process or, for 0, in this one. */
struct origin {
    pid_t process;
    const uint8_t *bytes;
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
    /* As `copy` to the device, but also from another process. A large one uses all cores. */
    int (*upload)(struct device *device, void *to, struct origin from, size_t size);
    int (*zero)(struct device *device, void *memory, size_t size);

    /* Undoes what variants have left on the device. Every begin has its end, whatever fails in
     * between. */
    int (*begin)(struct device *device, struct round *round);
    /* Poisons the guards, and fills the data. */
    int (*prepare)(struct device *device, const struct spans *spans);
    int (*mark)(struct device *device, unsigned sample, enum mark mark);
    /* Reads a few words from all over each span, much sooner than `verify` could read them all. */
    int (*fingerprint)(struct device *device, const struct spans *spans, unsigned sample,
                       unsigned which);
    int (*verify)(struct device *device, const struct spans *spans, unsigned sample);
    int (*end)(struct device *device);

    /* Waits for all work, on any stream. */
    int (*drain)(struct device *device);
    /* Words the status that a variant's hook returned. */
    int (*explain)(const char *hook, int status);

    /* Only a GPU has the rest. */

    int (*clock)(struct device *device, double *megahertz);
    int (*fill_shared)(struct device *device, enum shared_fill fill, unsigned salt);
    /* Starts a hog beside the stream, which holds up warps, blocks and stores in a way that `salt`
     * picks. It ends at stop_hog, or by itself after `limit` ns. */
    int (*start_hog)(struct device *device, unsigned sample, unsigned salt, double limit);
    int (*stop_hog)(struct device *device, unsigned sample);
    /* While this is on, timed calls are recorded, which may slow them. */
    int (*record)(struct device *device, bool on);
    /* Those since it was last called. The device must be idle. */
    call_list (*take_calls)(struct device *device);
    /* In place of that: whether work was recorded, and all of it on the device's own stream. */
    bool (*saw_one_stream)(void);
    /* Only reads and writes that many bytes, in one of device.move_shapes launch shapes. */
    int (*move)(struct device *device, unsigned shape, const void *from, size_t read, void *to,
                size_t written);
    /* Only does that arithmetic, on random data, for so many loops, and sets how much that is. Ways
     * to do it count from 0; past the card's last, *flops is 0 and nothing is launched. */
    int (*compute)(struct device *device, enum assay_math math, unsigned way, unsigned loops,
                   double *flops);
};

struct device {
    const struct device_ops *ops;
    bool is_gpu, can_fence;
    struct CUstream_st *stream;
    struct round *round;  /* the one under way */
    double resolution;    /* of the timer, in ns */
    double patience;      /* ns of sampling that a case may take */
    double top_megahertz; /* a GPU's limit */
    unsigned move_shapes;
    void (*close)(struct device *device);
};

/* Below this size, waking other cores costs more than it saves. */
enum { PARALLEL_BYTES = 4 << 20 };

struct device *device_open_host(void);

/* Three of the host's operations, on which a GPU's `upload` builds. They ignore the device. */
void *host_allocate(struct device *device, size_t size);
int host_zero(struct device *device, void *memory, size_t size);
int host_upload(struct device *device, void *to, struct origin from, size_t size);

/* Starts GPU `index` and proves that it works. `about` gains "count" and either "absent", a reason,
 * with *gpu left NULL, or "device", "driver", "toolkit", "free_memory" and "shares_memory". A
 * driver that is there but does not work is a failure. */
int device_open_gpu(int index, struct device **gpu, json_t *about);

#endif
