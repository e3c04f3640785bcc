/* The transform ops as function objects on a GPU. */
#pragma once

#include "kernels/common/map.cuh"
#include "kernels/hash/hash.cuh"
#include "kernels/transform/ops.h"

template <assay_op> struct Transform;

#define TRUTH(comparison) uint32_t(comparison)
#define TRANSFORM_STRUCT(name, inputs, conditional, result)                                \
    template <> struct Transform<name> {                                                   \
        static constexpr int reads = (inputs) + (conditional);                             \
        static constexpr bool keeps = conditional;                                         \
        uint32_t value;                                                                    \
        __device__ uint32_t operator()(size_t i, [[maybe_unused]] const uint32_t *x) const \
        {                                                                                  \
            [[maybe_unused]] Hash<false> hash32;                                           \
            [[maybe_unused]] uint32_t index = (uint32_t)i;                                 \
            return result;                                                                 \
        }                                                                                  \
    };
TRANSFORM_OPS(TRANSFORM_STRUCT)

/* Returns use(function object, its inputs) for an op that is known only at run time. */
template <class Use>
static cudaError_t with_transform(assay_op op, uint32_t *out, const uint32_t *const *in,
                                  uint32_t value, Use use)
{
    auto call = [&](auto transform) {
        constexpr int reads = decltype(transform)::reads;
        Inputs<uint32_t, reads> inputs = {};
        for (int n = 0; n < reads; n++)
            inputs.at[n] = n < transform_shape_of(op).inputs ? in[n] : out;
        return use(transform, inputs);
    };
#define TRANSFORM_CASE(name, inputs, conditional, result) \
    case name:                                            \
        return call(Transform<name>{value});
    switch (op) {
        TRANSFORM_OPS(TRANSFORM_CASE)
    }
    return cudaErrorInvalidValue;
}
