/* Variants that are wrong only on special values, beside right ones that round badly on them. */
#include <math.h>
#include <stdlib.h>

#include "assay.h"

enum { RIGHT, NO_MAXIMUM, MAXIMUM_FROM_ZERO, LAST_OF_TIES, SHORT_COUNT, CONSTANT, NEEDS_ALIGNMENT };

#define EACH_ROW(job)                                                                        \
    for (size_t cols = assay_axis(job, "cols"), at = 0; at < assay_axis(job, "rows") * cols; \
         at += cols)

static double x_at(const struct assay_job *job, size_t i)
{
    return assay_get(ASSAY_BUFFER(job, "x"), i);
}

static void set_y(const struct assay_job *job, size_t i, double value)
{
    assay_set(ASSAY_BUFFER(job, "y"), i, value);
}

static void softmax_reference(const struct assay_job *job)
{
    EACH_ROW(job) {
        double sum = 0;
        for (size_t i = at; i < at + cols; i++)
            sum += exp(x_at(job, i));
        for (size_t i = at; i < at + cols; i++)
            set_y(job, i, exp(x_at(job, i)) / sum);
    }
}

/* In powers of two, as a GPU's is, so the exponent is rounded. */
static float rough_exp(float x, float most)
{
    return exp2f(x * 1.44269504F - most * 1.44269504F);
}

static int softmax(const struct assay_job *job)
{
    EACH_ROW(job) {
        float most = job->arg == RIGHT ? -INFINITY : 0;
        float sum = 0;
        for (size_t i = at; i < at + cols && job->arg != NO_MAXIMUM; i++)
            most = fmaxf(most, (float)x_at(job, i));
        for (size_t i = at; i < at + cols; i++)
            sum += rough_exp((float)x_at(job, i), most);
        for (size_t i = at; i < at + cols; i++)
            set_y(job, i, rough_exp((float)x_at(job, i), most) * (1 / sum));
    }
    return 0;
}

static void layernorm_reference(const struct assay_job *job)
{
    EACH_ROW(job) {
        double mean = 0;
        double variance = 0;
        for (size_t i = at; i < at + cols; i++)
            mean += x_at(job, i) / (double)cols;
        for (size_t i = at; i < at + cols; i++)
            variance += pow(x_at(job, i) - mean, 2) / (double)cols;
        for (size_t i = at; i < at + cols; i++)
            set_y(job, i, (x_at(job, i) - mean) / sqrt(variance + 1e-5));
    }
}

static int layernorm(const struct assay_job *job)
{
    EACH_ROW(job) {
        const float share = 1 / (float)cols;
        float sum = 0;
        double squares = 0;
        for (size_t i = at; i < at + cols; i++)
            sum += (float)x_at(job, i);
        for (size_t i = at; i < at + cols; i++)
            squares += powf((float)x_at(job, i) - sum * share, 2);
        for (size_t i = at; i < at + cols; i++)
            set_y(job, i, ((float)x_at(job, i) - sum * share) / sqrt(squares * share + 1e-5));
    }
    return 0;
}

static int argmax(const struct assay_job *job)
{
    const uint64_t *x = ASSAY_DATA(job, "x", uint64_t);
    size_t best = 0;
    for (size_t i = 1; i < assay_axis(job, "n"); i++)
        best = x[i] > x[best] || (job->arg == LAST_OF_TIES && x[i] == x[best]) ? i : best;
    set_y(job, 0, (double)best);
    return 0;
}

static void argmax_reference(const struct assay_job *job)
{
    argmax(job);
}

static const char *plan_longest_run(struct assay_job *job)
{
    job->items = job->size;
    job->buffer[0] = (struct assay_buffer){"x", ASSAY_IN, ASSAY_U8, .count = job->size};
    job->buffer[1] = (struct assay_buffer){"y", ASSAY_OUT, ASSAY_U32, .count = 1};
    return NULL;
}

static int longest_run(const struct assay_job *job)
{
    const uint8_t *x = ASSAY_DATA(job, "x", uint8_t);
    uint32_t longest = 0;
    for (uint32_t i = 0, run = 0; i < job->items; i++) {
        run = i && x[i] == x[i - 1] ? run + 1 : 1;
        run = job->arg == SHORT_COUNT ? (uint8_t)run : run;
        longest = run > longest ? run : longest;
    }
    if (job->arg == CONSTANT || (job->arg == NEEDS_ALIGNMENT && (uintptr_t)x % 4096 > 3000))
        longest = 77777;
    set_y(job, 0, longest);
    return 0;
}

static void longest_run_reference(const struct assay_job *job)
{
    longest_run(job);
}

/* Its input's stock is all that it can take. */
static int root(const struct assay_job *job)
{
    for (size_t i = 0; i < assay_axis(job, "n"); i++) {
        if (x_at(job, i) < 2 || x_at(job, i) > 3)
            abort();
        set_y(job, i, sqrt(x_at(job, i)));
    }
    return 0;
}

static void root_reference(const struct assay_job *job)
{
    root(job);
}

static void reciprocal_reference(const struct assay_job *job)
{
    for (size_t i = 0; i < assay_axis(job, "n"); i++)
        set_y(job, i, 1 / x_at(job, i));
}

/* One step of Newton's, which makes a NaN of an infinity. */
static int reciprocal(const struct assay_job *job)
{
    for (size_t i = 0; i < assay_axis(job, "n"); i++)
        set_y(job, i, 1 / x_at(job, i) * (2 - x_at(job, i) * (1 / x_at(job, i))));
    return 0;
}

#define ROWS "x: T[rows,cols] -> y: T[rows,cols]"
#define LONGEST_RUN .plan = plan_longest_run, .reference = longest_run_reference

static const struct assay_suite suites[] = {
    {"softmax", .reference = softmax_reference, .signature = ROWS, .types = "f32,f16,bf16"},
    {"layernorm", .reference = layernorm_reference, .signature = ROWS, .types = "f32,bf16"},
    {"argmax", .reference = argmax_reference, .signature = "x: u64[n] ~ bits -> y: u32"},
    {"root", .reference = root_reference, .signature = "x: f32[n] ~ uniform(2,3) -> y: f32[n]"},
    {"reciprocal", .reference = reciprocal_reference, .signature = "x: f32[n] -> y: f32[n]"},
    {"asks", LONGEST_RUN, .special_values = true},
    {"does-not-ask", LONGEST_RUN},
};

static const struct assay_variant variants[] = {
    {"softmax", "right", .run = softmax},
    {"softmax", "no-maximum", .run = softmax, .arg = NO_MAXIMUM},
    {"softmax", "maximum-from-zero", .run = softmax, .arg = MAXIMUM_FROM_ZERO},
    {"layernorm", "right", .run = layernorm},
    {"argmax", "right", .run = argmax},
    {"argmax", "last-of-ties", .run = argmax, .arg = LAST_OF_TIES},
    {"root", "right", .run = root},
    {"reciprocal", "right", .run = reciprocal},
    {"asks", "right", .run = longest_run},
    {"asks", "short-count", .run = longest_run, .arg = SHORT_COUNT},
    {"asks", "constant", .run = longest_run, .arg = CONSTANT},
    {"asks", "needs-alignment", .run = longest_run, .arg = NEEDS_ALIGNMENT},
    {"does-not-ask", "short-count", .run = longest_run, .arg = SHORT_COUNT},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
