#include "base/number.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/list.h"

static const char *const suffixes[] = {"", "Ki", "Mi", "Gi"};

int number_parse(const char *text, uint64_t *value)
{
    int base = strncasecmp(text, "0x", 2) ? 10 : 16;
    const char *digits = base == 16 ? text + 2 : text;
    size_t length = strspn(digits, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");

    for (unsigned i = 0; length && i < COUNT_OF(suffixes); i++) {
        if (strcmp(digits + length, suffixes[i]) != 0)
            continue;
        errno = 0;
        *value = strtoull(digits, NULL, base);
        if (errno || *value > UINT64_MAX >> 10 * i)
            return fail("'%s' does not fit in 64 bits", text);
        *value <<= 10 * i;
        return 0;
    }
    return fail("'%s' is not a whole number such as 4096, 0x1000 or 4Ki", text);
}

int number_parse_positive(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end || !isfinite(*value) || *value <= 0)
        return fail("'%s' is not a number above zero", text);
    return 0;
}

struct number_text number_size(uint64_t size)
{
    struct number_text out;
    unsigned i = 0;
    for (; size && size % 1024 == 0 && i + 1 < COUNT_OF(suffixes); i++)
        size /= 1024;
    snprintf(out.text, sizeof out.text, "%" PRIu64 "%s", size, suffixes[i]);
    return out;
}

struct number_text number_bytes(uint64_t bytes)
{
    struct number_text out;
    double amount = (double)bytes;
    unsigned i = 0;
    for (; amount >= 1024 && i + 1 < COUNT_OF(suffixes); i++)
        amount /= 1024;
    snprintf(out.text, sizeof out.text, "%.*f %sB", i ? 1 : 0, amount, suffixes[i]);
    return out;
}

uint64_t number_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

int number_digits(double real, int least)
{
    char text[32];
    int digits = least;
    for (; digits < DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    return digits;
}
