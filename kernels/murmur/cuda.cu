/* A hash is a serial chain, so a lane takes a key; but lanes that read their own keys from global
 * memory waste most of each access. So a warp takes a tile of consecutive keys, copies their bytes
 * to shared memory, and hashes them from there. Many warps at different stages keep memory busy.
 * This file chooses the kernel. */
#include "kernels/murmur/long.cuh"
#include "kernels/murmur/whole.cuh"

namespace
{

template <class Hasher> using Kernel = void (*)(Hasher, assay_keys, Tiling);

template <class Hasher, class Offset> Kernel<Hasher> choose_ragged(bool conflicts, double mean)
{
    if (mean < 192)
        return conflicts ? ragged_kernel<WordReader<true>, Offset, Pace::ONES, Hasher>
                         : ragged_kernel<WordReader<false>, Offset, Pace::ONES, Hasher>;
    return conflicts ? ragged_kernel<WordReader<true>, Offset, Pace::FOURS, Hasher>
                     : ragged_kernel<WordReader<false>, Offset, Pace::FOURS, Hasher>;
}

template <class Hasher, class Reader> Kernel<Hasher> choose_sliced(const Tiling &tiling)
{
    return tiling.slice == LONG_SLICE ? sliced_kernel<Reader, LONG_SLICE, Hasher>
                                      : sliced_kernel<Reader, SHORT_SLICE, Hasher>;
}

template <class Hasher>
Kernel<Hasher> choose_kernel(Method method, const Tiling &tiling, const assay_keys &keys,
                             double mean)
{
    using Words = WordReader<false>;
    using Swizzled = WordReader<true>;
    const bool fixed = murmur_is_fixed(&keys);
    const bool in_packs = fixed && (keys.width | (uintptr_t)keys.bytes) % 16 == 0;
    /* Lengths that are all multiples of 32 have such a sum; others rarely do. */
    const bool conflicts = mean >= 24 && (fixed ? keys.width : keys.size) % 32 == 0;

    if (method == Method::SINGLE)
        return single_kernel<Hasher>;
    if (method == Method::SLICED)
        return in_packs ? choose_sliced<Hasher, PackReader<false>>(tiling)
                        : choose_sliced<Hasher, Words>(tiling);
    if (keys.offsets32)
        return choose_ragged<Hasher, uint32_t>(conflicts, mean);
    if (keys.offsets64)
        return choose_ragged<Hasher, uint64_t>(conflicts, mean);
    if (keys.width < 16) {
        const Kernel<Hasher> by_words[] = {fixed_kernel<Words, 0, 3>, fixed_kernel<Words, 4, 3>,
                                           fixed_kernel<Words, 8, 3>, fixed_kernel<Words, 12, 3>};
        return by_words[keys.width / 4];
    }
    if (in_packs)
        return fixed_kernel<PackReader<true>, 0, ~15U>;
    if (conflicts)
        return fixed_kernel<Swizzled, 0, ~15U>;
    return keys.width % 16 ? fixed_kernel<Words, 0, ~0U, Hasher>
                           : fixed_kernel<Words, 0, ~15U, Hasher>;
}

template <class Hasher> cudaError_t murmur(Hasher hash, const assay_keys &keys, cudaStream_t stream)
{
    /* Tiles are counted in 32 bits. The hashes alone of that many keys are 256 GiB. */
    if (!murmur_is_valid(&keys) || keys.count / WARP >= INT32_MAX)
        return cudaErrorInvalidValue;
    if (!keys.count)
        return cudaSuccess;
    double mean = murmur_is_fixed(&keys) ? keys.width : (double)keys.size / keys.count;

    int multiprocessors;
    if (cudaError_t status = device_attribute(&multiprocessors, cudaDevAttrMultiProcessorCount))
        return status;
    const Method method = choose_method(keys.count, mean, multiprocessors);
    const unsigned place = (uintptr_t)hash.out % CACHE_LINE / sizeof(typename Hasher::State);
    const Tiling tiling = choose_tiling(method, keys, mean, place, multiprocessors);
    const Grid grid = {tiling.scouts + tiling.last / tiling.warps + 1, tiling.warps * WARP, stream,
                       tiling.warps * tiling.shared};
    return launch(choose_kernel<Hasher>(method, tiling, keys, mean), grid, hash, keys, tiling);
}

} // namespace

int assay_cuda_murmur32(uint32_t *out, const assay_keys *keys, uint32_t seed, cudaStream_t stream)
{
    return murmur(Murmur32{out, seed}, *keys, stream);
}

int assay_cuda_murmur128(uint64_t *out, const assay_keys *keys, uint32_t seed, cudaStream_t stream)
{
    return (uintptr_t)out % 16 ? murmur(Murmur128<true>{out, seed}, *keys, stream)
                               : murmur(Murmur128<false>{out, seed}, *keys, stream);
}
