/* What the files of the CUDA device share. */
#ifndef DEVICE_GPU_H
#define DEVICE_GPU_H

#include <cuda_runtime_api.h>

#include "device/match.h"
#ifndef __cplusplus
#include "device/launches.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Fails with the call's text and all of the error's. */
#define CUDA(call) cuda_check(call, #call)
int cuda_check(cudaError_t status, const char *call);

struct device;
struct origin;

/* cuda.c: the device on GPU `index`, which is current, or NULL. */
struct device *cuda_device_new(int index, const struct cudaDeviceProp *properties);

/* cuda_fence.c: whether the GPU has the virtual-memory API, and device_ops.fence. */
bool cuda_can_fence(int index);
void *cuda_fence(struct device *device);

/* cuda_upload.c: device_ops.upload, through a stage that starts as all zero. */
struct upload_stage {
    uint8_t *bytes;
    cudaEvent_t read[2]; /* the GPU is done with that half */
};
int cuda_upload(struct upload_stage *stage, cudaStream_t stream, uint8_t *to,
                const struct origin *from, size_t size);

/* cuda_settings.c: the settings that a variant can change, and that change the speed of others. */
struct settings {
    int index;
    cudaStream_t untouched; /* no variant sees this stream */
    bool can_pin;           /* lines in the L2 */
    size_t set_aside, fetch_size;
    enum cudaFuncCache cache;
};
int settings_save(struct settings *settings, int index, const struct cudaDeviceProp *properties);
/* The GPU must be idle. */
int settings_restore(const struct settings *settings, cudaStream_t stream);

#ifndef __cplusplus
/* cuda_cupti.c: as device_ops.record, take_calls and saw_one_stream. A call lies between two of
 * launch_marker. */
int cupti_record(bool on);
call_list cupti_take_calls(unsigned threads); /* that the GPU can hold */
bool cupti_saw_one_stream(void);
#endif

/* The rest only queue kernels, and return the status of their launch. */

struct queue {
    cudaStream_t stream;
    unsigned multiprocessors;
};

/* A mismatch as atomics build it, from all zero. Each of `first` is the complement of (index << 16
 * | 16 bits of the word), so the greatest of each belongs to the same, first, word. */
struct tally {
    unsigned long long wrong, unwritten, before, after;
    unsigned long long first[4];
    unsigned long long worst; /* the bits of both floats, the share above the bound */
};

/* A multiprocessor's cycle counter and the GPU's timer, read together. */
struct __attribute__((aligned(16))) stamp {
    unsigned long long cycles, nanoseconds;
};
enum { STAMPS = 256 };

struct hog {
    unsigned salt;    /* picks what it strains, and where */
    uint64_t limit;   /* ns */
    uint32_t *memory; /* its own */
    unsigned words;
};

struct hog_state {
    unsigned arrived; /* blocks */
    volatile unsigned stop, gave_up;
};

/* What the kernels find out about a sample, from all zero. */
struct findings {
    unsigned long long fingerprint[2];
    double megahertz;
    struct hog_state hog;
    struct tally tallies[ASSAY_BUFFER_SLOTS + 1];
};

/* In host memory that the GPU can reach. */
struct signals {
    volatile unsigned open, gave_up;
    volatile double megahertz;
};

/* cuda_spans.cu. A source and the expected data lie as far from a multiple of 16 as their span.
 * `prepare` leaves a stamp for each multiprocessor that it ran on, and a sample's first
 * fingerprint works out the clock since then. */
cudaError_t launch_prepare(struct queue queue, const struct span *spans, unsigned count,
                           struct stamp *stamps);
cudaError_t launch_fingerprint(struct queue queue, const struct span *spans, unsigned count,
                               unsigned salt, unsigned which, const struct stamp *stamps,
                               struct findings *findings);
cudaError_t launch_verify(struct queue queue, const struct span *spans, unsigned count,
                          struct findings *findings);

/* cuda_compute.c: as device_ops.compute. `sink` is any memory of the GPU; it is not written. */
int cuda_compute(struct queue queue, int capability, enum assay_math math, unsigned way,
                 unsigned loops, void *sink, double *flops);

/* cuda_contention.cu. The hog runs on the stream `beside`, and the queue waits until it does. */
cudaError_t contention_load(size_t shared_bytes);
cudaError_t launch_poison_shared(struct queue queue, size_t bytes, enum shared_fill fill,
                                 unsigned salt);
cudaError_t launch_hog(struct queue queue, cudaStream_t beside, struct hog hog,
                       struct hog_state *state);
cudaError_t launch_hog_stop(struct queue queue, struct hog_state *state);

/* cuda_timing.cu */
extern const unsigned move_shape_count;
cudaError_t launch_gate(struct queue queue, struct signals *signals, bool brief, bool lingers);
cudaError_t launch_marker(struct queue queue, bool ends);
cudaError_t launch_clock(struct queue queue, struct signals *signals);
cudaError_t launch_move(struct queue queue, unsigned shape, const void *from, size_t read, void *to,
                        size_t written);

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
static inline __device__ uint64_t nanoseconds()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
#endif

#endif
