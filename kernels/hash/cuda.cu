/* The hashes are a few instructions a word, so they are the map skeleton at the limit of memory. */
#include "assay/kernels.h"
#include "kernels/common/map.cuh"
#include "kernels/hash/hash.cuh"

namespace
{

template <class T, bool Real> struct OfCounter {
    T start;
    __device__ T operator()(size_t i, const T *) const { return Hash<Real>()(T(start + i)); }
};

template <class T, bool Real> struct OfArray {
    __device__ T operator()(size_t, const T *x) const { return Hash<Real>()(x[0]); }
};

template <bool Real, class T>
cudaError_t hash(void *out, const T *in, T start, size_t count, cudaStream_t stream)
{
    if (in)
        return map((T *)out, Inputs<T, 1>{in}, count, OfArray<T, Real>{}, stream);
    return map((T *)out, Inputs<T, 0>{}, count, OfCounter<T, Real>{start}, stream);
}

} // namespace

int assay_cuda_hash32(void *out, const uint32_t *in, uint32_t start, size_t count,
                      assay_output output, cudaStream_t stream)
{
    return output == ASSAY_REAL ? hash<true>(out, in, start, count, stream)
                                : hash<false>(out, in, start, count, stream);
}

int assay_cuda_hash64(void *out, const uint64_t *in, uint64_t start, size_t count,
                      assay_output output, cudaStream_t stream)
{
    return output == ASSAY_REAL ? hash<true>(out, in, start, count, stream)
                                : hash<false>(out, in, start, count, stream);
}
