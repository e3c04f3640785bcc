/* Generated lengths. Keys come in groups, in which key j and key j + HALF have lengths that add up
 * to a constant. So all groups have one size, and only the last has to be walked to count the keys.
 * Stored reports rely on these lengths: they never change. */
#include "suites/murmur/keys.h"

enum { GROUP = 4096, HALF = GROUP / 2 };
enum { SKEWED_SHORTEST = 1, SKEWED_LONGEST = 32, OUTLIER = 4096, OUTLIER_PARTNER = 16 };
enum { LENGTH_STREAM = ASSAY_FIRST_STREAM, OUTLIER_STREAM };

struct group {
    uint64_t shortest, longest;
    size_t index;
    size_t outlier; /* its place; past all keys and their partners where there is none */
    uint64_t bytes;
};

static struct group group_at(const struct assay_job *job, size_t index)
{
    const struct assay_value *len = &job->param[MURMUR_LEN];
    if (len->word == ASSAY_RANGE)
        return (struct group){len->lo, len->hi, index, GROUP, HALF * (len->lo + len->hi)};
    return (struct group){
        SKEWED_SHORTEST, SKEWED_LONGEST, index, assay_random(0, OUTLIER_STREAM, index) % GROUP,
        (HALF - 1) * (SKEWED_SHORTEST + SKEWED_LONGEST) + OUTLIER + OUTLIER_PARTNER};
}

static inline uint64_t length_of(const struct group *group, size_t j)
{
    if (j == group->outlier)
        return OUTLIER;
    if ((j ^ HALF) == group->outlier)
        return OUTLIER_PARTNER;
    uint64_t random = assay_random(0, LENGTH_STREAM, group->index * HALF + j % HALF);
    uint64_t choices = group->longest - group->shortest + 1;
    uint64_t step = choices >> 32 ? random % choices : (random >> 32) * choices >> 32;
    return j < HALF ? group->shortest + step : group->longest - step;
}

struct column keys_fit(const struct assay_job *job)
{
    const struct group last = group_at(job, job->size / group_at(job, 0).bytes);
    struct column column = {last.index * GROUP, last.index * last.bytes};
    for (size_t j = 0; column.bytes < job->size; j++) {
        uint64_t length = length_of(&last, j);
        if (length > job->size - column.bytes)
            break;
        column.count++;
        column.bytes += length;
    }
    return column;
}

void keys_write_offsets(const struct assay_job *job)
{
    const struct assay_buffer offsets = job->buffer[MURMUR_OFFSETS];
    SUITE_PARALLEL_FOR(assay_bytes(&offsets))
    for (size_t first = 0; first < offsets.count; first += GROUP) {
        const struct group group = group_at(job, first / GROUP);
        uint64_t offset = group.index * group.bytes;
        for (size_t j = 0; j < GROUP && first + j < offsets.count; j++) {
            keys_set_offset(&offsets, first + j, offset);
            offset += length_of(&group, j);
        }
    }
}
