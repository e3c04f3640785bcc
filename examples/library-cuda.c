/* libassay-kernels on a GPU, from plain C: makes a million random words there, counts their bytes
 * there, and holds the counts to those that the Threefry engine gives on the host.
 *
 *   cc library-cuda.c $(pkg-config --cflags --libs assay-kernels)
 */
#include <assay/kernels.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

enum { WORDS = 1000000, BINS = 256 };

static int count_on_gpu(uint64_t counts[BINS], const struct assay_threefry2x32 *from)
{
    void *words = NULL, *bins = NULL;
    int status = cudaMalloc(&words, WORDS * sizeof(uint32_t));
    if (!status)
        status = cudaMalloc(&bins, BINS * sizeof *counts);
    if (!status)
        status = assay_cuda_threefry2x32(words, WORDS, from, 20, ASSAY_BITS, NULL);
    if (!status)
        status = assay_cuda_histogram(bins, BINS, words, WORDS * sizeof(uint32_t), NULL);
    if (!status)
        status = cudaMemcpy(counts, bins, BINS * sizeof *counts, cudaMemcpyDeviceToHost);
    cudaFree(bins);
    cudaFree(words);
    return status;
}

int main(void)
{
    struct assay_threefry2x32 engine;
    assay_threefry2x32_init(&engine, 42, 0, 0);

    uint64_t counts[BINS], expected[BINS] = {0};
    int status = count_on_gpu(counts, &engine);
    if (status) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 2;
    }

    for (int i = 0; i < WORDS; i++) {
        uint32_t word = assay_threefry2x32_next(&engine);
        for (int shift = 0; shift < 32; shift += 8)
            expected[word >> shift & 0xff]++;
    }
    bool agree = memcmp(counts, expected, sizeof counts) == 0;
    puts(agree ? "the counts agree" : "the counts differ");
    return !agree;
}
