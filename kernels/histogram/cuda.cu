/* Memory is the limit, once no input can cause a bank conflict: a block keeps a table of
 * bins x 32 lanes in shared memory, and a lane only ever touches its own bank. */
#include <algorithm>

#include "assay/kernels.h"
#include "kernels/common/launch.cuh"

namespace
{

constexpr unsigned THREADS = 1024;

/* A lane's 32-bit counters see a 32nd of their block's bytes. */
constexpr size_t MOST_BYTES_A_BLOCK = size_t(1) << 36;

template <unsigned Bins> struct Column {
    static constexpr unsigned values_a_bin = 256 / Bins;
    uint32_t *top;

    /* `value` is the lowest byte of its bin. */
    __device__ void add(unsigned value) const
    {
        atomicAdd((uint32_t *)((char *)top + value * (WARP * 4 / values_a_bin)), 1);
    }

    __device__ void count_byte(unsigned byte) const { add(byte & (256 - values_a_bin)); }

    __device__ void count_pack(Pack<uint32_t> pack) const
    {
        for (uint32_t word : pack.at) {
            word &= (256 - values_a_bin) * 0x01010101U;
            for (unsigned k = 0; k < 4; k++)
                add(__byte_perm(word, 0, 0x4440 + k));
        }
    }
};

template <unsigned Bins, unsigned Loads>
__global__ __launch_bounds__(THREADS) void histogram_kernel(uint64_t *counts, const uint8_t *bytes,
                                                            size_t size, size_t head, size_t packs)
{
    __shared__ uint32_t table[Bins * WARP];
    const Column<Bins> column = {table + threadIdx.x % WARP};
    const Pack<uint32_t> *body = (const Pack<uint32_t> *)(bytes + head);
    const size_t stride = (size_t)gridDim.x * THREADS;

    /* Loads are always one step ahead of counting; the first are under way while the table is
     * cleared. */
    size_t edge = thread_index() < head ? thread_index() : thread_index() + packs * 16;
    unsigned edge_byte = edge < size ? bytes[edge] : 0;
    Pack<uint32_t> ahead[Loads] = {};
    size_t at = thread_index();
    for (unsigned k = 0; k < Loads; k++)
        if (at + k * stride < packs)
            ahead[k] = body[at + k * stride];

    for (unsigned i = threadIdx.x; i < Bins * WARP; i += THREADS)
        table[i] = 0;
    __syncthreads();

    for (; at < packs; at += Loads * stride) {
#pragma unroll
        for (unsigned k = 0; k < Loads; k++) {
            Pack<uint32_t> pack = ahead[k];
            if (at + (Loads + k) * stride < packs)
                ahead[k] = body[at + (Loads + k) * stride];
            if (at + k * stride < packs)
                column.count_pack(pack);
        }
    }
    if (edge < size)
        column.count_byte(edge_byte);
    __syncthreads();

    if (threadIdx.x >= Bins)
        return;
    unsigned long long sum = 0;
    for (unsigned lane = 0; lane < WARP; lane++)
        sum += table[threadIdx.x * WARP + (lane + threadIdx.x) % WARP];
    if (gridDim.x == 1)
        counts[threadIdx.x] = sum;
    else if (sum)
        atomicAdd((unsigned long long *)&counts[threadIdx.x], sum);
}

template <unsigned Bins, unsigned Loads = 2>
cudaError_t histogram(uint64_t *counts, const uint8_t *bytes, size_t size, cudaStream_t stream,
                      size_t one_block = 64 << 10, size_t least = 16 << 10, size_t per_sm = 2)
{
    int multiprocessors;
    cudaError_t status = device_attribute(&multiprocessors, cudaDevAttrMultiProcessorCount);
    if (status)
        return status;

    /* One block stores its counts, which spares a small input the launch that zeroes them. */
    size_t blocks =
        size <= one_block ? 1 : std::min(divide_up(size, least), per_sm * multiprocessors);
    blocks = std::max(blocks, divide_up(size, MOST_BYTES_A_BLOCK));
    if (blocks > 1 && (status = cudaMemsetAsync(counts, 0, Bins * sizeof *counts, stream)))
        return status;

    size_t head = items_before_line(bytes, size);
    return launch(histogram_kernel<Bins, Loads>, {blocks, THREADS, stream}, counts, bytes, size,
                  head, (size - head) / 16);
}

} // namespace

int assay_cuda_histogram(uint64_t *counts, unsigned bins, const uint8_t *bytes, size_t size,
                         cudaStream_t stream)
{
    return bins == 64    ? histogram<64>(counts, bytes, size, stream)
           : bins == 256 ? histogram<256>(counts, bytes, size, stream)
                         : cudaErrorInvalidValue;
}
