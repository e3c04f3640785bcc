#include "worker/stock.h"

#include <math.h>

#include "base/list.h"
#include "device/device.h"

/* The first eight buffers have a stream each. Later ones take far parts of the same streams. */
struct source {
    uint64_t draw, first;
    unsigned stream;
};

static uint64_t random_word(struct source source, uint64_t i)
{
    return assay_random(source.draw, source.stream, source.first + i);
}

static void fill_bytes(uint8_t *bytes, size_t size, struct source source)
{
    const size_t words = size / 8;
#pragma omp parallel for schedule(dynamic, 1 << 18) if (size >= PARALLEL_BYTES)
    for (size_t i = 0; i < words; i++) {
        uint64_t word = random_word(source, i);
        memcpy(bytes + 8 * i, &word, 8);
    }
    uint64_t last = random_word(source, words);
    memcpy(bytes + 8 * words, &last, size % 8);
}

/* From 0 up to 1. */
static double fraction_of(uint64_t word)
{
    return (double)(word >> 11) * 0x1p-53;
}

/* The sum of eight uniform values of 16 bits, with a fraction to fill the gaps: close to normal,
 * and within 4.9 deviations. */
static double normal_of(struct source source, uint64_t i)
{
    const uint64_t evens = 0x0000ffff0000ffff;
    const uint64_t a = random_word(source, 3 * i);
    const uint64_t b = random_word(source, 3 * i + 1);
    const uint64_t halves = (a & evens) + (a >> 16 & evens) + (b & evens) + (b >> 16 & evens);
    const double sum = (double)((halves >> 32) + (halves & UINT32_MAX)) +
                       fraction_of(random_word(source, 3 * i + 2));
    return (sum - (4 * 65535 + 0.5)) * (1.2247448713915890 / 65536); /* the root of 12 / 8 */
}

static double value_of(struct assay_stock stock, struct source source, uint64_t i)
{
    if (stock.spread == ASSAY_NORMAL)
        return stock.a + stock.b * normal_of(source, i);
    const double fraction = fraction_of(random_word(source, i));
    if (stock.spread == ASSAY_UNIFORM)
        return stock.a + (stock.b - stock.a) * fraction;
    return fmin(ceil(stock.a) + floor((floor(stock.b) - ceil(stock.a) + 1) * fraction),
                floor(stock.b));
}

/* The element of the usual input that element i repeats. Runs are from 32 to 4,096 long, and start
 * at no tile's edge. */
static uint64_t repeated(enum special special, struct source source, uint64_t i)
{
    if (special == SPECIAL_TIES)
        return random_word(source, i) % 4;
    i += 13;
    return i >> (12 - random_word(source, i >> 12) % 8) << 12 | i >> 12;
}

static uint64_t special_bits(enum special special, unsigned bits, struct source source, uint64_t i)
{
    const uint64_t sign = (uint64_t)1 << (bits - 1);
    const uint64_t extremes[] = {0, 1, sign - 1, sign, sign + 1, UINT64_MAX - 1, UINT64_MAX};
    const uint64_t random = random_word(source, i);
    switch (special) {
    case SPECIAL_ZEROS:
        return 0;
    case SPECIAL_ONES:
        return UINT64_MAX;
    case SPECIAL_EXTREMES:
        return extremes[random % COUNT_OF(extremes)];
    case SPECIAL_LARGE:
        return sign - 1 - random % 16;
    case SPECIAL_NEGATIVE:
        return random | sign;
    default:
        return random_word(source, repeated(special, source, i));
    }
}

/* `low` and `high` are the ends of what the buffer may hold. */
static double special_value(enum special special, const struct assay_buffer *buffer, double low,
                            double high, struct source source, uint64_t i)
{
    const uint64_t random = random_word(source, i);
    const double inward = (high - low) / 16 * fraction_of(random);
    switch (special) {
    case SPECIAL_ZEROS:
        return 0;
    case SPECIAL_ONES:
        return 1;
    case SPECIAL_EXTREMES:
        return random % 2 ? low : high;
    case SPECIAL_LARGE:
        return random % 2 ? low + inward : high - inward;
    case SPECIAL_NEGATIVE:
        return low + inward;
    default:
        /* In eighths, whose sums are exact: equal terms would all round the same way. */
        return floor(8 * value_of(buffer->stock, source, repeated(special, source, i))) / 8;
    }
}

static void fill_specially(const struct assay_buffer *buffer, struct source source,
                           enum special special)
{
    const struct assay_stock stock = buffer->stock;
    const struct assay_format format = assay_format_of(buffer->type);
    const bool is_whole = stock.spread == ASSAY_WHOLE;
    double low = is_whole ? ceil(stock.a) : stock.a;
    double high = is_whole ? floor(stock.b) : stock.b;
    /* Such that e^x is past the largest f32, and e^-x is under the smallest normal one. */
    if (stock.spread == ASSAY_NORMAL) {
        high = fmax(112, fabs(stock.a) + 5 * stock.b);
        low = -high;
    }
#pragma omp parallel for schedule(static) if (buffer->count >= PARALLEL_BYTES / 16)
    for (size_t i = 0; i < buffer->count; i++) {
        if (stock.spread == ASSAY_RANDOM_BYTES) {
            const uint64_t bits = special_bits(special, 8 * format.size, source, i);
            memcpy((uint8_t *)buffer->data + i * format.size, &bits, format.size);
        } else {
            const double value = special_value(special, buffer, low, high, source, i);
            assay_set(buffer, i, fmin(fmax(is_whole ? floor(value) : value, low), high));
        }
    }
}

void stock_fill(const struct assay_buffer *buffer, uint64_t draw, unsigned slot,
                enum special special)
{
    const struct source source = {.draw = buffer->constant ? 0 : draw,
                                  .first = (uint64_t)(slot / ASSAY_FIRST_STREAM) << 52,
                                  .stream = slot % ASSAY_FIRST_STREAM};
    if (special && !buffer->constant) {
        fill_specially(buffer, source, special);
        return;
    }
    if (buffer->stock.spread == ASSAY_RANDOM_BYTES) {
        fill_bytes(buffer->data, assay_bytes(buffer), source);
        return;
    }
#pragma omp parallel for schedule(static) if (buffer->count >= PARALLEL_BYTES / 16)
    for (size_t i = 0; i < buffer->count; i++)
        assay_set(buffer, i, value_of(buffer->stock, source, i));
}
