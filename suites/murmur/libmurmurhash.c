#include <limits.h>
#include <murmurhash.h>

#include "kernels/murmur/rounds.h"
#include "suites/murmur/suite.h"

static const char *declines(const struct assay_job *job)
{
    const struct assay_value *len = &job->param[MURMUR_LEN];
    bool long_keys = len->word == MURMUR_LINES ? job->file_size > INT_MAX : len->hi > INT_MAX;
    if (long_keys && job->buffer[MURMUR_KEYS].count > INT_MAX)
        return "a key may reach 2 GiB, which libmurmurhash cannot take";
    return NULL;
}

static int run(const struct assay_job *job)
{
    const struct assay_keys keys = murmur_keys(job);
    const uint32_t seed = murmur_seed(job);
    const bool is_128 = suite_is_64_bit(job, MURMUR_HASHES);
    void *hashes = job->buffer[MURMUR_HASHES].data;
    for (size_t i = 0, start = 0; i < keys.count; i++) {
        unsigned length = (unsigned)(murmur_offset(&keys, i + 1) - start);
        if (is_128)
            lmmh_x64_128(keys.bytes + start, length, seed, (uint64_t *)hashes + 2 * i);
        else
            lmmh_x86_32(keys.bytes + start, length, seed, (uint32_t *)hashes + i);
        start += length;
    }
    return 0;
}

static const struct assay_variant variants[] = {
    {.suite = "murmur32",
     .name = "cpu-libmurmurhash",
     .role = ASSAY_PEER,
     .declines = declines,
     .run = run},
    {.suite = "murmur128",
     .name = "cpu-libmurmurhash",
     .role = ASSAY_PEER,
     .declines = declines,
     .run = run},
};

ASSAY_MODULE(murmur_libmurmurhash_module, ASSAY_NONE, ASSAY_ALL(variants));
