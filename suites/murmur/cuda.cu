#include "kernels/common/launch.cuh"
#include "kernels/murmur/rounds.h"
#include "suites/murmur/suite.h"

namespace
{

template <class Word, auto kernel> int run_tuned(const assay_job *job)
{
    const assay_keys keys = murmur_keys(job);
    return kernel(ASSAY_DATA(job, MURMUR_HASHES, Word), &keys, murmur_seed(job), job->stream);
}

template <class Word> __global__ void plain_murmur_kernel(Word *out, assay_keys keys, uint32_t seed)
{
    size_t i = thread_index();
    if (i >= keys.count)
        return;
    size_t start = murmur_offset(&keys, i);
    size_t length = murmur_offset(&keys, i + 1) - start;
    if constexpr (sizeof(Word) == 4)
        out[i] = murmur32_key(keys.bytes + start, length, seed);
    else
        murmur128_key(keys.bytes + start, length, seed, out + 2 * i);
}

template <class Word> int run_plain(const assay_job *job)
{
    return launch(plain_murmur_kernel<Word>, thread_each(job->items, job->stream),
                  ASSAY_DATA(job, MURMUR_HASHES, Word), murmur_keys(job), murmur_seed(job));
}

constexpr auto run_tuned32 = run_tuned<uint32_t, assay_cuda_murmur32>;
constexpr auto run_tuned128 = run_tuned<uint64_t, assay_cuda_murmur128>;

const assay_variant variants[] = {
    {.suite = "murmur32", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned32},
    {.suite = "murmur32", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain<uint32_t>},
    {.suite = "murmur128", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned128},
    {.suite = "murmur128", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain<uint64_t>},
};

} // namespace

ASSAY_MODULE(murmur_cuda_module, ASSAY_NONE, ASSAY_ALL(variants));
