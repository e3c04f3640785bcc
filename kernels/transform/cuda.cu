/* Every op is the map skeleton. A conditional op writes whole packs, old values included: memory
 * moves in 32-byte sectors, so skipping single words would save nothing. */
#include "kernels/transform/transform.cuh"

int assay_cuda_transform(uint32_t *out, assay_op op, const uint32_t *const *in, uint32_t value,
                         size_t count, cudaStream_t stream)
{
    return with_transform(op, out, in, value, [&](auto transform, auto inputs) {
        return map(out, inputs, count, transform, stream);
    });
}
