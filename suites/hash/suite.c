#include "suites/hash/suite.h"

#include "reference/reference.h"
#include "suites/cpu.h"

static const char *plan(struct assay_job *job, size_t word_size)
{
    bool array = job->param[HASH_SOURCE].word == HASH_ARRAY;
    if (job->file && !array)
        return "source=counter reads no input, so it cannot take --input";
    job->unit = word_size;
    job->items = job->size / word_size;
    assay_declare(job, HASH_IN, "in", array ? ASSAY_IN : ASSAY_ABSENT,
                  suite_word_type(word_size, ASSAY_BITS), array ? job->items : 0);
    assay_declare(job, HASH_OUT, "out", ASSAY_OUT, suite_word_type(word_size, hash_output(job)),
                  job->items);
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
    bool real = hash_output(job) == ASSAY_REAL;
    if (suite_is_64_bit(job, HASH_OUT))
        reference_hash64(HASH_ARGUMENTS(job, uint64_t), real);
    else
        reference_hash32(HASH_ARGUMENTS(job, uint32_t), real);
}

static const char *vouch32(void)
{
    static const uint32_t known[] = {0xcaa3caa3, 0x12d60bf6, 0x25ac1fe5};
    uint32_t bits[3];
    float real;
    reference_hash32(bits, NULL, 0, 3, false);
    reference_hash32(&real, NULL, 76792134, 1, true);
    if (memcmp(bits, known, sizeof known) != 0)
        return "the hashes of 0, 1 and 2 are not Thrust's";
    return real == 1 ? NULL : "the real of 76792134 is not 1";
}

static const char *vouch64(void)
{
    static const uint64_t known[] = {0x77cfa1eef01bca90, 0x5bca7c69b794f8ce, 0xb795033f6f2a0674};
    uint64_t bits[3];
    double real;
    reference_hash64(bits, NULL, 0, 3, false);
    reference_hash64(&real, NULL, 1529803714003728, 1, true);
    if (memcmp(bits, known, sizeof known) != 0)
        return "the hashes of 0, 1 and 2 are not Thrust's";
    return real == 1 ? NULL : "the real of 1529803714003728 is not 1";
}

/* clang-format off */
#define PARAMS(largest, awkward_starts) {                                        \
    {.name = "source", .words = "counter,array", .with_input = "array",          \
     .help = "hash start + i, or an input array"},                               \
    {.name = "start", .max = (largest), .awkward = (awkward_starts),             \
     .help = "the first counter"},                                               \
    {.name = "output", .words = SUITE_OUTPUTS,                                   \
     .help = "the hash, or the hash as a real in [0, 1]"},                       \
}
/* clang-format on */

/* The awkward starts cross 2^31, 2^32, 2^63 and 2^64, and give a real of exactly 1. */
static const struct assay_suite suites[] = {
    {
        .name = "hash32",
        .help = "Thomas Wang's 32-bit integer hash",
        .params = PARAMS(UINT32_MAX, "0x7ffffffd,0xfffffffd,0xffffff01,76792134"),
        .sweep = "source=array output=real",
        .huge = "size=16Gi",
        .plan = plan32,
        .load = assay_load_bytes,
        .reference = reference,
        .vouch = vouch32,
        .special_values = true,
    },
    {
        .name = "hash64",
        .help = "Thomas Wang's 64-bit integer hash",
        .params =
            PARAMS(UINT64_MAX, "0xfffffffd,0x7ffffffffffffffd,0xffffffffffffff81,1529803714003728"),
        .sweep = "source=array output=real",
        .plan = plan64,
        .load = assay_load_bytes,
        .reference = reference,
        .vouch = vouch64,
        .special_values = true,
    },
};

static int run_cpu(const struct assay_job *job)
{
    if (suite_is_64_bit(job, HASH_OUT))
        return assay_cpu_hash64(HASH_ARGUMENTS(job, uint64_t), hash_output(job), suite_cpu(job));
    return assay_cpu_hash32(HASH_ARGUMENTS(job, uint32_t), hash_output(job), suite_cpu(job));
}

static const struct assay_variant variants[] = {
    SUITE_CPU_VARIANTS("hash32", run_cpu),
    SUITE_CPU_VARIANTS("hash64", run_cpu),
};

ASSAY_MODULE(hash_module, ASSAY_ALL(suites), ASSAY_ALL(variants));
