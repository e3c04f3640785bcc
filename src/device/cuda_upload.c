/* Uploads large buffers several times as fast as cudaMemcpy does from pageable memory: all cores
 * fill one half of a pinned buffer while the GPU reads the other. */
#include <sys/param.h>

#include "device/device.h"
#include "device/gpu.h"

enum { HALF = 16 << 20 };

/* Pinning huge pages takes a fraction of cudaHostAlloc's time. Where a system cannot pin them, the
 * copies are only slower. */
static int open_stage(struct upload_stage *stage)
{
    for (int i = 0; i < 2; i++) {
        if (CUDA(cudaEventCreateWithFlags(&stage->read[i], cudaEventDisableTiming)))
            return -1;
    }
    if (!(stage->bytes = host_allocate(NULL, (size_t)2 * HALF)))
        return -1;
    host_zero(NULL, stage->bytes, (size_t)2 * HALF);
    (void)CUDA(cudaHostRegister(stage->bytes, (size_t)2 * HALF, cudaHostRegisterDefault));
    return 0;
}

int cuda_upload(struct upload_stage *stage, cudaStream_t stream, uint8_t *to,
                const struct origin *from, size_t size)
{
    if (!stage->bytes && open_stage(stage))
        return -1;
    for (size_t done = 0, turn = 0; done < size; done += HALF, turn ^= 1) {
        uint8_t *half = stage->bytes + turn * HALF;
        const size_t length = MIN(HALF, size - done);
        if (CUDA(cudaEventSynchronize(stage->read[turn])) ||
            host_upload(NULL, half, (struct origin){from->process, from->bytes + done}, length) ||
            CUDA(cudaMemcpyAsync(to + done, half, length, cudaMemcpyHostToDevice, stream)) ||
            CUDA(cudaEventRecord(stage->read[turn], stream)))
            return -1;
    }
    return CUDA(cudaStreamSynchronize(stream));
}
