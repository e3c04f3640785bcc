/* Holds the references to answers that were made elsewhere. */
#include "config.h"

#if HAVE_RANDOM123
#include <Random123/threefry.h>
#endif
#if HAVE_MURMURHASH
#include <murmurhash.h>
#endif

#include "assay.h"
#include "assay/kernels.h"
#include "reference/reference.h"
#include "suites/murmur/suite.h"
#include "tests/vectors.h"
#include "tests/workload.h"

static enum row_verdict hash32_row(const struct row *row)
{
    const uint32_t input = (uint32_t)row_hex(row, 0);
    uint32_t counted, read, real_bits;
    float real;
    reference_hash32(&counted, NULL, input, 1, false);
    reference_hash32(&read, &input, 0, 1, false);
    reference_hash32(&real, NULL, input, 1, true);
    memcpy(&real_bits, &real, sizeof real);
    return row_holds(counted == row_hex(row, 1) && read == counted && real_bits == row_hex(row, 2));
}

static enum row_verdict hash64_row(const struct row *row)
{
    const uint64_t input = row_hex(row, 0);
    uint64_t counted, read, real_bits;
    double real;
    reference_hash64(&counted, NULL, input, 1, false);
    reference_hash64(&read, &input, 0, 1, false);
    reference_hash64(&real, NULL, input, 1, true);
    memcpy(&real_bits, &real, sizeof real);
    return row_holds(counted == row_hex(row, 1) && read == counted && real_bits == row_hex(row, 2));
}

/* The sum of value(i) * (2i + 1). The reference would take too long over all 2^32 inputs, so there
 * the CPU kernel stands in; `assay check --full` holds the two to each other. */
static uint64_t sweep_sum(uint64_t count, enum assay_output output)
{
    enum { BATCH = 4096 };
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (uint64_t first = 0; first < count; first += BATCH) {
        union {
            uint32_t bits[BATCH];
            float reals[BATCH];
        } values;
        if (count <= 1 << 24)
            reference_hash32(&values, NULL, (uint32_t)first, BATCH, output == ASSAY_REAL);
        else
            assay_cpu_hash32(&values, NULL, (uint32_t)first, BATCH, output, (struct assay_cpu){});
        for (uint64_t i = 0; i < BATCH; i++)
            sum += values.bits[i] * (2 * (first + i) + 1);
    }
    return sum;
}

static enum row_verdict sweep_row(const struct row *row)
{
    return row_holds(sweep_sum(row_hex(row, 0), ASSAY_BITS) == row_hex(row, 1) &&
                     sweep_sum(row_hex(row, 0), ASSAY_REAL) == row_hex(row, 2));
}

enum { LONGEST_KEY = 4096 };

/* Returns the key's length. */
static size_t key_of(const struct row *row, uint8_t key[LONGEST_KEY])
{
    const char *digits = row->field[2];
    size_t length = 0;
    for (; digits[0] && digits[1] && length < LONGEST_KEY; digits += 2)
        key[length++] = (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    return length;
}

static enum row_verdict murmur32_row(const struct row *row)
{
    uint8_t key[LONGEST_KEY];
    size_t length = key_of(row, key);
    return row_holds(reference_murmur32(key, length, (uint32_t)row_hex(row, 0)) == row_hex(row, 3));
}

static enum row_verdict murmur128_row(const struct row *row)
{
    uint8_t key[LONGEST_KEY];
    uint64_t hash[2];
    size_t length = key_of(row, key);
    reference_murmur128(key, length, (uint32_t)row_hex(row, 0), hash);
    return row_holds(hash[0] == row_hex(row, 3) && hash[1] == row_hex(row, 4));
}

static enum row_verdict smhasher_row(const struct row *row)
{
    return row_holds(murmur_verification(row_is(row, "x64_128")) == row_hex(row, 1));
}

static enum row_verdict block_row(const struct row *row)
{
    uint64_t x[2] = {row_hex(row, 2), row_hex(row, 3)};
    const uint64_t key[2] = {row_hex(row, 4), row_hex(row, 5)};
    if (row_is(row, "threefry2x64")) {
        reference_threefry2x64_block(x, key, row_decimal(row, 1));
    } else if (row_is(row, "threefry2x32")) {
        uint32_t narrow[2] = {(uint32_t)x[0], (uint32_t)x[1]};
        reference_threefry2x32_block(narrow, (uint32_t[]){(uint32_t)key[0], (uint32_t)key[1]},
                                     row_decimal(row, 1));
        x[0] = narrow[0];
        x[1] = narrow[1];
    } else {
        return ROW_NOT_OURS;
    }
    return row_holds(x[0] == row_hex(row, 6) && x[1] == row_hex(row, 7));
}

static enum row_verdict stream_row(const struct row *row)
{
    enum { VALUES = 8 };
    const struct reference_stream stream = {row_hex(row, 1), row_hex(row, 2), row_hex(row, 3), 20};
    uint32_t narrow[VALUES];
    uint64_t wide[VALUES];
    bool right = true;
    reference_threefry2x32(narrow, VALUES, stream, false);
    reference_threefry2x64(wide, VALUES, stream, false);
    for (size_t j = 0; j < VALUES; j++)
        right &= (row_is(row, "threefry2x32_20") ? narrow[j] : wide[j]) == row_hex(row, 4 + j);
    return row_holds(right);
}

/* With no rounds, a stream's first value is its seed. */
static enum row_verdict uniform_row(const struct row *row)
{
    const struct reference_stream stream = {.seed = row_hex(row, 1)};
    union {
        float real32;
        double real64;
        uint32_t bits32;
        uint64_t bits64;
    } value;
    if (row_is(row, "f_32")) {
        reference_threefry2x32(&value, 1, stream, true);
        return row_holds(value.bits32 == row_hex(row, 2) &&
                         value.real32 == assay_threefry2x32_real((uint32_t)stream.seed));
    }
    if (row_is(row, "d_64")) {
        reference_threefry2x64(&value, 1, stream, true);
        return row_holds(value.bits64 == row_hex(row, 2) &&
                         value.real64 == assay_threefry2x64_real(stream.seed));
    }
    return ROW_NOT_OURS;
}

static void test_random123(void)
{
#if HAVE_RANDOM123
    size_t wrong = 0;
    for (unsigned i = 0; i < 33 * 100; i++) {
        const unsigned rounds = i % 33;
        uint64_t x[2] = {assay_random(i, 0, 0), assay_random(i, 0, 1)};
        const uint64_t key[2] = {assay_random(i, 0, 2), assay_random(i, 0, 3)};
        uint32_t x32[2] = {(uint32_t)x[0], (uint32_t)x[1]};
        const uint32_t key32[2] = {(uint32_t)key[0], (uint32_t)key[1]};
        threefry2x64_ctr_t wide = threefry2x64_R(rounds, (threefry2x64_ctr_t){{x[0], x[1]}},
                                                 (threefry2x64_key_t){{key[0], key[1]}});
        threefry2x32_ctr_t narrow = threefry2x32_R(rounds, (threefry2x32_ctr_t){{x32[0], x32[1]}},
                                                   (threefry2x32_key_t){{key32[0], key32[1]}});
        reference_threefry2x64_block(x, key, rounds);
        reference_threefry2x32_block(x32, key32, rounds);
        wrong += memcmp(x, wide.v, sizeof x) != 0 || memcmp(x32, narrow.v, sizeof x32) != 0;
    }
    tap_ok(!wrong, "Threefry against Random123, 0 to 32 rounds: %zu wrong", wrong);
#else
    tap_skip("built without Random123", "Threefry against Random123");
#endif
}

static void test_libmurmurhash(void)
{
#if HAVE_MURMURHASH
    uint8_t bytes[320];
    size_t wrong = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)assay_random(0, 0, i);
    for (unsigned i = 0; i < 300 * 16; i++) {
        const uint8_t *key = bytes + i % 16;
        const uint32_t seed = (uint32_t)assay_random(0, 1, i);
        uint32_t narrow;
        uint64_t wide[2], ours[2];
        lmmh_x86_32(key, i / 16, seed, &narrow);
        lmmh_x64_128(key, i / 16, seed, wide);
        reference_murmur128(key, i / 16, seed, ours);
        wrong +=
            reference_murmur32(key, i / 16, seed) != narrow || memcmp(ours, wide, sizeof ours) != 0;
    }
    tap_ok(!wrong, "murmur against libmurmurhash, 0 to 299 bytes: %zu wrong", wrong);
#else
    tap_skip("built without libmurmurhash", "murmur against libmurmurhash");
#endif
}

static void test_vouching(void)
{
    for (size_t n = 0; suite_at(n); n++) {
        const struct assay_suite *suite = suite_at(n);
        const char *difference = suite->vouch();
        tap_ok(!difference, "%s vouches for itself%s%s", suite->name, difference ? ": " : "",
               difference ? difference : "");
    }
}

int main(void)
{
    test_vouching();
    test_random123();
    test_libmurmurhash();
    vectors_test("hash32", "wang_hash32.txt", hash32_row);
    vectors_test("hash32", "wang_hash32_sweep.txt", sweep_row);
    vectors_test("hash64", "wang_hash64.txt", hash64_row);
    vectors_test("murmur32", "murmur3_x86_32.txt", murmur32_row);
    vectors_test("murmur128", "murmur3_x64_128.txt", murmur128_row);
    vectors_test("murmur", "murmur3_smhasher_verification.txt", smhasher_row);
    vectors_test("Threefry's block", "threefry_random123_kat.txt", block_row);
    vectors_test("Threefry's stream", "rocrand_threefry2_streams.txt", stream_row);
    vectors_test("Threefry's reals", "rocrand_uniform.txt", uniform_row);
    return tap_done();
}
