#include "suites/threefry/suite.h"

#include "reference/reference.h"
#include "suites/cpu.h"

static const char *plan(struct assay_job *job, size_t word_size)
{
    job->unit = word_size;
    job->items = job->size / word_size;
    assay_declare(job, THREEFRY_OUT, "out", ASSAY_OUT,
                  suite_word_type(word_size, threefry_output(job)), job->items);
    return NULL;
}

static const char *plan32(struct assay_job *job)
{
    return plan(job, 4);
}

static const char *plan64(struct assay_job *job)
{
    return plan(job, 8);
}

static void reference(const struct assay_job *job)
{
    struct reference_stream stream = {THREEFRY_POSITION(job), threefry_rounds(job)};
    void *out = job->buffer[THREEFRY_OUT].data;
    bool real = threefry_output(job) == ASSAY_REAL;
    if (suite_is_64_bit(job, THREEFRY_OUT))
        reference_threefry2x64(out, job->items, stream, real);
    else
        reference_threefry2x32(out, job->items, stream, real);
}

/* Random123's answers for a counter and key of zeros, and for the digits of pi. */
static const char *vouch32(void)
{
    uint32_t zeros[2];
    uint32_t pi[2] = {0x243f6a88, 0x85a308d3};
    reference_threefry2x32(zeros, 2, (struct reference_stream){.rounds = 20}, false);
    reference_threefry2x32_block(pi, (const uint32_t[]){0x13198a2e, 0x03707344}, 13);
    if (zeros[0] != 0x6b200159 || zeros[1] != 0x99ba4efe)
        return "the stream's first block is not Random123's";
    return pi[0] == 0xba3e4725 && pi[1] == 0xf27d669e ? NULL : "13 rounds are not Random123's";
}

static const char *vouch64(void)
{
    uint64_t zeros[2];
    uint64_t pi[2] = {0x243f6a8885a308d3, 0x13198a2e03707344};
    reference_threefry2x64(zeros, 2, (struct reference_stream){.rounds = 20}, false);
    reference_threefry2x64_block(pi, (const uint64_t[]){0xa4093822299f31d0, 0x082efa98ec4e6c89},
                                 13);
    if (zeros[0] != 0xc2b6e3a8c2c69865 || zeros[1] != 0x6f81ed42f350084d)
        return "the stream's first block is not Random123's";
    return pi[0] == 0xc3aac71561042993 && pi[1] == 0x3fe7ae8801aff316
               ? NULL
               : "13 rounds are not Random123's";
}

/* The counter reaches 2^32 at offset 2^33: the awkward offsets put that 7, 1,024 and 40,001 values
 * into the output. */
/* clang-format off */
#define PARAMS {                                                                         \
    {.name = "seed", .max = UINT64_MAX,                                                  \
     .awkward = "0x80000000,0x0123456789abcdef,0xffffffffffffffff", .help = "the key"},  \
    {.name = "subsequence", .max = UINT64_MAX,                                           \
     .awkward = "1,0xffffffff,0x100000000,0xffffffffffffffff",                           \
     .help = "the counter's high word"},                                                 \
    {.name = "offset", .max = UINT64_MAX,                                                \
     .awkward = "1,0xfffffffe,0x1fffffff9,0x1fffffc00,0x1ffff63bf,0xffffffffffffffff",   \
     .help = "values to skip"},                                                          \
    {.name = "rounds", .preset = "20", .max = ASSAY_THREEFRY_MAX_ROUNDS,                 \
     .awkward = "0,3,4,13,21,32", .help = "of the block function"},                      \
    {.name = "output", .words = SUITE_OUTPUTS, .help = "words, or reals in (0, 1]"},     \
}
/* clang-format on */

static const struct assay_suite suites[] = {
    {
        .name = "threefry2x32",
        .help = "Threefry-2x32 random numbers, in rocRAND's order",
        .params = PARAMS,
        .sweep = "output=real",
        .plan = plan32,
        .reference = reference,
        .vouch = vouch32,
    },
    {
        .name = "threefry2x64",
        .help = "Threefry-2x64 random numbers, in rocRAND's order",
        .params = PARAMS,
        .sweep = "output=real",
        .plan = plan64,
        .reference = reference,
        .vouch = vouch64,
    },
};

static int run_cpu(const struct assay_job *job)
{
    if (suite_is_64_bit(job, THREEFRY_OUT)) {
        struct assay_threefry2x64 from = threefry2x64_start(job);
        return assay_cpu_threefry2x64(THREEFRY_ARGUMENTS(job, &from), suite_cpu(job));
    }
    struct assay_threefry2x32 from = threefry2x32_start(job);
    return assay_cpu_threefry2x32(THREEFRY_ARGUMENTS(job, &from), suite_cpu(job));
}

static const struct assay_variant variants[] = {
    SUITE_CPU_VARIANTS("threefry2x32", run_cpu),
    SUITE_CPU_VARIANTS("threefry2x64", run_cpu),
};

ASSAY_MODULE(threefry_module, ASSAY_ALL(suites), ASSAY_ALL(variants));
