#include "reference/reference.h"
#include "reference/wang.h"

#define EACH(value)                    \
    for (size_t i = 0; i < count; i++) \
        out[i] = (value);              \
    break

void reference_transform(uint32_t *out, enum reference_op op, const uint32_t *const in[4],
                         uint32_t value, size_t count)
{
    const uint32_t *a = in[0];
    const uint32_t *b = in[1];
    const uint32_t *c = in[2];
    const uint32_t *d = in[3];

    switch (op) {
    case REFERENCE_UNARY:
        EACH(wang32(a[i]));
    case REFERENCE_FILL:
        EACH(value);
    case REFERENCE_GENERATE:
        EACH(wang32((uint32_t)i));
    case REFERENCE_BINARY:
        EACH(a[i] + b[i]);
    case REFERENCE_IF:
        EACH(a[i] % 2 == 1 ? wang32(a[i]) : out[i]);
    case REFERENCE_IF_NOT:
        EACH(a[i] % 2 == 0 ? wang32(a[i]) : out[i]);
    case REFERENCE_IF_STENCIL:
        EACH(b[i] % 2 == 1 ? wang32(a[i]) : out[i]);
    case REFERENCE_BINARY_IF:
        EACH(c[i] % 2 == 1 ? a[i] + b[i] : out[i]);
    case REFERENCE_FLAGS:
        EACH(a[i] == value);
    case REFERENCE_NOT_EQUAL:
        EACH(a[i] != b[i]);
    case REFERENCE_PAIR_LESS:
        EACH(a[i] == c[i] ? b[i] < d[i] : a[i] < c[i]);
    }
}
