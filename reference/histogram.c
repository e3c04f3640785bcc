#include "reference/reference.h"

void reference_histogram(uint64_t *counts, unsigned bins, const uint8_t *bytes, size_t size)
{
    for (unsigned bin = 0; bin < bins; bin++)
        counts[bin] = 0;
    if (bins == 256) {
        for (size_t i = 0; i < size; i++)
            counts[bytes[i]]++;
    } else {
        for (size_t i = 0; i < size; i++)
            counts[bytes[i] >> 2]++;
    }
}
