/* The Test Anything Protocol for a one-file test program, in C or CUDA. */
#ifndef ASSAY_TESTS_TAP_H
#define ASSAY_TESTS_TAP_H

#include <stdarg.h>
#include <stdio.h>

static int tap_count, tap_failures;

__attribute__((format(printf, 3, 0))) static inline void tap_line(bool passed, const char *skipped,
                                                                  const char *format, va_list args)
{
    tap_failures += !passed;
    printf("%sok %d - ", passed ? "" : "not ", ++tap_count);
    vprintf(format, args);
    if (skipped)
        printf(" # SKIP %s", skipped);
    putchar('\n');
    fflush(stdout); /* a later crash must not take this line with it */
}

/* Records one result, and returns `passed`. */
__attribute__((format(printf, 2, 3))) static inline bool tap_ok(bool passed, const char *format,
                                                                ...)
{
    va_list args;
    va_start(args, format);
    tap_line(passed, NULL, format, args);
    va_end(args);
    return passed;
}

/* Records a test that cannot run here, and why. */
__attribute__((format(printf, 2, 3))) static inline void tap_skip(const char *why,
                                                                  const char *format, ...)
{
    va_list args;
    va_start(args, format);
    tap_line(true, why, format, args);
    va_end(args);
}

/* Prints the plan and returns main's exit code. A program that recorded nothing fails. */
static inline int tap_done(void)
{
    if (!tap_count)
        tap_ok(false, "at least one test ran");
    printf("1..%d\n", tap_count);
    return tap_failures != 0;
}

#endif
