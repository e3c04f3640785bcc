/* Each op as the Thrust algorithm that it is named after. */
#include <thrust/fill.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/zip_function.h>

#include "kernels/transform/transform.cuh"
#include "suites/thrust.cuh"
#include "suites/transform/suite.h"

namespace
{

/* An unconditional op, with its inputs as separate arguments. */
template <assay_op Op> struct OfItems {
    uint32_t value;

    template <class... Items> __device__ uint32_t operator()(Items... items) const
    {
        const uint32_t x[] = {items...};
        return Transform<Op>{value}(0, x);
    }
};

struct OfIndex {
    __device__ uint32_t operator()(size_t i) const { return Hash<false>()(uint32_t(i)); }
};

template <uint32_t Parity> struct HasParity {
    __device__ bool operator()(uint32_t x) const { return x % 2 == Parity; }
};

template <class Policy> void call_thrust(Policy policy, const transform_call &call, size_t count)
{
    const uint32_t *a = call.in[0], *b = call.in[1], *c = call.in[2], *d = call.in[3];
    uint32_t *out = call.out;
    const OfItems<ASSAY_OP_UNARY> hash = {};
    const OfItems<ASSAY_OP_BINARY> add = {};

    switch (call.op) {
    case ASSAY_OP_UNARY:
        thrust::transform(policy, a, a + count, out, by_value(hash));
        break;
    case ASSAY_OP_FILL:
        thrust::fill(policy, out, out + count, call.value);
        break;
    case ASSAY_OP_GENERATE:
        thrust::tabulate(policy, out, out + count, OfIndex{});
        break;
    case ASSAY_OP_BINARY:
        thrust::transform(policy, a, a + count, b, out, by_value(add));
        break;
    case ASSAY_OP_IF:
        thrust::transform_if(policy, a, a + count, out, hash, HasParity<1>{});
        break;
    case ASSAY_OP_IF_NOT:
        thrust::transform_if(policy, a, a + count, out, hash, HasParity<0>{});
        break;
    case ASSAY_OP_IF_STENCIL:
        thrust::transform_if(policy, a, a + count, b, out, hash, HasParity<1>{});
        break;
    case ASSAY_OP_BINARY_IF:
        thrust::transform_if(policy, a, a + count, b, c, out, add, HasParity<1>{});
        break;
    case ASSAY_OP_FLAGS:
        thrust::transform(policy, a, a + count, out, by_value(OfItems<ASSAY_OP_FLAGS>{call.value}));
        break;
    case ASSAY_OP_NOT_EQUAL:
        thrust::transform(policy, a, a + count, b, out, by_value(OfItems<ASSAY_OP_NOT_EQUAL>{}));
        break;
    case ASSAY_OP_PAIR_LESS: {
        auto items = thrust::make_zip_iterator(thrust::make_tuple(a, b, c, d));
        thrust::transform(policy, items, items + count, out,
                          thrust::make_zip_function(by_value(OfItems<ASSAY_OP_PAIR_LESS>{})));
        break;
    }
    }
}

int run(const assay_job *job)
{
    return with_thrust(
        job, [&](auto policy) { call_thrust(policy, transform_call_of(job), job->items); });
}

const assay_variant variants[] = {
    {.suite = "transform",
     .name = "cuda-thrust",
     .where = ASSAY_CUDA,
     .role = ASSAY_PEER,
     .run = run},
};

} // namespace

ASSAY_MODULE(transform_thrust_module, ASSAY_NONE, ASSAY_ALL(variants));
