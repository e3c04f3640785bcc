#include "suites/histogram/suite.h"

#include "reference/reference.h"
#include "suites/cpu.h"
#include "suites/histogram/data.h"

#define EACH_BYTE(byte) ((byte) * UINT64_C(0x0101010101010101))

static const char *plan(struct assay_job *job, unsigned bins)
{
    job->items = job->size;
    assay_declare(job, HISTOGRAM_BYTES, "bytes", ASSAY_IN, ASSAY_U8, job->size);
    assay_declare(job, HISTOGRAM_COUNTS, "counts", ASSAY_OUT, ASSAY_U64, bins);
    return histogram_data_refusal(job);
}

static const char *plan64(struct assay_job *job)
{
    return plan(job, 64);
}

static const char *plan256(struct assay_job *job)
{
    return plan(job, 256);
}

/* Each byte b becomes 32 + b * 95 / 256. */
static inline uint64_t printable(uint64_t bytes)
{
    const uint64_t even = 0x00ff00ff00ff00ff;
    return ((bytes & even) * 95 >> 8 & even) + ((bytes >> 8 & even) * 95 & ~even) + EACH_BYTE(32);
}

/* Reshapes up to eight uniform bytes, which are word i of the input. */
static inline void reshape(uint8_t *bytes, size_t size, enum histogram_data data, uint64_t draw,
                           size_t i)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    if (data == CONSTANT)
        word = EACH_BYTE(assay_random(draw, HISTOGRAM_BYTES, 0) & 0xff);
    else if (data == SKEWED)
        word = histogram_skew(word, draw, i);
    else if (data == TEXT)
        word = printable(word);
    else
        word &= EACH_BYTE(0xe0);
    memcpy(bytes, &word, size);
}

static void fill(const struct assay_job *job)
{
    const enum histogram_data data = (enum histogram_data)job->param[HISTOGRAM_DATA].word;
    const uint64_t draw = job->draw;
    const size_t words = job->size / 8;
    uint8_t *bytes = ASSAY_DATA(job, HISTOGRAM_BYTES, uint8_t);
    if (data == UNIFORM)
        return;
    SUITE_PARALLEL_FOR(job->size)
    for (size_t i = 0; i < words; i++)
        reshape(bytes + 8 * i, 8, data, draw, i);
    reshape(bytes + 8 * words, job->size % 8, data, draw, words);
}

static void reference(const struct assay_job *job)
{
    reference_histogram(HISTOGRAM_ARGUMENTS(job));
}

static const char *vouch(void)
{
    static const uint8_t bytes[] = {0, 3, 4, 0x80, 0x80, 0xfc, 0xff};
    static const uint64_t known64[64] = {[0] = 2, [1] = 1, [32] = 2, [63] = 2};
    static const uint64_t known256[256] = {[0] = 1,    [3] = 1,    [4] = 1,
                                           [0x80] = 2, [0xfc] = 1, [0xff] = 1};
    uint64_t counts[256];
    reference_histogram(counts, 256, bytes, sizeof bytes);
    if (memcmp(counts, known256, sizeof known256) != 0)
        return "seven known bytes are miscounted in 256 bins";
    reference_histogram(counts, 64, bytes, sizeof bytes);
    if (memcmp(counts, known64, sizeof known64) != 0)
        return "seven known bytes are miscounted in 64 bins";
    return NULL;
}

/* clang-format off */
#define SUITE(bins, bin_of_byte) {                                                  \
    .name = "histogram" #bins,                                                      \
    .help = "64-bit counts of " bin_of_byte " in " #bins " bins",                   \
    .params = {{.name = "data", .words = BYTE_DATA_WORDS,                           \
                .help = "how the bytes are spread"}},                               \
    .sweep = "data=constant data=skewed data=text data=stride",                     \
    .huge = "size=4100Mi.data=constant",                                            \
    .plan = plan##bins,                                                             \
    .fill = fill,                                                                   \
    .load = assay_load_bytes,                                                       \
    .reference = reference,                                                         \
    .vouch = vouch,                                                                 \
    .special_values = true,                                                         \
}
/* clang-format on */

static const struct assay_suite suites[] = {SUITE(64, "byte >> 2"), SUITE(256, "bytes")};

static int run_cpu(const struct assay_job *job)
{
    return assay_cpu_histogram(HISTOGRAM_ARGUMENTS(job), suite_cpu(job));
}

static const struct assay_variant variants[] = {
    SUITE_CPU_VARIANTS("histogram64", run_cpu),
    SUITE_CPU_VARIANTS("histogram256", run_cpu),
};

ASSAY_MODULE(histogram_module, ASSAY_ALL(suites), ASSAY_ALL(variants));
