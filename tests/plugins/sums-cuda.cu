/* For the automatic tolerance: cuBLAS and CUB as they are, and cuBLAS told to cut corners. */
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include "sums.h"

namespace
{

cublasHandle_t handle;

int set_up()
{
    return handle ? 0 : cublasCreate(&handle);
}

const char *declines(const assay_job *job)
{
    return (job->arg == IN_HALF && job->type != ASSAY_F16) ||
                   (job->arg == IN_TF32 && job->type != ASSAY_F32)
               ? "it is for another type"
               : nullptr;
}

int product(const assay_job *job)
{
    const int m = assay_axis(job, "m"), n = assay_axis(job, "n"), k = assay_axis(job, "k");
    const cudaDataType type = job->type == ASSAY_F16    ? CUDA_R_16F
                              : job->type == ASSAY_BF16 ? CUDA_R_16BF
                                                        : CUDA_R_32F;
    const float floats[] = {1, 0};
    const __half halves[] = {1.f, 0.f};
    const bool in_half = job->arg == IN_HALF;
    cublasSetStream(handle, job->stream);
    const int status = cublasGemmEx(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k - (job->arg == DROPS_LAST),
        in_half ? (const void *)halves : floats, ASSAY_DATA(job, "b", void), type, n,
        ASSAY_DATA(job, "a", void), type, k, in_half ? (const void *)(halves + 1) : floats + 1,
        ASSAY_DATA(job, "c", void), type, n,
        in_half               ? CUBLAS_COMPUTE_16F
        : job->arg == IN_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                              : CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT);
    return status ? assay_fail("cuBLAS gave status %d", status) : 0;
}

const char *only_f32(const assay_job *job)
{
    return ASSAY_BUFFER(job, "x")->type == ASSAY_F32 ? nullptr : "it takes only f32";
}

cudaError_t call_cub(const assay_job *job, void *storage, size_t &size)
{
    const float *x = ASSAY_DATA(job, "x", float);
    float *y = ASSAY_DATA(job, "y", float);
    const int64_t n = assay_axis(job, "n");
    return ASSAY_BUFFER(job, "y")->rank
               ? cub::DeviceScan::InclusiveSum(storage, size, x, y, n, job->stream)
               : cub::DeviceReduce::Sum(storage, size, x, y, n, job->stream);
}

int cub_scratch(const assay_job *job, size_t *size)
{
    return call_cub(job, nullptr, *size);
}

int with_cub(const assay_job *job)
{
    size_t size = job->scratch_size;
    return call_cub(job, job->scratch, size);
}

__global__ void add_blocks(float *y, const float *x, size_t n)
{
    __shared__ cub::BlockReduce<float, 256>::TempStorage storage;
    const size_t i = (size_t)blockIdx.x * 256 + threadIdx.x;
    const float sum = cub::BlockReduce<float, 256>(storage).Sum(i < n ? x[i] : 0.f);
    if (!threadIdx.x)
        atomicAdd(y, sum);
}

int by_blocks(const assay_job *job)
{
    const size_t n = assay_axis(job, "n");
    cudaMemsetAsync(ASSAY_DATA(job, "y", float), 0, sizeof(float), job->stream);
    add_blocks<<<n / 256 + 1, 256, 0, job->stream>>>(ASSAY_DATA(job, "y", float),
                                                     ASSAY_DATA(job, "x", float), n);
    return cudaGetLastError();
}

#define PRODUCT(title, manner) \
    {.suite = "product",       \
     .name = title,            \
     .where = ASSAY_CUDA,      \
     .arg = manner,            \
     .declines = declines,     \
     .setup = set_up,          \
     .run = product}
#define SUM(of, title, ...) \
    {.suite = of, .name = title, .where = ASSAY_CUDA, .declines = only_f32, __VA_ARGS__}

const assay_suite suites[] = {SUM_SUITES("right")};
const assay_variant variants[] = {
    PRODUCT("right", RIGHTLY),
    PRODUCT("drops-last", DROPS_LAST),
    PRODUCT("in-half", IN_HALF),
    PRODUCT("in-tf32", IN_TF32),
    SUM("sum", "right", .scratch = cub_scratch, .run = with_cub),
    SUM("sum", "right-atomic", .run = by_blocks),
    SUM("scan", "right", .scratch = cub_scratch, .run = with_cub),
};

} // namespace

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
