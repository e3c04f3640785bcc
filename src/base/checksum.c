#include "base/checksum.h"

#include <inttypes.h>
#include <stdio.h>

#include "assay.h"

uint64_t checksum_share(const void *data, size_t begin, size_t end)
{
    const uint8_t *bytes = data;
    uint64_t sum = end - begin;
    for (; begin + 8 <= end; begin += 8) {
        uint64_t word;
        memcpy(&word, bytes + begin, 8);
        sum += assay_random(word, 0, begin / 8);
    }
    if (begin < end) {
        uint64_t word = 0;
        memcpy(&word, bytes + begin, end - begin);
        sum += assay_random(word, 0, begin / 8);
    }
    return sum;
}

uint64_t checksum_of(const void *data, size_t size)
{
    return checksum_share(data, 0, size);
}

struct number_text checksum_text(uint64_t checksum)
{
    struct number_text out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64, checksum);
    return out;
}
