/* For the automatic tolerance: sums as right kernels round them, and as wrong ones do. */
#include "sums.h"

static float rounded(enum assay_type type, float value)
{
    return (float)assay_decode(type, assay_encode(type, value));
}

/* TF32 has f32's range and f16's digits. */
static float factor(const struct assay_job *job, double value)
{
    if (job->arg != IN_TF32)
        return (float)value;
    int exponent;
    const float fraction = frexpf((float)value, &exponent);
    return ldexpf(rounded(ASSAY_F16, fraction), exponent);
}

static float add(const struct assay_job *job, float sum, float term)
{
    return job->arg == IN_HALF ? rounded(ASSAY_F16, sum + term) : sum + term;
}

static int product(const struct assay_job *job)
{
    const struct assay_buffer *a = ASSAY_BUFFER(job, "a");
    const struct assay_buffer *b = ASSAY_BUFFER(job, "b");
    const struct assay_buffer *c = ASSAY_BUFFER(job, "c");
    const size_t n = assay_axis(job, "n");
    const size_t k = assay_axis(job, "k");
    for (size_t i = 0; i < c->count; i++) {
        float sum = 0;
        for (size_t step = 0; step < k - (job->arg == DROPS_LAST); step++)
            sum = add(job, sum,
                      factor(job, assay_get(a, i / n * k + step)) *
                          factor(job, assay_get(b, step * n + i % n)));
        assay_set(c, i, sum);
    }
    return 0;
}

/* One term after another, which is the least exact of the right ways. */
static int in_turn(const struct assay_job *job)
{
    const struct assay_buffer *x = ASSAY_BUFFER(job, "x");
    const struct assay_buffer *y = ASSAY_BUFFER(job, "y");
    float sum = 0;
    for (size_t i = 0; i < x->count; i++) {
        const float before = sum;
        sum = add(job, sum, (float)assay_get(x, i));
        assay_set(y, y->rank ? i : 0, job->arg == DROPS_LAST ? before : sum);
    }
    return 0;
}

/* As with an atomicAdd for each block: the blocks come in another order on every call. */
static int by_blocks(const struct assay_job *job)
{
    static size_t calls;
    const struct assay_buffer *x = ASSAY_BUFFER(job, "x");
    const size_t blocks = (x->count + 255) / 256;
    const size_t first = assay_random(calls++, 8, 0) % blocks;
    float total = 0;
    for (size_t b = 0; b < blocks; b++) {
        const size_t start = (first + b) % blocks * 256;
        float sum = 0;
        for (size_t i = start; i < start + 256 && i < x->count; i++)
            sum += (float)assay_get(x, i);
        total += sum;
    }
    assay_set(ASSAY_BUFFER(job, "y"), 0, total);
    return 0;
}

/* Softmax, and a row less its mean over its deviation, as `real` computes them. */
#define ROWS(name, real, exponential, root)                                                 \
    static void name(const struct assay_job *job)                                           \
    {                                                                                       \
        const struct assay_buffer *x = ASSAY_BUFFER(job, "x");                              \
        const struct assay_buffer *y = ASSAY_BUFFER(job, "y");                              \
        const size_t cols = assay_axis(job, "cols");                                        \
        const bool is_softmax = assay_value_of(job, "op").word == 0;                        \
        for (size_t row = 0; row < x->count; row += cols) {                                 \
            real sum = 0;                                                                   \
            real squares = 0;                                                               \
            real most = -INFINITY;                                                          \
            for (size_t i = row; i < row + cols; i++)                                       \
                most = (real)fmax(most, assay_get(x, i));                                   \
            for (size_t i = row; i < row + cols; i++)                                       \
                sum += is_softmax ? exponential((real)assay_get(x, i) - most)               \
                                  : (real)assay_get(x, i);                                  \
            const real mean = sum / (real)cols;                                             \
            for (size_t i = row; i < row + cols; i++)                                       \
                squares += ((real)assay_get(x, i) - mean) * ((real)assay_get(x, i) - mean); \
            const real deviation = root(squares / (real)cols + (real)1e-5);                 \
            for (size_t i = row; i < row + cols; i++)                                       \
                assay_set(y, i,                                                             \
                          is_softmax ? exponential((real)assay_get(x, i) - most) / sum      \
                                     : ((real)assay_get(x, i) - mean) / deviation);         \
        }                                                                                   \
    }
ROWS(rows_reference, double, exp, sqrt)
ROWS(rows_in_floats, float, expf, sqrtf)

static int rows(const struct assay_job *job)
{
    const struct assay_buffer *y = ASSAY_BUFFER(job, "y");
    rows_in_floats(job);
    for (size_t i = 0; job->arg == IN_HALF && i < y->count; i++)
        assay_set(y, i, rounded(ASSAY_F16, (float)assay_get(y, i)));
    return 0;
}

/* Zero, but for rounding: the cross-entropy of a single class. */
static int nothing_in(const struct assay_job *job, enum assay_type type)
{
    const struct assay_buffer *x = ASSAY_BUFFER(job, "x");
    for (size_t i = 0; i < x->count; i++) {
        const double power = assay_decode(type, assay_encode(type, exp(assay_get(x, i))));
        assay_set(ASSAY_BUFFER(job, "y"), i, log(power) - assay_get(x, i));
    }
    return 0;
}

/* A product of three matrices, of which the first two's is rounded to `type`. */
static int chain_in(const struct assay_job *job, enum assay_type type)
{
    const size_t n = assay_axis(job, "n");
    for (size_t i = 0; i < n * n; i++) {
        const double both = assay_get(&job->buffer[0], i) * assay_get(&job->buffer[1], i);
        assay_set(&job->buffer[3], i,
                  assay_decode(type, assay_encode(type, both)) * assay_get(&job->buffer[2], i));
    }
    return 0;
}

static int nothing(const struct assay_job *job)
{
    return nothing_in(job, ASSAY_F32);
}

static void nothing_reference(const struct assay_job *job)
{
    nothing_in(job, ASSAY_F64);
}

static int chain(const struct assay_job *job)
{
    return chain_in(job, ASSAY_BF16);
}

static void chain_reference(const struct assay_job *job)
{
    chain_in(job, ASSAY_F64);
}

/* An update that is lost in a bf16's tolerance, beside a larger output that is not. */
static void nudge_reference(const struct assay_job *job)
{
    for (size_t i = 0; i < assay_axis(job, "n"); i++) {
        assay_set(ASSAY_BUFFER(job, "x"), i, assay_get(ASSAY_BUFFER(job, "x"), i) + 0.001);
        assay_set(ASSAY_BUFFER(job, "y"), i, 1);
    }
}

static const struct assay_suite suites[] = {
    SUM_SUITES(NULL),
    {.name = "rows",
     .params = {{.name = "op", .words = "softmax,norm"}},
     .reference = rows_reference,
     .signature = "x: T[rows,cols] -> y: T[rows,cols]; cols <= 1e6",
     .types = "f32,bf16,f8e4m3",
     .shapes = "rows=64.cols=4096"},
    {.name = "nothing",
     .reference = nothing_reference,
     .signature = "x: f32[n] -> y: f32[n]",
     .shapes = "n=1000"},
    {.name = "chain",
     .reference = chain_reference,
     .signature = "a: bf16[n,n], b: bf16[n,n], c: bf16[n,n] -> y: f32[n,n]",
     .shapes = "n=40"},
    {.name = "nudge",
     .reference = nudge_reference,
     .signature = "x: bf16[n] -> x, y: f32[n]",
     .shapes = "n=1000"},
    {.name = "tight",
     .params = DATA,
     .fill = sum_fill,
     .reference = sum_reference,
     .signature = "x: f32[n] -> y: f32",
     .tolerance = {.relative = 2e-7}},
};

static const struct assay_variant variants[] = {
    {.suite = "product", .name = "right", .run = product},
    {.suite = "product", .name = "drops-last", .arg = DROPS_LAST, .run = product},
    {.suite = "product", .name = "in-half", .arg = IN_HALF, .run = product},
    {.suite = "product", .name = "in-tf32", .arg = IN_TF32, .run = product},
    {.suite = "sum", .name = "right", .run = in_turn},
    {.suite = "sum", .name = "right-atomic", .run = by_blocks},
    {.suite = "sum", .name = "in-half", .arg = IN_HALF, .run = in_turn},
    {.suite = "scan", .name = "right", .run = in_turn},
    {.suite = "scan", .name = "drops-last", .arg = DROPS_LAST, .run = in_turn},
    {.suite = "nothing", .name = "in-f32", .run = nothing},
    {.suite = "chain", .name = "in-bf16", .run = chain},
    {.suite = "rows", .name = "right", .run = rows},
    {.suite = "rows", .name = "in-half", .arg = IN_HALF, .run = rows},
    {.suite = "tight", .name = "atomic", .run = by_blocks},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
