/* Random123's block function in the tuned kernel's launch shape. */
#define R123_CUDA_DEVICE __host__ __device__
#include <Random123/threefry.h>

#include "kernels/threefry/stream.cuh"
#include "suites/threefry/suite.h"

namespace
{

__device__ r123array2x32 encrypt(unsigned rounds, uint32_t x0, uint32_t x1, const uint32_t *key)
{
    return threefry2x32_R(rounds, {{x0, x1}}, {{key[0], key[1]}});
}

__device__ r123array2x64 encrypt(unsigned rounds, uint64_t x0, uint64_t x1, const uint64_t *key)
{
    return threefry2x64_R(rounds, {{x0, x1}}, {{key[0], key[1]}});
}

template <class Word, bool UsualRounds> struct Random123Cipher {
    Word key[2];
    unsigned rounds;

    template <int N> __device__ void operator()(Word (&x0)[N], Word (&x1)[N]) const
    {
#pragma unroll
        for (int n = 0; n < N; n++) {
            auto block =
                encrypt(UsualRounds ? (unsigned)ASSAY_THREEFRY_ROUNDS : rounds, x0[n], x1[n], key);
            x0[n] = block.v[0];
            x1[n] = block.v[1];
        }
    }
};

template <class Word> int generate(const assay_job *job, typename Threefry<Word>::Engine from)
{
    const unsigned rounds = threefry_rounds(job);
    auto write = [&](auto cipher) {
        cipher = {{from.key[0], from.key[1]}, rounds};
        return write_stream(ASSAY_DATA(job, THREEFRY_OUT, Word), job->items, from,
                            threefry_output(job), cipher, job->stream);
    };
    return rounds == ASSAY_THREEFRY_ROUNDS ? write(Random123Cipher<Word, true>{})
                                           : write(Random123Cipher<Word, false>{});
}

int run(const assay_job *job)
{
    return suite_is_64_bit(job, THREEFRY_OUT) ? generate<uint64_t>(job, threefry2x64_start(job))
                                              : generate<uint32_t>(job, threefry2x32_start(job));
}

constexpr assay_variant peer_of(const char *suite)
{
    return {.suite = suite,
            .name = "cuda-random123",
            .where = ASSAY_CUDA,
            .role = ASSAY_PEER,
            .run = run};
}

constexpr assay_variant variants[] = {peer_of("threefry2x32"), peer_of("threefry2x64")};

} // namespace

ASSAY_MODULE(threefry_cuda_random123_module, ASSAY_NONE, ASSAY_ALL(variants));
