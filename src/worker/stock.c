#include "worker/stock.h"

#include <math.h>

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
#pragma omp parallel for schedule(static) if (size >= PARALLEL_BYTES)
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

void stock_fill(const struct assay_buffer *buffer, uint64_t draw, unsigned slot)
{
    const struct source source = {.draw = buffer->constant ? 0 : draw,
                                  .first = (uint64_t)(slot / ASSAY_FIRST_STREAM) << 52,
                                  .stream = slot % ASSAY_FIRST_STREAM};
    if (buffer->stock.spread == ASSAY_RANDOM_BYTES) {
        fill_bytes(buffer->data, assay_bytes(buffer), source);
        return;
    }
#pragma omp parallel for schedule(static) if (buffer->count >= PARALLEL_BYTES / 16)
    for (size_t i = 0; i < buffer->count; i++)
        assay_set(buffer, i, value_of(buffer->stock, source, i));
}
