/* Suites that add up floats, with no tolerance of their own, for the CPU and the GPU alike. */
#ifndef TESTS_SUMS_H
#define TESTS_SUMS_H

#include <math.h>

#include "assay.h"

/* How a variant multiplies and adds. */
enum manner { RIGHTLY, DROPS_LAST, IN_HALF, IN_TF32 };

static void product_reference(const struct assay_job *job)
{
    const struct assay_buffer *a = ASSAY_BUFFER(job, "a");
    const struct assay_buffer *b = ASSAY_BUFFER(job, "b");
    const struct assay_buffer *c = ASSAY_BUFFER(job, "c");
    const size_t n = assay_axis(job, "n");
    const size_t k = assay_axis(job, "k");
    for (size_t i = 0; i < c->count; i++) {
        double sum = 0;
        for (size_t step = 0; step < k; step++)
            sum += assay_get(a, i / n * k + step) * assay_get(b, step * n + i % n);
        assay_set(c, i, sum);
    }
}

/* With `cancels`, the second half of the input undoes the first, but for one small element. */
static void sum_fill(const struct assay_job *job)
{
    const struct assay_buffer *x = ASSAY_BUFFER(job, "x");
    const int data = assay_value_of(job, "data").word;
    for (size_t i = 0; data == 1 && i < x->count; i++)
        assay_set(x, i, fabs(assay_get(x, i)));
    for (size_t i = 0; data == 2 && i < x->count / 2; i++)
        assay_set(x, x->count - 1 - i, -assay_get(x, i));
    if (data == 2)
        assay_set(x, x->count / 2, x->count % 2 ? 1e-7 : assay_get(x, x->count / 2) + 1e-6);
}

/* Of the sum, and of each sum so far where there is room for them. */
static void sum_reference(const struct assay_job *job)
{
    const struct assay_buffer *x = ASSAY_BUFFER(job, "x");
    const struct assay_buffer *y = ASSAY_BUFFER(job, "y");
    double sum = 0;
    for (size_t i = 0; i < x->count; i++) {
        sum += assay_get(x, i);
        if (y->rank || i + 1 == x->count)
            assay_set(y, y->rank ? i : 0, sum);
    }
}

/* clang-format off */
#define DATA {{.name = "data", .words = "normal,positive,cancels"}}
#define SUM_SUITES(quick)                                                                          \
    {.name = "product", .reference = product_reference,                                            \
     .signature = "a: T[m,k], b: T[k,n] -> c: T[m,n]", .types = "f32,f16,bf16",                    \
     .shapes = "m=64.n=64.k=4096", .flops = "2*m*n*k", .stand_in = (quick)},                       \
    {.name = "sum", .params = DATA, .fill = sum_fill, .reference = sum_reference,                  \
     .signature = "x: T[n] -> y: f32", .types = "f32,f16", .shapes = "n=1Mi"},                     \
    {.name = "scan", .params = DATA, .fill = sum_fill, .reference = sum_reference,                 \
     .signature = "x: f32[n] -> y: f32[n]", .shapes = "n=1Mi"}
/* clang-format on */

#endif
