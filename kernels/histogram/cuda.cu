/* Memory is the limit, once no input can cause a bank conflict: a block keeps a table of
 * bins x 32 lanes in shared memory, and a lane only ever touches its own bank.
 *
 * Blocks stay for the whole input, so that each sums its table once. They draw tickets for their
 * tiles: some multiprocessors get more of the memory's attention, and equal shares would leave
 * those idle at the end. The ticket counter needs no memory of its own. It is the top of bin 0,
 * and the block that draws the last ticket clears it. */
#include <algorithm>

#include "assay/kernels.h"
#include "kernels/common/launch.cuh"

namespace
{

using Count = unsigned long long;

constexpr unsigned THREADS = 1024;
constexpr unsigned LOADS = 4; /* in flight, a thread */
constexpr unsigned BLOCKS_A_MULTIPROCESSOR = 2;
constexpr unsigned COUNT_BITS = 40; /* below the ticket counter */

/* Bytes a launch. No block gets them all, so its counts fit in 32 bits. */
constexpr size_t MOST_BYTES = size_t(1) << 32;

struct Work {
    const uint8_t *bytes;
    size_t size;
    unsigned head; /* bytes before the first pack */
    unsigned packs;
    unsigned tile;    /* packs */
    unsigned tickets; /* one a tile; or none, where each block has just one tile */
    bool is_alone;    /* one block does it all, and stores its counts */
};

/* A thread's share of a tile. */
struct Share {
    uint4 packs[LOADS];
    unsigned tile_packs;

    __device__ bool has(unsigned k) const { return threadIdx.x + k * THREADS < tile_packs; }

    __device__ void load(const Work &work, unsigned tile)
    {
        const unsigned first = tile * work.tile;
        const uint4 *from = (const uint4 *)(work.bytes + work.head) + first + threadIdx.x;
        tile_packs = min(work.tile, work.packs - first);
#pragma unroll
        for (unsigned k = 0; k < LOADS; k++)
            if (has(k))
                packs[k] = __ldg(from + k * THREADS);
    }
};

template <unsigned Bins> struct Column {
    static constexpr unsigned values_a_bin = 256 / Bins;
    uint32_t *top;

    /* `value` is the lowest byte of its bin. */
    __device__ void add(unsigned value) const
    {
        atomicAdd((uint32_t *)((char *)top + value * (WARP * 4 / values_a_bin)), 1);
    }

    __device__ void count_byte(unsigned byte) const { add(byte & (256 - values_a_bin)); }

    __device__ void count_word(uint32_t word) const
    {
        word &= (256 - values_a_bin) * 0x01010101U;
        for (unsigned k = 0; k < 4; k++)
            add(__byte_perm(word, 0, 0x4440 + k));
    }

    __device__ void count_share(const Share &share) const
    {
#pragma unroll
        for (unsigned k = 0; k < LOADS; k++) {
            const uint4 &pack = share.packs[k];
            if (share.has(k))
                for (uint32_t word : {pack.x, pack.y, pack.z, pack.w})
                    count_word(word);
        }
    }
};

/* Neighbouring bins start at different packs, and so in different banks. */
__device__ uint32_t sum_row(const uint32_t *table, unsigned bin)
{
    constexpr unsigned packs = WARP / 4;
    uint32_t sum = 0;
    for (unsigned k = 0; k < packs; k++) {
        const uint4 pack = ((const uint4 *)table)[bin * packs + (k ^ bin % packs)];
        sum += pack.x + pack.y + pack.z + pack.w;
    }
    return sum;
}

template <unsigned Bins>
__global__ __launch_bounds__(THREADS) void histogram_kernel(Count *counts, Work work)
{
    __shared__ __align__(16) uint32_t table[Bins * WARP];
    __shared__ unsigned next_tile[2]; /* in turns, so that one barrier a tile is enough */
    const Column<Bins> column = {table + lane_index()};

    /* The table is cleared while the first loads are under way. */
    Share share;
    share.load(work, blockIdx.x);
    const size_t edge =
        thread_index() < work.head ? thread_index() : thread_index() + size_t(16) * work.packs;
    const unsigned edge_byte = edge < work.size ? work.bytes[edge] : 0;
    for (unsigned i = 0; i < Bins * WARP; i += THREADS)
        table[i + threadIdx.x] = 0;
    __syncthreads();
    if (edge < work.size)
        column.count_byte(edge_byte);

    for (unsigned turn = 0;; turn ^= 1) {
        const bool draws = work.tickets && threadIdx.x == 0;
        const unsigned ticket = draws ? atomicAdd(counts, Count(1) << COUNT_BITS) >> COUNT_BITS : 0;
        column.count_share(share);
        if (threadIdx.x == 0)
            next_tile[turn] = gridDim.x + ticket;
        if (draws && ticket + 1 == work.tickets)
            atomicAdd(counts, 0 - (Count(work.tickets) << COUNT_BITS));
        __syncthreads();
        const unsigned tile = next_tile[turn];
        if (tile >= work.tickets)
            break;
        share.load(work, tile);
    }

    if (threadIdx.x >= Bins)
        return;
    const Count sum = sum_row(table, threadIdx.x);
    if (work.is_alone)
        counts[threadIdx.x] = sum;
    else if (sum)
        atomicAdd(&counts[threadIdx.x], sum);
}

cudaError_t count_piece(Count *counts, unsigned bins, const uint8_t *bytes, size_t size,
                        bool is_first, size_t multiprocessors, cudaStream_t stream)
{
    const size_t most_blocks = BLOCKS_A_MULTIPROCESSOR * multiprocessors;
    Work work = {bytes, size, (unsigned)items_before_line(bytes, size)};
    work.packs = (size - work.head) / 16;

    /* A single block spares a small input the launch that zeroes the counts. */
    work.is_alone = is_first && work.packs <= LOADS * THREADS;
    size_t loads = work.is_alone ? LOADS : divide_up(work.packs, most_blocks * THREADS);
    /* A second load a thread costs less than a second block's sums. */
    const size_t least_loads = work.packs > multiprocessors * THREADS ? 2 : 1;
    work.tile = std::clamp<size_t>(loads, least_loads, LOADS) * THREADS;
    const size_t tiles = std::max<size_t>(divide_up(work.packs, work.tile), 1);
    work.tickets = tiles > most_blocks ? tiles : 0;

    cudaError_t status = is_first && !work.is_alone
                             ? cudaMemsetAsync(counts, 0, bins * sizeof *counts, stream)
                             : cudaSuccess;
    auto kernel = bins == 64 ? histogram_kernel<64> : histogram_kernel<256>;
    return status ? status
                  : launch(kernel, {std::min(tiles, most_blocks), THREADS, stream}, counts, work);
}

} // namespace

int assay_cuda_histogram(uint64_t *counts, unsigned bins, const uint8_t *bytes, size_t size,
                         cudaStream_t stream)
{
    if ((bins != 64 && bins != 256) || size >> COUNT_BITS)
        return cudaErrorInvalidValue;
    int multiprocessors;
    cudaError_t status = device_attribute(&multiprocessors, cudaDevAttrMultiProcessorCount);
    for (size_t done = 0; !status && (done < size || !done); done += MOST_BYTES)
        status = count_piece((Count *)counts, bins, bytes + done, std::min(size - done, MOST_BYTES),
                             !done, multiprocessors, stream);
    return status;
}
