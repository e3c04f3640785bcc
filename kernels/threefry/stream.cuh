/* The launch shape of a Threefry stream, for any block function.
 *
 * A warp fills one chunk of whole blocks with 16-byte stores. Within a chunk the counter's high
 * word is constant, so the first round is partly computed once. Values before and after the
 * chunks, small outputs, and a chunk in which the low word wraps take a thread a block.
 *
 * A Cipher has `template <int N> void operator()(Word (&x0)[N], Word (&x1)[N])`, which turns N
 * counters into their blocks.
 */
#pragma once

#include "assay/kernels.h"
#include "kernels/common/launch.cuh"

template <class Word> struct Threefry;

template <> struct Threefry<uint32_t> {
    using Engine = assay_threefry2x32;
    static __host__ __device__ void discard(Engine *at, uint64_t n)
    {
        assay_threefry2x32_discard(at, n);
    }
    static __device__ void block(const Engine *at, unsigned rounds, uint32_t *x)
    {
        assay_threefry2x32_block(at, rounds, x);
    }
    static __device__ uint32_t real(uint32_t x) { return bits_of(assay_threefry2x32_real(x)); }
};

template <> struct Threefry<uint64_t> {
    using Engine = assay_threefry2x64;
    static __host__ __device__ void discard(Engine *at, uint64_t n)
    {
        assay_threefry2x64_discard(at, n);
    }
    static __device__ void block(const Engine *at, unsigned rounds, uint64_t *x)
    {
        assay_threefry2x64_block(at, rounds, x);
    }
    static __device__ uint64_t real(uint64_t x) { return bits_of(assay_threefry2x64_real(x)); }
};

template <class Word> struct Stream {
    Word *out;
    size_t count;
    typename Threefry<Word>::Engine from;
    size_t head; /* blocks before the first chunk */
    size_t chunks;
    unsigned steps; /* a chunk */
};

constexpr unsigned BLOCKS_A_STEP = 8; /* a thread */
constexpr unsigned VALUES_A_STEP = 2 * BLOCKS_A_STEP * WARP;

/* After an odd offset, the first block's word 0 lies before the output. */
template <bool Real, class Word, class Cipher>
static __device__ void write_block(const Stream<Word> &stream, size_t block, const Cipher &cipher)
{
    auto at = stream.from;
    Threefry<Word>::discard(&at, 2 * block);
    Word x[2][1] = {{at.counter[0]}, {at.counter[1]}};
    cipher(x[0], x[1]);
    for (unsigned k = 0; k < 2; k++)
        if (size_t i = 2 * block + k - at.odd; i < stream.count)
            stream.out[i] = Real ? Threefry<Word>::real(x[k][0]) : x[k][0];
}

/* Where blocks start one word past a pack's boundary (an odd offset, or an odd address), each
 * lane hands its last word to the next. `carried` is the one that lane 0 holds for its next pack.
 */
template <class Word>
static __device__ void store_shifted(Word *to, Pack<Word> pack, Word &carried, bool first)
{
    constexpr unsigned last = Pack<Word>::count - 1;
    const unsigned lane = threadIdx.x % WARP;
    Word handed = __shfl_sync(WHOLE_WARP, pack.at[last], (lane + WARP - 1) % WARP);
    Pack<Word> shifted = {{lane ? handed : carried}};
    carried = handed;
    for (unsigned k = 0; k < last; k++)
        shifted.at[k + 1] = pack.at[k];
    if (first && lane == 0) {
        for (unsigned k = 0; k < last; k++)
            to[k] = pack.at[k];
    } else {
        *(Pack<Word> *)(to - 1) = shifted;
    }
}

template <bool Real, bool Shifted, class Word, class Cipher>
static __device__ void write_chunk(Word *to, Word low, Word high, unsigned steps,
                                   const Cipher &cipher)
{
    constexpr unsigned words = Pack<Word>::count;
    constexpr unsigned blocks = words / 2; /* a pack */
    const unsigned lane = threadIdx.x % WARP;
    Word carried = 0;
    to += lane * words;
    low += lane * blocks;

#pragma unroll 1
    for (unsigned step = 0; step < steps; step++, to += VALUES_A_STEP, low += VALUES_A_STEP / 2) {
        Word x[2][BLOCKS_A_STEP];
#pragma unroll
        for (unsigned n = 0; n < BLOCKS_A_STEP; n++) {
            x[0][n] = low + (n / blocks * blocks * WARP + n % blocks);
            x[1][n] = high;
        }
        cipher(x[0], x[1]);
#pragma unroll
        for (unsigned p = 0; p < BLOCKS_A_STEP / blocks; p++) {
            Pack<Word> pack;
#pragma unroll
            for (unsigned k = 0; k < words; k++) {
                Word value = x[k % 2][p * blocks + k / 2];
                pack.at[k] = Real ? Threefry<Word>::real(value) : value;
            }
            if (Shifted)
                store_shifted(to + p * words * WARP, pack, carried, step == 0 && p == 0);
            else
                *(Pack<Word> *)(to + p * words * WARP) = pack;
        }
    }
    if (Shifted && lane == 0)
        to[-1] = carried;
}

template <bool Real, bool Shifted, class Word, class Cipher>
__global__ void stream_kernel(Stream<Word> stream, Cipher cipher)
{
    const unsigned blocks = stream.steps * VALUES_A_STEP / 2; /* a chunk */
    const size_t chunk = thread_index() / WARP;
    size_t block, end;

    if (chunk < stream.chunks) {
        block = stream.head + chunk * blocks;
        auto at = stream.from;
        Threefry<Word>::discard(&at, 2 * block);
        if (Word(at.counter[0] + blocks) > at.counter[0]) {
            write_chunk<Real, Shifted>(stream.out + (2 * block - at.odd), at.counter[0],
                                       at.counter[1], stream.steps, cipher);
            return;
        }
        end = block + blocks;
        block += threadIdx.x % WARP;
    } else {
        block = thread_index() - stream.chunks * WARP;
        block += block < stream.head ? 0 : stream.chunks * blocks;
        end = block + 1;
    }
    for (; block < end; block += WARP)
        write_block<Real>(stream, block, cipher);
}

template <class Word, class Cipher>
static cudaError_t write_stream(Word *out, size_t count, typename Threefry<Word>::Engine from,
                                assay_output output, Cipher cipher, cudaStream_t queue)
{
    constexpr unsigned MOST_STEPS = 8;
    constexpr size_t FEWEST_CHUNKS = 8192;  /* chunks grow only while they still fill the card */
    constexpr size_t SMALL_BYTES = 2 << 20; /* where a chunk's latency outweighs its thrift */

    const size_t words_before = from.odd + items_before_line(out, count);
    const bool shifted = words_before % 2;
    Stream<Word> stream = {out, count, from, divide_up(words_before, 2), 0, MOST_STEPS};
    while (stream.steps > 1 && count / (stream.steps * VALUES_A_STEP) < FEWEST_CHUNKS)
        stream.steps /= 2;
    if (count * sizeof(Word) > SMALL_BYTES)
        stream.chunks = (from.odd + count - 2 * stream.head) / (stream.steps * VALUES_A_STEP);

    const unsigned threads = stream.chunks ? 128 : 256;
    size_t other_blocks =
        divide_up(from.odd + count, 2) - stream.chunks * stream.steps * VALUES_A_STEP / 2;
    void (*const kernels[2][2])(Stream<Word>, Cipher) = {
        {stream_kernel<false, false>, stream_kernel<false, true>},
        {stream_kernel<true, false>, stream_kernel<true, true>}};
    return launch(kernels[output == ASSAY_REAL][shifted],
                  {divide_up(stream.chunks * WARP + other_blocks, threads), threads, queue}, stream,
                  cipher);
}
