/* The types of a buffer's elements, and how each converts to and from a double. Part of assay.h. */
#ifndef ASSAY_TYPES_H
#define ASSAY_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define ASSAY_ANYWHERE static inline __host__ __device__
#else
#define ASSAY_ANYWHERE static inline
#endif

/* The one table of types: the constant, its name, its bytes, whether it has a sign, and for a float
 * the bits of its exponent. New types go last. */
#define ASSAY_TYPES(X)                    \
    X(ASSAY_U8, "u8", 1, false, 0)        \
    X(ASSAY_U16, "u16", 2, false, 0)      \
    X(ASSAY_U32, "u32", 4, false, 0)      \
    X(ASSAY_U64, "u64", 8, false, 0)      \
    X(ASSAY_F32, "f32", 4, true, 8)       \
    X(ASSAY_F64, "f64", 8, true, 11)      \
    X(ASSAY_I8, "i8", 1, true, 0)         \
    X(ASSAY_I16, "i16", 2, true, 0)       \
    X(ASSAY_I32, "i32", 4, true, 0)       \
    X(ASSAY_I64, "i64", 8, true, 0)       \
    X(ASSAY_F16, "f16", 2, true, 5)       \
    X(ASSAY_BF16, "bf16", 2, true, 8)     \
    X(ASSAY_F8E4M3, "f8e4m3", 1, true, 4) \
    X(ASSAY_F8E5M2, "f8e5m2", 1, true, 5)

#define ASSAY_TYPE_CONSTANT(constant, name, size, is_signed, exponent) constant,
enum assay_type { ASSAY_TYPES(ASSAY_TYPE_CONSTANT) ASSAY_TYPE_COUNT };

struct assay_format {
    const char *name;
    unsigned size; /* bytes */
    bool is_signed;
    unsigned exponent; /* bits; 0 for an integer */
    unsigned fraction; /* a float's bits after the point */
};

ASSAY_ANYWHERE struct assay_format assay_format_of(enum assay_type type)
{
#define ASSAY_TYPE_CASE(constant, name, size, is_signed, exponent)                         \
    case constant: {                                                                       \
        const struct assay_format format = {name, size, is_signed, exponent,               \
                                            (exponent) ? 8 * (size) - 1 - (exponent) : 0}; \
        return format;                                                                     \
    }
    switch (type) {
        ASSAY_TYPES(ASSAY_TYPE_CASE)
    default: {
        const struct assay_format none = {"unknown", 8, false, 0, 0};
        return none;
    }
    }
}

ASSAY_ANYWHERE size_t assay_type_size(enum assay_type type)
{
    return assay_format_of(type).size;
}

/* The element of `size` bytes at an address. */
ASSAY_ANYWHERE uint64_t assay_load_bits(const void *at, size_t size)
{
    return size == 1   ? *(const uint8_t *)at
           : size == 2 ? *(const uint16_t *)at
           : size == 4 ? *(const uint32_t *)at
                       : *(const uint64_t *)at;
}

ASSAY_ANYWHERE double assay_double_of_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ASSAY_ANYWHERE double assay_power_of_two(int exponent)
{
    return assay_double_of_bits((uint64_t)(1023 + exponent) << 52);
}

/* The value of a 16-bit or 8-bit float. f8e4m3 has no infinity, and its only NaNs have all bits of
 * the exponent and the fraction set. */
ASSAY_ANYWHERE double assay_decode_narrow(enum assay_type type, uint64_t bits)
{
    const struct assay_format format = assay_format_of(type);
    const int top = (1 << format.exponent) - 1;
    const int exponent = (int)(bits >> format.fraction) & top;
    const uint64_t one = (uint64_t)1 << format.fraction;
    const uint64_t fraction = bits & (one - 1);
    const uint64_t sign = bits >> (8 * format.size - 1) << 63;
    if (exponent == top && (type != ASSAY_F8E4M3 || fraction == one - 1))
        return assay_double_of_bits(sign | (uint64_t)0x7ff << 52 | (uint64_t)(fraction != 0) << 51);
    if (exponent)
        return assay_double_of_bits(sign | (uint64_t)(exponent - top / 2 + 1023) << 52 |
                                    fraction << (52 - format.fraction));
    const double subnormal =
        (double)fraction * assay_power_of_two(1 - top / 2 - (int)format.fraction);
    return sign ? -subnormal : subnormal;
}

/* The value of an element. Only a 64-bit integer can lose digits. */
ASSAY_ANYWHERE double assay_decode(enum assay_type type, uint64_t bits)
{
    if (type == ASSAY_F32) {
        const uint32_t low = (uint32_t)bits;
        float value;
        memcpy(&value, &low, sizeof value);
        return value;
    }
    const struct assay_format format = assay_format_of(type);
    const unsigned unused = 64 - 8 * format.size;
    if (!format.exponent)
        return format.is_signed ? (double)((int64_t)(bits << unused) >> unused) : (double)bits;
    return type == ASSAY_F64 ? assay_double_of_bits(bits) : assay_decode_narrow(type, bits);
}

/* Rounds a number from 0 up to a whole one, with ties to even. */
ASSAY_ANYWHERE uint64_t assay_round(double value)
{
    const uint64_t below = (uint64_t)value;
    const double rest = value - (double)below;
    return below + ((uint64_t)(rest > 0.5) | ((uint64_t)(rest == 0.5) & below));
}

ASSAY_ANYWHERE uint64_t assay_encode_narrow(enum assay_type type, double value)
{
    const struct assay_format format = assay_format_of(type);
    const int top = (1 << format.exponent) - 1;
    const uint64_t sign_bit = (uint64_t)1 << (8 * format.size - 1);
    const uint64_t infinity = (uint64_t)top << format.fraction;
    const uint64_t most = type == ASSAY_F8E4M3 ? sign_bit - 2
                          : format.size == 1   ? infinity - 1
                                               : infinity;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t sign = (bits >> 63) * sign_bit;
    if (value != value) /* NOLINT(misc-redundant-expression): a NaN */
        return sign_bit - 1;

    /* A carry out of the fraction raises the exponent, as it should. */
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + top / 2;
    if (exponent > top)
        return sign | most;
    exponent = exponent < 1 ? 1 : exponent;
    const double steps = assay_double_of_bits(bits << 1 >> 1) *
                         assay_power_of_two((int)format.fraction + top / 2 - exponent);
    const uint64_t magnitude = ((uint64_t)(exponent - 1) << format.fraction) + assay_round(steps);
    return sign | (magnitude < most ? magnitude : most);
}

ASSAY_ANYWHERE uint64_t assay_encode_integer(enum assay_type type, double value)
{
    const struct assay_format format = assay_format_of(type);
    const uint64_t all = UINT64_MAX >> (64 - 8 * format.size);
    const uint64_t most = all >> format.is_signed;
    if (value > 0)
        return value >= (double)most ? most : assay_round(value);
    if (!format.is_signed || !(value < 0))
        return 0;
    return -value >= (double)most + 1 ? most + 1 : (0 - assay_round(-value)) & all;
}

/* The nearest element, with ties to even. Past its range an integer or an 8-bit float saturates, as
 * CUDA's conversions do, and any other float becomes infinite. */
ASSAY_ANYWHERE uint64_t assay_encode(enum assay_type type, double value)
{
    if (type == ASSAY_F32) {
        const float narrow = (float)value;
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        return bits;
    }
    if (type == ASSAY_F64) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    return assay_format_of(type).exponent ? assay_encode_narrow(type, value)
                                          : assay_encode_integer(type, value);
}

#endif
