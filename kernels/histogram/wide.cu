/* Histograms of wide samples. Memory is the limit, as long as a warp's 32 increments of a table in
 * shared memory meet few bank conflicts. Three things shape that table:
 *
 * - Bins are spread over its rows with gaps, so that busy bins whose numbers share their low bits,
 *   as in skewed or coarsely quantised data, fall in different banks.
 * - Where there is room, a row holds several copies of its counter, and lanes use different ones.
 * - A table belongs to a team of blocks: one block, or several where it is too large for one. They
 *   all read the same samples, which the L2 then serves, and each counts those in its own rows.
 *   Rows are dealt out in turn, so that the blocks have equal work and stay in step.
 *
 * Blocks stay for the whole input, so that each adds its table to the counts once. A kernel
 * that zeroes the counts runs beside them, which ends 1.5 µs sooner than a memset before them. */
#include <algorithm>

#include "kernels/common/overlap.cuh"
#include "kernels/histogram/bin_of.h"

namespace
{

/* Tuning. The counts are right whatever these are, within the limits that are asserted below. */
constexpr unsigned THREADS = 1024;
constexpr unsigned BLOCKS_A_MULTIPROCESSOR = 1;
constexpr unsigned LOADS = 4;             /* in flight, a thread */
constexpr size_t COPIES_BYTES = 72 << 10; /* copies take no more, since the L1 gets what is left */
constexpr size_t SAMPLES_A_COPY = 8;      /* of a counter, to repay clearing and summing it */
constexpr size_t SAMPLES_A_BIN = 1;       /* in each team, to repay adding to the counts */
constexpr size_t ONE_TEAM_BYTES = 64 << 10; /* up to here one team works, and nothing is zeroed */

/* A table of more bins is not worth clearing and summing for so few samples a bin. */
constexpr size_t SMALL_TABLE_BINS = 4096, FEW_SAMPLES_A_BIN = 2;

/* The rows that 2^SPREAD_BITS bins take. Of the numbers near it, this one gives the fewest bank
 * conflicts in a simulation of skewed and strided data, and loads a team's blocks evenly. */
constexpr unsigned SPREAD = 34539, SPREAD_BITS = 15;

constexpr size_t MOST_BYTES = size_t(1) << 32; /* a launch, so that 32-bit counters hold it */

static_assert(THREADS % WARP == 0 && THREADS >= CACHE_LINE, "one block takes all edge samples");
static_assert(SPREAD >= 1U << SPREAD_BITS, "each bin needs a row of its own");
static_assert(SPREAD <= UINT32_MAX / ASSAY_MAX_BINS, "rows are worked out in 32 bits");

/* Compute capability 8.0 and later merge a warp's increments of one counter. Earlier GPUs do them
 * one by one, so there each lane discards samples in a row of its own. */
#if __CUDA_ARCH__ >= 800
constexpr unsigned DISCARD_ROWS_USED = 1;
#else
constexpr unsigned DISCARD_ROWS_USED = WARP;
#endif

using Count = unsigned long long;

/* The shape of a block's table. Bin b has row (b * SPREAD >> SPREAD_BITS) of the team's table, and
 * row r of that is row (r / team_size) of block (r % team_size). Samples that are not counted have
 * a bin too, which is never read. */
struct Layout {
    unsigned team_bits; /* a team has 2^team_bits blocks */
    unsigned rows;      /* a block's; in a split table, WARP rows for discarded samples follow */
    unsigned row_bytes; /* 4 for each copy of its counter: 1, 2, 4 and so on up to WARP copies */

    __host__ __device__ unsigned team_size() const { return 1U << team_bits; }
    __host__ __device__ unsigned copies() const { return row_bytes / 4; }

    /* Of shared memory, in whole packs. */
    __host__ __device__ unsigned bytes() const
    {
        return 16 * divide_up((rows + (team_bits ? WARP : 0)) * row_bytes, 16);
    }
};

/* Split says that a team has several blocks. */
template <bool Split> struct Table {
    uint32_t *counters;
    Layout layout;

    __device__ bool owns(unsigned bin) const
    {
        const unsigned member_bits = (layout.team_size() - 1) << SPREAD_BITS;
        return !Split || ((bin * SPREAD ^ blockIdx.x << SPREAD_BITS) & member_bits) == 0;
    }

    __device__ unsigned row_of(unsigned bin) const
    {
        return bin * SPREAD >> (SPREAD_BITS + (Split ? layout.team_bits : 0));
    }

    /* Any number picks one of the row's copies. */
    __device__ uint32_t *counter(unsigned row, unsigned copy) const
    {
        if (Split)
            return counters + row;
        return (uint32_t *)((char *)(counters + (copy & (layout.copies() - 1))) +
                            row * layout.row_bytes);
    }

    __device__ void clear() const
    {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < layout.bytes() / 16; i += THREADS)
            ((uint4 *)counters)[i] = uint4{};
    }

    /* Another block's sample goes to a discard row, which costs less than a branch. */
    __device__ void add(unsigned bin) const
    {
        const unsigned discard = layout.rows + threadIdx.x % DISCARD_ROWS_USED;
        atomicAdd(counter(owns(bin) ? row_of(bin) : discard, threadIdx.x), 1);
    }

    /* Neighbouring bins start at different copies, and so in different banks. */
    __device__ uint32_t sum(unsigned bin) const
    {
        uint32_t total = 0;
#pragma unroll 4
        for (unsigned k = 0; k < (Split ? 1 : layout.copies()); k++)
            total += *counter(row_of(bin), bin + k);
        return total;
    }
};

template <class Sample> struct Work {
    const Sample *samples;
    unsigned count;
    unsigned head; /* samples before the first pack */
    unsigned packs;
    unsigned stride; /* packs between a thread's loads: the threads of one block of each team */
    bool is_alone;   /* one team does it all, and stores its counts */

    /* Whether pack k of the batch that starts at `first` exists. */
    __device__ bool has(unsigned first, unsigned k) const { return first + k * stride < packs; }
};

/* The packs that a thread loads at once: first, first + stride and so on, as far as they exist. */
struct Batch {
    uint4 packs[LOADS];

    template <class Sample> __device__ void load(const Work<Sample> &work, unsigned first)
    {
        const uint4 *from = (const uint4 *)(work.samples + work.head);
#pragma unroll
        for (unsigned k = 0; k < LOADS; k++)
            if (work.has(first, k))
                packs[k] = __ldg(from + (first + k * work.stride));
    }
};

template <class Sample, bool Split>
__device__ void count_pack(const Table<Split> &table, const bin_scale &scale, uint4 bits)
{
    Pack<Sample> pack;
    memcpy(&pack, &bits, sizeof pack);
    for (Sample sample : pack.at)
        table.add(bin_of(scale, sample));
}

template <class Sample, bool Split>
__global__ __launch_bounds__(THREADS) void wide_histogram_kernel(Count *counts, bin_scale scale,
                                                                 Work<Sample> work, Layout layout)
{
    extern __shared__ uint4 table_memory[];
    const Table<Split> table = {(uint32_t *)table_memory, layout};
    const unsigned thread = (blockIdx.x >> layout.team_bits) * THREADS + threadIdx.x;

    /* The table is cleared while the first loads are under way. */
    Batch batch = {};
    batch.load(work, thread);
    const unsigned edge = thread < work.head ? thread : thread + work.packs * Pack<Sample>::count;
    const Sample edge_sample = edge < work.count ? work.samples[edge] : 0;
    table.clear();
    __syncthreads();
    if (edge < work.count)
        table.add(bin_of(scale, edge_sample));

    /* No barrier holds the warps together, so some count while the others wait for their loads. A
     * thread's last batch is short or empty. */
    unsigned first = thread;
    while (work.has(first, LOADS - 1)) {
#pragma unroll
        for (unsigned k = 0; k < LOADS; k++)
            count_pack<Sample>(table, scale, batch.packs[k]);
        first += LOADS * work.stride;
        batch.load(work, first);
    }
#pragma unroll
    for (unsigned k = 0; k + 1 < LOADS; k++)
        if (work.has(first, k))
            count_pack<Sample>(table, scale, batch.packs[k]);
    __syncthreads();

    overlap_await_first();
#pragma unroll 1
    for (unsigned bin = threadIdx.x; bin < scale.bins; bin += THREADS) {
        if (!table.owns(bin))
            continue;
        const Count sum = table.sum(bin);
        if (work.is_alone)
            counts[bin] = sum;
        else if (sum)
            atomicAdd(&counts[bin], sum);
    }
}

/* A thread a sample, with no table. Lanes of one bin add to it together, where the GPU can tell. */
template <class Sample>
__global__ void few_samples_kernel(Count *counts, bin_scale scale, const Sample *samples,
                                   size_t count)
{
    const size_t i = thread_index();
    const unsigned bin = i < count ? bin_of(scale, samples[i]) : scale.bins;
#if __CUDA_ARCH__ >= 700
    const unsigned lanes = __match_any_sync(WHOLE_WARP, bin);
#else
    const unsigned lanes = 1U << lane_index();
#endif
    overlap_await_first();
    if (bin < scale.bins && !(lanes & lanes_below(lane_index())))
        atomicAdd(&counts[bin], Count(__popc(lanes)));
}

__global__ void zero_kernel(Count *counts, unsigned bins)
{
    overlap_let_next_start();
    if (thread_index() < bins)
        counts[thread_index()] = 0;
}

template <class... Params, class... Args>
cudaError_t zero_and_launch(void (*kernel)(Params...), Grid grid, Count *counts,
                            const bin_scale &scale, Args... args)
{
    const cudaError_t status =
        launch(zero_kernel, thread_each(scale.bins, grid.stream), counts, scale.bins);
    return status ? status : launch_overlapping(kernel, grid, counts, scale, args...);
}

struct Card {
    int multiprocessors;
    int shared_bytes; /* the most that a block can ask for */
};

/* One copy of each counter, in the smallest team that has room for them. */
Layout split_to_fit(unsigned bins, size_t room)
{
    const unsigned last_row = bins * SPREAD >> SPREAD_BITS;
    for (unsigned team_bits = 0;; team_bits++) {
        const Layout layout = {team_bits, (last_row >> team_bits) + 1, sizeof(uint32_t)};
        if (layout.bytes() <= room)
            return layout;
    }
}

/* As many copies as fit, and as a block's samples repay. A split table has one. */
Layout add_copies(Layout layout, size_t room, size_t samples)
{
    while (!layout.team_bits && layout.copies() < WARP &&
           2 * layout.bytes() <= std::min(room, COPIES_BYTES) &&
           2 * layout.rows * layout.copies() * SAMPLES_A_COPY <= samples)
        layout.row_bytes *= 2;
    return layout;
}

/* Teams enough to fill the card, if each then has a load for every thread and repays its sums. */
template <class Sample>
size_t choose_teams(const Work<Sample> &work, unsigned bins, size_t teams_that_fit)
{
    if (work.count * sizeof(Sample) <= ONE_TEAM_BYTES)
        return 1;
    const size_t teams = std::min(
        {teams_that_fit, divide_up(work.packs, THREADS), work.count / (bins * SAMPLES_A_BIN)});
    return std::max<size_t>(teams, 1);
}

template <class Sample>
cudaError_t count_piece(Count *counts, const bin_scale &scale, const Sample *samples, size_t count,
                        bool is_first, Card card, cudaStream_t stream)
{
    const size_t room = std::max<size_t>(card.shared_bytes, DEFAULT_SHARED_BYTES);
    Work<Sample> work = {samples, (unsigned)count, (unsigned)items_before_line(samples, count)};
    work.packs = (work.count - work.head) / Pack<Sample>::count;

    Layout layout = split_to_fit(scale.bins, room);
    const size_t most_blocks = BLOCKS_A_MULTIPROCESSOR * card.multiprocessors;
    const size_t teams = choose_teams(work, scale.bins, most_blocks / layout.team_size());
    layout = add_copies(layout, room, count / teams);
    work.stride = teams * THREADS;
    work.is_alone = is_first && teams == 1;

    auto kernel = layout.team_bits ? wide_histogram_kernel<Sample, true>
                                   : wide_histogram_kernel<Sample, false>;
    cudaError_t status = cudaSuccess;
    /* Every call asks for the same limit, so that none can lower it under another thread's. */
    if (layout.bytes() > DEFAULT_SHARED_BYTES)
        status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room);
    if (status)
        return status;
    const Grid grid = {teams * layout.team_size(), THREADS, stream, layout.bytes()};
    return is_first && !work.is_alone ? zero_and_launch(kernel, grid, counts, scale, work, layout)
                                      : launch(kernel, grid, counts, scale, work, layout);
}

template <class Sample>
cudaError_t count_all(Count *counts, const bin_scale &scale, const Sample *samples, size_t count,
                      cudaStream_t stream)
{
    constexpr size_t piece = MOST_BYTES / sizeof(Sample);
    if (scale.bins > SMALL_TABLE_BINS && count <= FEW_SAMPLES_A_BIN * scale.bins)
        return zero_and_launch(few_samples_kernel<Sample>, thread_each(count, stream), counts,
                               scale, samples, count);
    Card card;
    cudaError_t status = device_attribute(&card.multiprocessors, cudaDevAttrMultiProcessorCount);
    if (!status)
        status = device_attribute(&card.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    for (size_t done = 0; !status && (done < count || !done); done += piece)
        status = count_piece(counts, scale, samples + done, std::min(count - done, piece), !done,
                             card, stream);
    return status;
}

} // namespace

int assay_cuda_wide_histogram(uint64_t *counts, assay_bins bins, assay_type type,
                              const void *samples, size_t count, cudaStream_t stream)
{
    if (bins_refusal(bins, type))
        return cudaErrorInvalidValue;
    const bin_scale scale = bin_scale_of(bins, type);
    if (type == ASSAY_U16)
        return count_all((Count *)counts, scale, (const uint16_t *)samples, count, stream);
    if (type == ASSAY_U32)
        return count_all((Count *)counts, scale, (const uint32_t *)samples, count, stream);
    return count_all((Count *)counts, scale, (const float *)samples, count, stream);
}
