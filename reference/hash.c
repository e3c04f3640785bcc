#include "reference/reference.h"
#include "reference/wang.h"

void reference_hash32(void *out, const uint32_t *in, uint32_t start, size_t count, bool real)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t h = wang32(in ? in[i] : start + (uint32_t)i);
        if (real)
            ((float *)out)[i] = (float)h / 4294967296.0F;
        else
            ((uint32_t *)out)[i] = h;
    }
}

void reference_hash64(void *out, const uint64_t *in, uint64_t start, size_t count, bool real)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t h = wang64(in ? in[i] : start + i);
        if (real)
            ((double *)out)[i] = (double)h / 18446744073709551616.0;
        else
            ((uint64_t *)out)[i] = h;
    }
}
