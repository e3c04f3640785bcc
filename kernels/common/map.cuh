/* The element-wise skeleton: out[i] = op(i, {in[0][i], in[1][i], ...}).
 *
 * Memory is the limit. A thread moves one 16-byte pack of each buffer and has no loop, so blocks
 * sweep memory in order. Packs start at the output's first cache line; the few items on either
 * side go to a block of their own, so that no thread waits for memory twice. */
#pragma once

#include "kernels/common/launch.cuh"

template <class T, int N> struct Inputs {
    const T *at[N ? N : 1];
};

template <bool Aligned, class T> static __device__ Pack<T> load_pack(const T *from)
{
    Pack<T> pack;
    if (Aligned)
        pack = *(const Pack<T> *)from;
    else
        for (unsigned k = 0; k < Pack<T>::count; k++)
            pack.at[k] = from[k];
    return pack;
}

template <bool Aligned, class T, int N, class Op>
__global__ void map_kernel(T *out, Inputs<T, N> in, size_t head, size_t packs, size_t count, Op op)
{
    T x[N ? N : 1] = {};
    if (thread_index() < packs) {
        size_t first = head + thread_index() * Pack<T>::count;
        Pack<T> loaded[N ? N : 1];
        Pack<T> result;
        for (int n = 0; n < N; n++)
            loaded[n] = load_pack<Aligned>(in.at[n] + first);
        for (unsigned k = 0; k < Pack<T>::count; k++) {
            for (int n = 0; n < N; n++)
                x[n] = loaded[n].at[k];
            result.at[k] = op(first + k, x);
        }
        *(Pack<T> *)(out + first) = result;
    } else if ((size_t)blockIdx.x * blockDim.x >= packs) {
        size_t i = threadIdx.x < head ? threadIdx.x : threadIdx.x + packs * Pack<T>::count;
        if (i >= count)
            return;
        for (int n = 0; n < N; n++)
            x[n] = in.at[n][i];
        out[i] = op(i, x);
    }
}

template <class T, int N, class Op>
static cudaError_t map(T *out, Inputs<T, N> in, size_t count, Op op, cudaStream_t stream)
{
    /* Two long inputs stream best in large blocks. One would leave too few loads in flight. */
    const unsigned threads = N == 2 && count * sizeof(T) >= 128 << 20 ? 1024 : 256;
    size_t head = items_before_line(out, count);
    size_t packs = (count - head) / Pack<T>::count;
    bool edges = packs * Pack<T>::count < count;
    bool aligned = true;
    for (int n = 0; n < N; n++)
        aligned &= (uintptr_t)(in.at[n] + head) % 16 == 0;
    auto kernel = aligned ? map_kernel<true, T, N, Op> : map_kernel<N == 0, T, N, Op>;
    return launch(kernel, {divide_up(packs, threads) + edges, threads, stream}, out, in, head,
                  packs, count, op);
}
