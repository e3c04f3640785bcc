/* A whole suite with a tolerance: the GPU's fast exponential against the C library's exact one.
 *
 *   nvcc -O3 -shared -Xcompiler -fPIC $(pkg-config --cflags assay) -o sigmoid.so sigmoid.cu
 *   assay run sigmoid --plugin ./sigmoid.so
 */
#include <assay.h>
#include <math.h>

enum { X, Y };

static const char *plan(assay_job *job)
{
    job->unit = sizeof(float);
    job->items = job->size / job->unit;
    assay_declare(job, X, "x", ASSAY_IN, ASSAY_F32, job->items);
    assay_declare(job, Y, "y", ASSAY_OUT, ASSAY_F32, job->items)->tolerance.relative = 4e-6;
    return NULL;
}

/* Random bytes would include NaNs and huge values. The tolerance is for x in [-8, 8). */
static void fill(const assay_job *job)
{
    for (size_t i = 0; i < job->items; i++)
        ASSAY_DATA(job, X, float)[i] = (assay_random(job->draw, 8, i) >> 40) * 0x1p-20F - 8;
}

static void reference(const assay_job *job)
{
    const float *x = ASSAY_DATA(job, X, float);
    for (size_t i = 0; i < job->items; i++)
        ASSAY_DATA(job, Y, float)[i] = (float)(1 / (1 + exp(-(double)x[i])));
}

static __global__ void sigmoid(float *y, const float *x, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = 1 / (1 + __expf(-x[i]));
}

static int run(const assay_job *job)
{
    sigmoid<<<job->items / 256 + 1, 256, 0, job->stream>>>(ASSAY_DATA(job, Y, float),
                                                           ASSAY_DATA(job, X, float), job->items);
    return cudaGetLastError();
}

static const assay_suite suites[] = {
    {.name = "sigmoid",
     .help = "1 / (1 + e^-x)",
     .plan = plan,
     .fill = fill,
     .reference = reference},
};
static const assay_variant variants[] = {
    {.suite = "sigmoid", .name = "cuda", .where = ASSAY_CUDA, .run = run},
};
ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
