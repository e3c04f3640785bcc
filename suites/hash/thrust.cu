#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include "suites/hash/suite.cuh"
#include "suites/thrust.cuh"

namespace
{

template <class Op, class Word> struct FromStart {
    Word start;
    __device__ Word operator()(size_t i) const { return Op()(Word(start + i)); }
};

int run(const assay_job *job)
{
    return with_hash(job, [&](auto hash, auto *out, auto *in, auto start, size_t count) {
        using OfIndex = FromStart<decltype(hash), decltype(start)>;
        return with_thrust(job, [&](auto policy) {
            if (in)
                thrust::transform(policy, in, in + count, out, by_value(hash));
            else
                thrust::tabulate(policy, out, out + count, OfIndex{start});
        });
    });
}

const assay_variant variants[] = {
    {.suite = "hash32", .name = "cuda-thrust", .where = ASSAY_CUDA, .role = ASSAY_PEER, .run = run},
    {.suite = "hash64", .name = "cuda-thrust", .where = ASSAY_CUDA, .role = ASSAY_PEER, .run = run},
};

} // namespace

ASSAY_MODULE(hash_thrust_module, ASSAY_NONE, ASSAY_ALL(variants));
