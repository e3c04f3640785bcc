#include "suites/hash/suite.cuh"

namespace
{

int run_tuned(const assay_job *job)
{
    if (suite_is_64_bit(job, HASH_OUT))
        return assay_cuda_hash64(HASH_ARGUMENTS(job, uint64_t), hash_output(job), job->stream);
    return assay_cuda_hash32(HASH_ARGUMENTS(job, uint32_t), hash_output(job), job->stream);
}

template <class Op, class Word>
__global__ void plain_hash_kernel(Op hash, Word *out, const Word *in, Word start, size_t count)
{
    size_t i = thread_index();
    if (i < count)
        out[i] = hash(in ? in[i] : Word(start + i));
}

int run_plain(const assay_job *job)
{
    return with_hash(job, [&](auto hash, auto *out, auto *in, auto start, size_t count) {
        return launch(plain_hash_kernel<decltype(hash), decltype(start)>,
                      thread_each(count, job->stream), hash, out, in, start, count);
    });
}

const assay_variant variants[] = {
    {.suite = "hash32", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned},
    {.suite = "hash32", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain},
    {.suite = "hash64", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned},
    {.suite = "hash64", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain},
};

} // namespace

ASSAY_MODULE(hash_cuda_module, ASSAY_NONE, ASSAY_ALL(variants));
