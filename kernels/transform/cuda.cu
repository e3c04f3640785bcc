/* Every op is the map skeleton, where memory is the limit. A conditional op then writes whole
 * packs, old values included: memory moves in 32-byte sectors, so skipping words saves nothing.
 *
 * Buffers that fit in the L2 are a matter of latency instead. There, small steps start the stores
 * sooner, and the cache merges single words, so old values need not be waited for. */
#include "kernels/transform/transform.cuh"

namespace
{

constexpr unsigned THREADS = 256, WORDS = 2;

template <class Op>
__global__ void cached_kernel(uint32_t *out, Inputs<uint32_t, Op::reads> in, unsigned count, Op op)
{
    constexpr int old = Op::reads - 1;
    const unsigned first = blockIdx.x * THREADS * WORDS + threadIdx.x;
    uint32_t x[WORDS][Op::reads] = {};
    for (unsigned k = 0; k < WORDS; k++)
        for (int n = 0; n < Op::reads - Op::keeps; n++)
            x[k][n] = in.at[n][min(first + k * THREADS, count - 1)];

    for (unsigned k = 0, i = first; k < WORDS; k++, i += THREADS) {
        const uint32_t result = op(i, x[k]);
        /* An item keeps its value just where the result follows the old one. */
        if (Op::keeps)
            x[k][old] = ~0U;
        if (i < count && result == op(i, x[k]))
            out[i] = result;
    }
}

} // namespace

int assay_cuda_transform(uint32_t *out, assay_op op, const uint32_t *const *in, uint32_t value,
                         size_t count, cudaStream_t stream)
{
    return with_transform(op, out, in, value, [&](auto transform, auto inputs) {
        using Op = decltype(transform);
        if constexpr (Op::reads > 1) {
            int cache;
            if (cudaError_t status = device_attribute(&cache, cudaDevAttrL2CacheSize))
                return status;
            if (count <= cache / 5 / sizeof *out)
                return launch(cached_kernel<Op>,
                              {divide_up(count, THREADS * WORDS), THREADS, stream}, out, inputs,
                              (unsigned)count, transform);
        }
        return map(out, inputs, count, transform, stream);
    });
}
