/* Wide histograms on the CPU. The reference and each instruction set are held to counts that are
 * known without either, and generated inputs to the shapes that their names promise. */
#include <errno.h>
#include <float.h>
#include <math.h>

#include "tests/tap.h"
#include "tests/workload.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static uint64_t expected[ASSAY_MAX_BINS], counts[ASSAY_MAX_BINS];

/* Whether the reference, and each instruction set that runs here, give the expected counts. */
static bool all_count_as_expected(enum assay_type type, struct assay_bins bins, void *samples,
                                  size_t count)
{
    const struct assay_suite *suite = suite_named("histogram");
    const size_t size = bins.count * sizeof *counts;
    struct assay_job job = wide_job(type, UNIFORM, bins, count * assay_type_size(type));
    if (suite->plan(&job))
        return false;
    job.buffer[HISTOGRAM_SAMPLES].data = samples;
    job.buffer[HISTOGRAM_COUNTS].data = memset(counts, 0xff, size);
    suite->reference(&job);
    bool right = memcmp(counts, expected, size) == 0;
    for (enum assay_isa isa = ASSAY_ISA_BASE; isa <= ASSAY_ISA_AVX512; isa++) {
        memset(counts, 0xff, size);
        const int status = assay_cpu_wide_histogram(counts, bins, type, samples, count,
                                                    (struct assay_cpu){isa, 1});
        right &= status == ENOTSUP || (!status && memcmp(counts, expected, size) == 0);
    }
    if (!right)
        printf("# wrong in %u bins from %.10g to %.10g\n", bins.count, bins.lower, bins.upper);
    return right;
}

/* The samples are the first and last integer of each bin, and those just outside the range. Bin b
 * starts at the first integer that is not below lower + b * width / bins. */
static bool integer_edges_hold(enum assay_type type, unsigned bins, uint64_t lower, uint64_t width)
{
    static uint32_t words[2 * ASSAY_MAX_BINS + 2];
    const struct assay_buffer samples = {.type = type, .data = words};
    const uint64_t values = UINT64_C(1) << 8 * assay_type_size(type);
    size_t count = 0;
    for (unsigned bin = 0; bin < bins; bin++) {
        const uint64_t start = lower + (bin * width + bins - 1) / bins;
        const uint64_t end = lower + ((bin + 1) * width + bins - 1) / bins;
        expected[bin] = start < end ? 2 : 0;
        if (start < end) {
            assay_set(&samples, count++, start);
            assay_set(&samples, count++, end - 1);
        }
    }
    if (lower > 0)
        assay_set(&samples, count++, lower - 1);
    if (lower + width < values)
        assay_set(&samples, count++, lower + width);
    return all_count_as_expected(type, (struct assay_bins){bins, lower, lower + width}, words,
                                 count);
}

static void test_integer_edges(enum assay_type type)
{
    static const unsigned bin_counts[] = {1, 2, 3, 1000, 1024, 4096, 65521, 65535, 65536};
    const unsigned bits = 8 * assay_type_size(type);
    const uint64_t values = UINT64_C(1) << bits;
    const uint64_t widths[] = {1, 2, 1000, 65521, values / 2 + 1, values - 5, values - 1, values};
    bool right = true;
    for (size_t b = 0; b < COUNT(bin_counts); b++) {
        for (size_t w = 0; w < COUNT(widths); w++) {
            right &= integer_edges_hold(type, bin_counts[b], 0, widths[w]);
            right &= integer_edges_hold(type, bin_counts[b], values - widths[w], widths[w]);
        }
    }
    for (uint64_t i = 0; i < 300; i++) {
        const unsigned bins = 1 + assay_random(i, 0, 0) % (ASSAY_MAX_BINS >> i % 7);
        const uint64_t width = 1 + assay_random(i, 0, 1) % (values >> i % 3 * (bits / 4));
        right &=
            integer_edges_hold(type, bins, assay_random(i, 0, 2) % (values - width + 1), width);
    }
    tap_ok(right, "%s: both sides of every edge, in many ranges", assay_format_of(type).name);
}

enum { UNCOUNTED = -1 };

static const struct {
    const char *label;
    struct assay_bins bins;
    float sample;
    int bin;
} known_floats[] = {
    {"the lower bound", {10, -2.5, 7.5}, -2.5F, 0},
    {"just under the lower bound", {10, -2.5, 7.5}, -0x1.400002p1F, UNCOUNTED},
    {"the upper bound", {10, -2.5, 7.5}, 7.5F, UNCOUNTED},
    {"an inner edge", {1024, 0, 1}, 0.5F, 512},
    {"just under an inner edge", {1024, 0, 1}, 0x1.fffffep-2F, 511},
    {"a difference that rounds up to an edge", {4, -1, 1}, -0x1p-30F, 2},
    {"a product that rounds up to an edge", {10, 0, 1}, 0x1.666666p-1F, 7},
    {"a sample that rounds past the last bin", {4, -1, 1}, 0x1.fffffep-1F, 3},
    {"a bound that rounds down to the sample", {4, 0.7, 1}, 0.7F, 0},
    {"-0 at a lower bound of 0", {4, 0, 1}, -0.0F, 0},
    {"-0 at an upper bound of 0", {4, -1, 0}, -0.0F, UNCOUNTED},
    {"a subnormal under 0", {4, 0, 1}, -0x1p-149F, UNCOUNTED},
    {"a subnormal range", {2, 0, 0x1p-126}, 0x1p-127F, 1},
    {"the widest range", {1, 0, FLT_MAX}, 0x1.fffffcp127F, 0},
    {"infinity", {4, 0, FLT_MAX}, INFINITY, UNCOUNTED},
    {"minus infinity", {4, -FLT_MAX, 0}, -INFINITY, UNCOUNTED},
    {"a NaN", {4, -1, 1}, NAN, UNCOUNTED},
    {"a negative NaN", {4, -1, 1}, -NAN, UNCOUNTED},
};

/* Each sample is counted alone, and then often enough for the kernels to use tables. */
static void test_known_floats(void)
{
    static const size_t repeats[] = {1, 20001};
    static float samples[20001];
    for (size_t n = 0; n < COUNT(known_floats); n++) {
        bool right = true;
        for (size_t i = 0; i < COUNT(samples); i++)
            samples[i] = known_floats[n].sample;
        for (size_t r = 0; r < COUNT(repeats); r++) {
            memset(expected, 0, sizeof expected);
            if (known_floats[n].bin != UNCOUNTED)
                expected[known_floats[n].bin] = repeats[r];
            right &= all_count_as_expected(ASSAY_F32, known_floats[n].bins, samples, repeats[r]);
        }
        tap_ok(right, "f32: %s", known_floats[n].label);
    }
}

/* The kernels count a batch of equal samples at once. Here most batches are equal but for one. */
static void test_broken_runs(void)
{
    static uint16_t samples[257 * 300];
    for (size_t i = 0; i < COUNT(samples); i += 257)
        samples[i] = 5;
    memset(expected, 0, sizeof expected);
    expected[0] = 256 * 300;
    expected[5] = 300;
    tap_ok(all_count_as_expected(ASSAY_U16, (struct assay_bins){8192, 0, 8192}, samples,
                                 COUNT(samples)),
           "runs that one sample breaks");
}

static void test_refusals(void)
{
    static const struct {
        enum assay_type type;
        struct assay_bins bins;
        const char *saying;
    } refused[] = {
        {ASSAY_U16, {0, 0, 256}, "from 1 to 65536"},
        {ASSAY_F32, {65537, 0, 1}, "from 1 to 65536"},
        {ASSAY_U32, {4, 5, 5}, "less than upper"},
        {ASSAY_F32, {4, 1, -1}, "less than upper"},
        {ASSAY_F32, {4, NAN, 1}, "less than upper"},
        {ASSAY_U16, {4, -1, 5}, "negative"},
        {ASSAY_U16, {4, 0, 65537}, "at most 65536"},
        {ASSAY_U32, {4, 0, 0x1p32 + 1}, "at most 4294967296"},
        {ASSAY_U32, {4, 0.5, 9}, "whole numbers"},
        {ASSAY_U16, {4, 0, 9.5}, "whole numbers"},
        {ASSAY_F32, {4, 0, 1e39}, "finite"},
        {ASSAY_F32, {4, -INFINITY, 0}, "finite"},
        {ASSAY_F32, {4, -FLT_MAX, FLT_MAX}, "too large"},
        {ASSAY_F32, {4, 1, 1 + 1e-9}, "too close"},
        {ASSAY_F32, {4, 0, 0x1p-126}, "too close"},
    };
    for (size_t n = 0; n < COUNT(refused); n++) {
        struct assay_job job = wide_job(refused[n].type, UNIFORM, refused[n].bins, 0);
        const char *refusal = suite_named("histogram")->plan(&job);
        counts[0] = 7;
        const int status = assay_cpu_wide_histogram(counts, refused[n].bins, refused[n].type, NULL,
                                                    0, (struct assay_cpu){});
        tap_ok(refusal && strstr(refusal, refused[n].saying) && status == EINVAL && counts[0] == 7,
               "%u bins of %s from %g to %g are refused: %s", refused[n].bins.count,
               assay_format_of(refused[n].type).name, refused[n].bins.lower, refused[n].bins.upper,
               refused[n].saying);
    }
}

/* Whether the quarters of the range get these shares of a generated input, to within 0.01. */
static bool has_shares(enum assay_type type, enum histogram_data data, const double shares[4])
{
    const struct assay_suite *suite = suite_named("histogram");
    const struct assay_bins bins = {4, type == ASSAY_F32 ? -0.75 : 1000, 41000};
    struct assay_job job = wide_job(type, data, bins, 200004);
    bool right = !workload_make(suite, &job);
    if (right)
        suite->reference(&job);
    for (size_t bin = 0; right && bin < bins.count; bin++)
        right =
            fabs(assay_get(&job.buffer[HISTOGRAM_COUNTS], bin) / job.items - shares[bin]) < 0.01;
    workload_free(&job);
    return right;
}

static void test_shapes(void)
{
    static const struct {
        const char *name;
        enum histogram_data data;
        double shares[4];
    } shapes[] = {
        {"uniform", UNIFORM, {0.25, 0.25, 0.25, 0.25}},
        {"skewed", SKEWED, {49 / 64.0, 7 / 64.0, 7 / 64.0, 1 / 64.0}},
        {"text", TEXT, {32 / 95.0, 63 / 95.0, 0, 0}},
        {"bell", BELL, {1 / 24.0, 11 / 24.0, 11 / 24.0, 1 / 24.0}},
    };
    for (size_t n = 0; n < COUNT(shapes); n++)
        tap_ok(has_shares(ASSAY_U16, shapes[n].data, shapes[n].shares) &&
                   has_shares(ASSAY_U32, shapes[n].data, shapes[n].shares) &&
                   has_shares(ASSAY_F32, shapes[n].data, shapes[n].shares),
               "data=%s has its shape in each type", shapes[n].name);
}

/* Whether data=edges holds each of these values, bit for bit, in three bins from 10 to 40. */
static bool edges_hold(enum assay_type type, const double *values, size_t count)
{
    struct assay_job job = wide_job(type, EDGES, (struct assay_bins){3, 10, 40}, 8000);
    bool found = !workload_make(suite_named("histogram"), &job);
    const size_t size = assay_type_size(type);
    const char *samples = job.buffer[HISTOGRAM_SAMPLES].data;
    for (size_t n = 0; found && n < count; n++) {
        found = false;
        for (size_t i = 0; i < job.items; i++)
            found |= assay_load_bits(samples + i * size, size) == assay_encode(type, values[n]);
    }
    workload_free(&job);
    return found;
}

static void test_edges_data(void)
{
    static const double integers[] = {0, 9, 10, 19, 20, 29, 30, 39, 40, UINT32_MAX};
    static const double floats[] = {10 - 0x1p-20, 10,   20 - 0x1p-19, 20,       40 - 0x1p-18,
                                    40,           -0.0, 0x1p-149,     INFINITY, NAN};
    tap_ok(edges_hold(ASSAY_U16, ASSAY_ALL(integers)) &&
               edges_hold(ASSAY_U32, ASSAY_ALL(integers)) &&
               edges_hold(ASSAY_F32, ASSAY_ALL(floats)),
           "data=edges has both sides of the edges, and each type's extremes");
}

int main(void)
{
    test_integer_edges(ASSAY_U16);
    test_integer_edges(ASSAY_U32);
    test_known_floats();
    test_broken_runs();
    test_refusals();
    test_shapes();
    test_edges_data();
    return tap_done();
}
