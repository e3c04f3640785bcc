/* What the files of the CUDA device share. */
#ifndef DEVICE_GPU_H
#define DEVICE_GPU_H

#include <cuda_runtime_api.h>

#include "device/match.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fails with the call's text and all of the error's. */
#define CUDA(call) cuda_check(call, #call)
int cuda_check(cudaError_t status, const char *call);

struct device;

/* cuda.c: the device on the current GPU, or NULL. */
struct device *cuda_device_new(const struct cudaDeviceProp *properties);

/* cuda_fence.c: as device_ops.fence. */
void *cuda_fence(struct device *device);

/* The rest only queue a kernel, and return its launch's status. */

struct queue {
    cudaStream_t stream;
    unsigned multiprocessors;
};

/* A mismatch as atomics build it, from all zero. Each of `first` is the complement of (index << 16
 * | 16 bits of the word), so the greatest of each belongs to the same, first, word. */
struct tally {
    unsigned long long wrong, unwritten, before, after;
    unsigned long long first[4];
};

/* In host memory that the GPU can reach. */
struct signals {
    volatile unsigned open, gave_up;
    volatile double megahertz;
};

/* cuda_spans.cu. The source and the expected data lie as far from a multiple of 16 as the span. */
cudaError_t launch_prepare(struct queue queue, const struct span *span, const void *source);
cudaError_t launch_verify(struct queue queue, const struct span *span, const void *expected,
                          struct tally *tally);

/* cuda_timing.cu */
extern const unsigned move_shape_count;
cudaError_t launch_gate(struct queue queue, struct signals *signals, bool lingers);
cudaError_t launch_clock(struct queue queue, struct signals *signals);
cudaError_t launch_move(struct queue queue, unsigned shape, const void *from, size_t read, void *to,
                        size_t written);

#ifdef __cplusplus
}
#endif

#endif
