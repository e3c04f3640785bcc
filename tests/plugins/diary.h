/* Lines for a test to read, in the file `diary` of the current folder. */
#ifndef TESTS_DIARY_H
#define TESTS_DIARY_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A line is one write, so neither a kill nor a second writer can tear it. */
__attribute__((format(printf, 1, 2))) static void diary(const char *format, ...)
{
    static FILE *file;
    if (!file && !(file = fopen("diary", "ae")))
        abort();
    va_list args;
    va_start(args, format);
    vfprintf(file, format, args);
    va_end(args);
    fputc('\n', file);
    fflush(file);
}

#endif
