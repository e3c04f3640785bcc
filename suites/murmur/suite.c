#include "suites/murmur/suite.h"

#include "reference/reference.h"
#include "suites/cpu.h"
#include "suites/murmur/keys.h"

static const char *fit(const struct assay_job *job, struct column *column)
{
    const struct assay_value *len = &job->param[MURMUR_LEN];
    if (len->word == MURMUR_LINES)
        return job->file ? lines_fit(job, column) : "len=lines needs --input";
    if (len->word == ASSAY_NUMBER) {
        if (!len->lo)
            return "a fixed len is at least 1; a range such as 0-8 has empty keys";
        if (job->file && job->file_size % len->lo)
            return "the file's length is not whole records of len bytes";
        *column = (struct column){job->size / len->lo, job->size - job->size % len->lo};
        return NULL;
    }
    if (job->file)
        return "with --input, len is lines or the fixed length of a record";
    if (len->word == ASSAY_RANGE && !len->hi)
        return "len=0-0 has only empty keys, so it cannot fill a size";
    *column = keys_fit(job);
    return NULL;
}

static const char *plan(struct assay_job *job, enum assay_type type, unsigned words_a_hash)
{
    struct column column;
    const char *refusal = fit(job, &column);
    if (refusal)
        return refusal;
    if (job->whole_file)
        job->size = column.bytes;
    job->items = column.count;

    bool fixed = job->param[MURMUR_LEN].word == ASSAY_NUMBER;
    bool wide = job->param[MURMUR_OFFSET_WIDTH].word == MURMUR_WIDE || column.bytes > 1U << 31;
    assay_declare(job, MURMUR_KEYS, "keys", ASSAY_IN, ASSAY_U8, column.bytes);
    assay_declare(job, MURMUR_OFFSETS, "offsets", fixed ? ASSAY_ABSENT : ASSAY_IN,
                  wide ? ASSAY_U64 : ASSAY_U32, fixed ? 0 : column.count + 1);
    assay_declare(job, MURMUR_HASHES, "hashes", ASSAY_OUT, type, column.count * words_a_hash)
        ->per_item = words_a_hash;
    return NULL;
}

static const char *plan32(struct assay_job *job)
{
    return plan(job, ASSAY_U32, 1);
}

static const char *plan128(struct assay_job *job)
{
    return plan(job, ASSAY_U64, 2);
}

static void fill(const struct assay_job *job)
{
    if (job->param[MURMUR_LEN].word == MURMUR_LINES)
        lines_write(job, false);
    else if (job->param[MURMUR_LEN].word != ASSAY_NUMBER)
        keys_write_offsets(job);
}

static void load(const struct assay_job *job)
{
    if (job->param[MURMUR_LEN].word == MURMUR_LINES)
        lines_write(job, true);
    else
        assay_load_bytes(job);
}

/* Where key i ends. The kernels have their own, so that a fault in it cannot hide. */
static inline size_t key_end(const struct assay_keys *keys, size_t i)
{
    if (keys->offsets32)
        return keys->offsets32[i + 1];
    return keys->offsets64 ? keys->offsets64[i + 1] : (i + 1) * keys->width;
}

static void reference32(const struct assay_job *job)
{
    const struct assay_keys keys = murmur_keys(job);
    const uint32_t seed = murmur_seed(job);
    uint32_t *hashes = ASSAY_DATA(job, MURMUR_HASHES, uint32_t);
    for (size_t i = 0, start = 0; i < keys.count; i++) {
        size_t end = key_end(&keys, i);
        hashes[i] = reference_murmur32(keys.bytes + start, end - start, seed);
        start = end;
    }
}

static void reference128(const struct assay_job *job)
{
    const struct assay_keys keys = murmur_keys(job);
    const uint32_t seed = murmur_seed(job);
    uint64_t *hashes = ASSAY_DATA(job, MURMUR_HASHES, uint64_t);
    for (size_t i = 0, start = 0; i < keys.count; i++) {
        size_t end = key_end(&keys, i);
        reference_murmur128(keys.bytes + start, end - start, seed, hashes + 2 * i);
        start = end;
    }
}

uint32_t murmur_verification(bool of_128)
{
    uint8_t key[256];
    uint32_t hashes32[256];
    uint64_t hashes128[256][2];
    uint64_t last[2];
    for (unsigned i = 0; i < 256; i++) {
        key[i] = (uint8_t)i;
        hashes32[i] = reference_murmur32(key, i, 256 - i);
        reference_murmur128(key, i, 256 - i, hashes128[i]);
    }
    if (!of_128)
        return reference_murmur32((const uint8_t *)hashes32, sizeof hashes32, 0);
    reference_murmur128((const uint8_t *)hashes128, sizeof hashes128, 0, last);
    return (uint32_t)last[0];
}

static const char *vouch32(void)
{
    return murmur_verification(false) == 0xb0f57ee3 ? NULL : "SMHasher's verification fails";
}

static const char *vouch128(void)
{
    return murmur_verification(true) == 0x6384ba69 ? NULL : "SMHasher's verification fails";
}

/* The awkward lengths end in each kind of tail, and lie on each side of the kernels' choices: under
 * a block, whole blocks, and too long for a tile, for shared memory or for 16 bits. */
/* clang-format off */
#define SUITE(bits, function) {                                                              \
    .name = "murmur" #bits,                                                                  \
    .help = function " of each key in a column",                                             \
    .params = {                                                                              \
        {.name = "len", .preset = "16", .words = "skewed,lines",                             \
         .max = UINT64_C(1) << 47, .ranges = true, .with_input = "lines",                    \
         .awkward = "1,3,4,6,8,11,13,25,31,48,256,4099,8209,47111,65541,"                    \
                    "0-3,0-40,7-7,32-32,8-128,64-512,0-16000,0-140000",                      \
         .help = "bytes a key: fixed, or a range with offsets"},                             \
        {.name = "seed", .max = UINT32_MAX, .awkward = "1,0x80000000,0xffffffff",            \
         .help = "the hash's initial state"},                                                \
        {.name = "offsets", .words = "auto,wide",                                            \
         .help = "32-bit until the keys pass 2 GiB, or always 64-bit"},                      \
    },                                                                                       \
    .sweep = "len=4 len=64 len=256 len=1-32 len=8-128 len=64-512 len=skewed",                \
    .huge = "size=2049Mi.len=8-128 size=4100Mi.len=64-512 size=4100Mi.len=4099",             \
    .plan = plan##bits,                                                                      \
    .fill = fill,                                                                            \
    .load = load,                                                                            \
    .reference = reference##bits,                                                            \
    .vouch = vouch##bits,                                                                    \
    .special_values = true,                                                                  \
}
/* clang-format on */

static const struct assay_suite suites[] = {SUITE(32, "MurmurHash3_x86_32"),
                                            SUITE(128, "MurmurHash3_x64_128")};

static int run_cpu(const struct assay_job *job)
{
    const struct assay_keys keys = murmur_keys(job);
    void *hashes = job->buffer[MURMUR_HASHES].data;
    if (suite_is_64_bit(job, MURMUR_HASHES))
        return assay_cpu_murmur128(hashes, &keys, murmur_seed(job), suite_cpu(job));
    return assay_cpu_murmur32(hashes, &keys, murmur_seed(job), suite_cpu(job));
}

static const struct assay_variant variants[] = {
    SUITE_CPU_VARIANTS("murmur32", run_cpu),
    SUITE_CPU_VARIANTS("murmur128", run_cpu),
};

ASSAY_MODULE(murmur_module, ASSAY_ALL(suites), ASSAY_ALL(variants));
