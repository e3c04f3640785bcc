#include "kernels/threefry/stream.cuh"
#include "suites/threefry/suite.h"

namespace
{

int run_tuned(const assay_job *job)
{
    if (suite_is_64_bit(job, THREEFRY_OUT)) {
        auto from = threefry2x64_start(job);
        return assay_cuda_threefry2x64(THREEFRY_ARGUMENTS(job, &from), job->stream);
    }
    auto from = threefry2x32_start(job);
    return assay_cuda_threefry2x32(THREEFRY_ARGUMENTS(job, &from), job->stream);
}

/* A thread a block. After an odd offset, the first block's word 0 lies before the output. */
template <class Word>
__global__ void plain_threefry_kernel(void *out, size_t count, typename Threefry<Word>::Engine at,
                                      unsigned rounds, assay_output output)
{
    const size_t first = 2 * thread_index() - at.odd;
    Word block[2];
    Threefry<Word>::discard(&at, 2 * thread_index());
    if (rounds == ASSAY_THREEFRY_ROUNDS)
        Threefry<Word>::block(&at, ASSAY_THREEFRY_ROUNDS, block);
    else
        Threefry<Word>::block(&at, rounds, block);
    for (unsigned k = 0; k < 2; k++)
        if (first + k < count)
            ((Word *)out)[first + k] =
                output == ASSAY_REAL ? Threefry<Word>::real(block[k]) : block[k];
}

template <class Word> int launch_plain(const assay_job *job, typename Threefry<Word>::Engine from)
{
    Grid grid = thread_each(divide_up(job->items + from.odd, 2), job->stream);
    return launch(plain_threefry_kernel<Word>, grid, THREEFRY_ARGUMENTS(job, from));
}

int run_plain(const assay_job *job)
{
    return suite_is_64_bit(job, THREEFRY_OUT)
               ? launch_plain<uint64_t>(job, threefry2x64_start(job))
               : launch_plain<uint32_t>(job, threefry2x32_start(job));
}

const assay_variant variants[] = {
    {.suite = "threefry2x32", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned},
    {.suite = "threefry2x32", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain},
    {.suite = "threefry2x64", .name = "cuda", .where = ASSAY_CUDA, .run = run_tuned},
    {.suite = "threefry2x64", .name = "cuda-plain", .where = ASSAY_CUDA, .run = run_plain},
};

} // namespace

ASSAY_MODULE(threefry_cuda_module, ASSAY_NONE, ASSAY_ALL(variants));
