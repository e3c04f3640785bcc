/* The launch shape of a Threefry stream, for any block function.
 *
 * A warp fills one chunk of whole blocks with 16-byte stores. Within a chunk the counter's high
 * word is constant, so the first round is partly computed once. Values before and after the
 * chunks, small outputs, and a chunk in which the low word wraps take a thread a block.
 *
 * A Cipher has `rounds`, and `template <int N> void operator()(Word (&x0)[N], Word (&x1)[N])`,
 * which turns N counters into their blocks.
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
    size_t head; /* the block in which the first chunk starts */
    size_t chunks;
    unsigned steps; /* a chunk */
};

constexpr unsigned BLOCKS_A_STEP = 8; /* a thread */
constexpr unsigned VALUES_A_STEP = 2 * BLOCKS_A_STEP * WARP;

template <bool Real, class Word> static __device__ Word value_of(Word word)
{
    return Real ? Threefry<Word>::real(word) : word;
}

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
            stream.out[i] = value_of<Real>(x[k][0]);
}

/* `at` is the block that holds the value for `to`. */
template <bool Real, bool Shifted, class Word, class Cipher>
static __device__ void write_chunk(Word *to, const typename Threefry<Word>::Engine &at,
                                   unsigned steps, const Cipher &cipher)
{
    constexpr unsigned words = Pack<Word>::count;
    constexpr unsigned blocks = words / 2; /* a pack */
    const Word high = at.counter[1];
    Word low = at.counter[0] + Shifted;

    /* Not by the cipher: a use before the loop would pull its key out of uniform registers. */
    Word before[2] = {};
    if (Shifted)
        Threefry<Word>::block(&at, cipher.rounds, before);
    Word carried = value_of<Real>(before[1]);
    to += lane_index() * words;
    low += lane_index() * blocks;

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
            for (unsigned k = 0; k < words; k++)
                pack.at[k] = value_of<Real>(x[k % 2][p * blocks + k / 2]);
            *(Pack<Word> *)(to + p * words * WARP) = Shifted ? shift_pack(pack, carried) : pack;
        }
    }
}

/* Shifted is where cache lines start at word 1 of a block: after an odd offset, or at an odd
 * address. A block on a chunk's edge then serves both sides, and both may store the same word. */
template <bool Real, bool Shifted, class Word, class Cipher>
__global__ void stream_kernel(Stream<Word> stream, Cipher cipher)
{
    const unsigned blocks = stream.steps * VALUES_A_STEP / 2; /* a chunk */
    const size_t chunk = (size_t)blockIdx.x * (blockDim.x / WARP) + warp_index();
    size_t block, end;

    if (chunk < stream.chunks) {
        block = stream.head + chunk * blocks;
        auto at = stream.from;
        Threefry<Word>::discard(&at, 2 * block);
        if (Word(at.counter[0] + blocks) > at.counter[0]) {
            write_chunk<Real, Shifted>(stream.out + (2 * block + Shifted - at.odd), at,
                                       stream.steps, cipher);
            return;
        }
        end = block + blocks + Shifted;
        block += lane_index();
    } else {
        block = thread_index() - stream.chunks * WARP;
        block += block < stream.head + Shifted ? 0 : stream.chunks * blocks - Shifted;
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
    Stream<Word> stream = {out, count, from, words_before / 2, 0, MOST_STEPS};
    while (stream.steps > 1 && count / (stream.steps * VALUES_A_STEP) < FEWEST_CHUNKS)
        stream.steps /= 2;
    if (count * sizeof(Word) > SMALL_BYTES)
        stream.chunks = (from.odd + count - words_before) / (stream.steps * VALUES_A_STEP);

    const bool shifted = stream.chunks && words_before % 2;
    const unsigned threads = stream.chunks ? 128 : 256;
    size_t other_blocks =
        divide_up(from.odd + count, 2) + shifted - stream.chunks * stream.steps * VALUES_A_STEP / 2;
    void (*const kernels[2][2])(Stream<Word>, Cipher) = {
        {stream_kernel<false, false>, stream_kernel<false, true>},
        {stream_kernel<true, false>, stream_kernel<true, true>}};
    return launch(kernels[output == ASSAY_REAL][shifted],
                  {divide_up(stream.chunks * WARP + other_blocks, threads), threads, queue}, stream,
                  cipher);
}
