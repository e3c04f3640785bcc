/* Every type's conversions, against what its definition says. */
#include <math.h>

#include "device/match.h"
#include "tap.h"

static const enum assay_type narrow[] = {ASSAY_F16, ASSAY_BF16, ASSAY_F8E4M3, ASSAY_F8E5M2};

/* Each value comes back as itself; each point between two goes to the nearer, a tie to the even. */
static bool rounds_rightly(enum assay_type type)
{
    const uint64_t sign = (uint64_t)1 << (8 * assay_type_size(type) - 1);
    bool right = true;
    for (uint64_t bits = 0; isfinite(assay_decode(type, bits + 1)); bits++) {
        const double low = assay_decode(type, bits);
        const double high = assay_decode(type, bits + 1);
        const double middle = (low + high) / 2;
        right &= low < high && assay_encode(type, high) == bits + 1 &&
                 assay_decode(type, bits | sign) == -low &&
                 assay_encode(type, -low) == (bits | sign) &&
                 assay_encode(type, middle) == bits + bits % 2 &&
                 assay_encode(type, nextafter(middle, 0)) == bits &&
                 assay_encode(type, nextafter(middle, INFINITY)) == bits + 1;
    }
    return right;
}

static void test_floats(void)
{
    static const struct {
        double one, least, most, past;
    } known[] = {{0x3c00, 0x1p-24, 65504, INFINITY},
                 {0x3f80, 0x1p-133, 0x1.fep127, INFINITY},
                 {0x38, 0x1p-9, 448, 448},
                 {0x3c, 0x1p-16, 57344, 57344}};
    for (size_t i = 0; i < sizeof narrow / sizeof *narrow; i++) {
        const enum assay_type type = narrow[i];
        const char *name = assay_format_of(type).name;
        tap_ok((double)assay_encode(type, 1) == known[i].one &&
                   assay_decode(type, 1) == known[i].least &&
                   assay_decode(type, assay_encode(type, known[i].most)) == known[i].most &&
                   assay_decode(type, assay_encode(type, 1.2 * known[i].most)) == known[i].past &&
                   assay_decode(type, assay_encode(type, -1e300)) == -known[i].past &&
                   assay_encode(type, 1e-300) == 0 &&
                   isnan(assay_decode(type, assay_encode(type, NAN))),
               "%s has its published range", name);
        tap_ok(rounds_rightly(type), "%s rounds to the nearest, with ties to even", name);
    }
}

static void test_integers(void)
{
    tap_ok(assay_encode(ASSAY_I8, -1) == 0xff && assay_decode(ASSAY_I8, 0x80) == -128 &&
               assay_encode(ASSAY_I16, -2.5) == 0xfffe && assay_encode(ASSAY_U8, 3.5) == 4 &&
               assay_decode(ASSAY_I64, UINT64_MAX) == -1,
           "integers are two's complement, and round to even");
    tap_ok(assay_encode(ASSAY_I8, 300) == 0x7f && assay_encode(ASSAY_I8, -300) == 0x80 &&
               assay_encode(ASSAY_I8, -127.4) == 0x81 && assay_encode(ASSAY_U8, -1) == 0 &&
               assay_encode(ASSAY_U64, 1e30) == UINT64_MAX &&
               assay_encode(ASSAY_I64, -1e30) == 1ULL << 63 && assay_encode(ASSAY_I32, NAN) == 0,
           "integers saturate");
}

static void test_poison(void)
{
    bool right = true;
    for (enum assay_type type = 0; type < ASSAY_TYPE_COUNT; type++) {
        const struct assay_format format = assay_format_of(type);
        static const uint64_t memory[2];
        for (unsigned at = 0; at < 8; at += format.size) {
            const uint8_t *place = (const uint8_t *)memory + at;
            const uint64_t a = match_poison(match_pattern(POISON_A, type), place, format.size);
            const uint64_t b = match_poison(match_pattern(POISON_B, type), place, format.size);
            right &= a != b &&
                     (format.exponent ? isnan(assay_decode(type, a)) && isnan(assay_decode(type, b))
                                      : match_ulps(type, a, b) >> (8 * format.size - 3));
        }
    }
    tap_ok(right,
           "poison is a NaN in every float, and its two patterns lie far apart in every integer");
}

int main(void)
{
    test_floats();
    test_integers();
    test_poison();
    return tap_done();
}
