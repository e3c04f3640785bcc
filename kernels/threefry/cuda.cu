/* The integer pipe is the limit, not memory: it runs every rotation and exclusive or. Writing an
 * addition as a multiply-add, by a 1 that the compiler cannot see, moves it to the idle multiplier
 * pipe. Rotating by multiplication, in all rounds or in some, gains nothing. */
#include "kernels/threefry/stream.cuh"

namespace
{

struct MultiplyAdd {
    uint32_t one;

    __device__ uint32_t operator()(uint32_t a, uint32_t b) const
    {
        uint32_t sum;
        asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(one), "r"(b));
        return sum;
    }

    /* Only the high half moves: the multiplier takes a carry in, but gives none out. */
    __device__ uint64_t operator()(uint64_t a, uint64_t b) const
    {
        uint64_t sum;
        asm("{ .reg .u32 al, ah, bl, bh;"
            "mov.b64 {al, ah}, %1; mov.b64 {bl, bh}, %2;"
            "add.cc.u32 al, al, bl; madc.lo.u32 ah, ah, %3, bh;"
            "mov.b64 %0, {al, ah}; }"
            : "=l"(sum)
            : "l"(a), "l"(b), "r"(one));
        return sum;
    }
};

/* Rounds is the count where it is known at compile time, and otherwise -1. */
template <class Word, int Rounds> struct Cipher {
    Word key[3];
    /* An instruction takes one uniform operand. Where that is the key, the 1 needs a register; the
     * rounds have a 1 of their own, so that they read one register less. */
    MultiplyAdd add, inject;
    unsigned rounds;

    template <int N> __device__ void operator()(Word (&x0)[N], Word (&x1)[N]) const
    {
#pragma unroll
        for (int n = 0; n < N; n++) {
            x0[n] += key[0];
            x1[n] += key[1];
        }
#pragma unroll
        for (unsigned round = 0; round < ASSAY_THREEFRY_MAX_ROUNDS; round++) {
            if (round == (Rounds < 0 ? rounds : (unsigned)Rounds))
                break;
#pragma unroll
            for (int n = 0; n < N; n++)
                ASSAY_THREEFRY_ROUND(8 * sizeof(Word), round, x0[n], x1[n], key, add, inject,
                                     ASSAY_ROTL);
        }
    }
};

template <class Word>
cudaError_t threefry(void *out, size_t count, const typename Threefry<Word>::Engine &from,
                     unsigned rounds, assay_output output, cudaStream_t stream)
{
    auto write = [&](auto cipher) {
        cipher = {{from.key[0], from.key[1], from.key[2]}, {1}, {1}, rounds};
        return write_stream((Word *)out, count, from, output, cipher, stream);
    };
    if (rounds > ASSAY_THREEFRY_MAX_ROUNDS)
        return cudaErrorInvalidValue;
    return rounds == ASSAY_THREEFRY_ROUNDS ? write(Cipher<Word, ASSAY_THREEFRY_ROUNDS>{})
                                           : write(Cipher<Word, -1>{});
}

} // namespace

int assay_cuda_threefry2x32(void *out, size_t count, const assay_threefry2x32 *from,
                            unsigned rounds, assay_output output, cudaStream_t stream)
{
    return threefry<uint32_t>(out, count, *from, rounds, output, stream);
}

int assay_cuda_threefry2x64(void *out, size_t count, const assay_threefry2x64 *from,
                            unsigned rounds, assay_output output, cudaStream_t stream)
{
    return threefry<uint64_t>(out, count, *from, rounds, output, stream);
}
