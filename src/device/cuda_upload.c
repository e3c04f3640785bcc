/* Uploads large buffers several times as fast as cudaMemcpy does from pageable memory: all cores
 * fill one half of a pinned buffer while the GPU reads the other. */
#include <string.h>
#include <sys/param.h>

#include "device/gpu.h"

enum { HALF = UPLOAD_STAGE_BYTES / 2, PIECE = 128 << 10 };

static int open_stage(struct upload_stage *stage)
{
    for (int i = 0; i < 2; i++) {
        if (CUDA(cudaEventCreateWithFlags(&stage->read[i], cudaEventDisableTiming)))
            return -1;
    }
    return CUDA(cudaHostAlloc((void **)&stage->bytes, UPLOAD_STAGE_BYTES, cudaHostAllocDefault));
}

static void fill_half(uint8_t *half, const uint8_t *from, size_t size)
{
#pragma omp parallel for schedule(static)
    for (size_t at = 0; at < size; at += PIECE)
        memcpy(half + at, from + at, MIN(PIECE, size - at));
}

int cuda_upload(struct upload_stage *stage, cudaStream_t stream, uint8_t *to, const uint8_t *from,
                size_t size)
{
    if (!stage->bytes && open_stage(stage))
        return -1;
    for (size_t done = 0, turn = 0; done < size; done += HALF, turn ^= 1) {
        uint8_t *half = stage->bytes + turn * HALF;
        const size_t length = MIN(HALF, size - done);
        if (CUDA(cudaEventSynchronize(stage->read[turn])))
            return -1;
        fill_half(half, from + done, length);
        if (CUDA(cudaMemcpyAsync(to + done, half, length, cudaMemcpyHostToDevice, stream)) ||
            CUDA(cudaEventRecord(stage->read[turn], stream)))
            return -1;
    }
    return CUDA(cudaStreamSynchronize(stream));
}
