/* The generated inputs of `histogram`. Each random element is reshaped as `data` says, and is then
 * read as a fraction of the range. docs/suites.md describes the results, which must never change.
 */
#include "suites/histogram/data.h"
#include "suites/histogram/wide.h"

#define INLINE [[gnu::always_inline]] static inline

/* What the fill needs of a job. The bounds are as the samples' type holds them. */
struct recipe {
    enum histogram_data data;
    uint64_t draw;
    unsigned bins;
    double lower;
    double width; /* for floats, rounded to a float */
};

/* Element k of a word of elements that have `bits` bits each. */
INLINE uint64_t element(uint64_t word, unsigned bits, unsigned k)
{
    return word >> k * bits & ((UINT64_C(1) << bits) - 1);
}

INLINE uint64_t sum_of_elements(const uint64_t words[3], unsigned bits, unsigned k)
{
    return element(words[0], bits, k) + element(words[1], bits, k) + element(words[2], bits, k);
}

/* Reads the element e as a binary fraction of the range. A float takes its top 24 bits, so that the
 * product is exact and the sum is the same whether or not a compiler fuses the two. */
INLINE uint32_t sample_in_range(const struct recipe *recipe, enum assay_type type, uint64_t e)
{
    if (type == ASSAY_F32)
        return assay_encode(type, recipe->lower + recipe->width * 0x1p-24 * (int)(e >> 8));
    const uint64_t offset = e * (int64_t)recipe->width >> 8 * assay_type_size(type);
    return (int64_t)recipe->lower + offset;
}

/* A sample within two steps of a bin's edge. Half of these edges are the range's own. One sample in
 * eight is an extreme value of its type instead. */
static uint32_t sample_at_edge(const struct recipe *recipe, enum assay_type type, uint64_t random)
{
    /* As floats: both zeros, the least subnormals, both infinities and two NaNs. */
    static const uint32_t extremes[] = {0,          0x80000000, 1,          0x80000001,
                                        0x7f800000, 0xff800000, 0x7fc00000, 0xffffffff};
    const unsigned kind = random & 7;
    const uint32_t steps = (random >> 8 & 0xffff) % 5 - 2;
    if (kind == 0)
        return extremes[random >> 3 & 7];
    const uint64_t edge = kind < 3 ? 0 : kind < 5 ? recipe->bins : (random >> 32) % recipe->bins;
    if (type == ASSAY_F32)
        return assay_encode(type, recipe->lower + recipe->width * edge / recipe->bins) + steps;
    return (uint64_t)recipe->lower + (uint64_t)recipe->width * edge / recipe->bins + steps;
}

/* Word i of the input, from the random word that lies there. */
INLINE uint64_t make_word(const struct recipe *recipe, enum assay_type type, uint64_t word,
                          size_t i)
{
    const unsigned bits = 8 * assay_type_size(type);
    const unsigned elements = 64 / bits;
    const enum histogram_data data = recipe->data;
    uint64_t others[3] = {};
    if (data == CONSTANT)
        word = assay_random(recipe->draw, HISTOGRAM_SAMPLES, 0);
    else if (data == SKEWED)
        word = histogram_skew(word, recipe->draw, i);
    for (unsigned n = 0; data == BELL && n < 3; n++)
        others[n] = assay_random(recipe->draw, ASSAY_FIRST_STREAM + n, i);

    uint64_t samples = 0;
    _Pragma("GCC unroll 4")
    for (unsigned k = 0; k < elements; k++) {
        uint64_t e = element(word, bits, data == CONSTANT ? 0 : k);
        if (data == TEXT)
            e = (32U << (bits - 8)) + e * 95 / 256;
        else if (data == STRIDE)
            e &= 0xe0U << (bits - 8);
        else if (data == BELL)
            e = (e + sum_of_elements(others, bits, k)) / 4;
        const uint32_t sample =
            data == EDGES
                ? sample_at_edge(recipe, type, assay_random(recipe->draw, ASSAY_FIRST_STREAM, e))
                : sample_in_range(recipe, type, e);
        samples |= element(sample, bits, 0) << k * bits;
    }
    return samples;
}

/* Makes word i of the input, of which `size` bytes exist. Each branch has a constant type. */
INLINE void fill_word(const struct recipe *recipe, enum assay_type type, uint8_t *bytes, size_t i,
                      size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes + 8 * i, size);
    word = type == ASSAY_U16   ? make_word(recipe, ASSAY_U16, word, i)
           : type == ASSAY_U32 ? make_word(recipe, ASSAY_U32, word, i)
                               : make_word(recipe, ASSAY_F32, word, i);
    memcpy(bytes + 8 * i, &word, size);
}

void wide_histogram_fill(const struct assay_job *job)
{
    const enum assay_type type = job->type;
    const struct assay_bins bins = wide_histogram_bins(job);
    const struct recipe recipe = {
        .data = (enum histogram_data)job->param[HISTOGRAM_DATA].word,
        .draw = job->draw,
        .bins = bins.count,
        .lower = type == ASSAY_F32 ? (float)bins.lower : bins.lower,
        .width =
            type == ASSAY_F32 ? (float)bins.upper - (float)bins.lower : bins.upper - bins.lower,
    };
    /* Random integers are already uniform over all of their type's values. */
    if (recipe.data == UNIFORM && type != ASSAY_F32 &&
        recipe.width == assay_power_of_two(8 * assay_type_size(type)))
        return;

    uint8_t *bytes = ASSAY_DATA(job, HISTOGRAM_SAMPLES, uint8_t);
    const size_t words = job->size / 8;
    SUITE_PARALLEL_FOR(job->size)
    for (size_t i = 0; i < words; i++)
        fill_word(&recipe, type, bytes, i, 8);
    fill_word(&recipe, type, bytes, words, job->size % 8);
}
