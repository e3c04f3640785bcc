#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

static thread_local char *last_error;

void error_set(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = text_vformat(format, args);
    va_end(args);
    free(last_error);
    last_error = message;
}

const char *error_text(void)
{
    return last_error ? last_error : "unknown error";
}

void notice(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = text_vformat(format, args);
    va_end(args);
    char *line = text_printable(message);
    fprintf(stderr, "assay: %s\n", line);
    free(line);
    free(message);
}

int trouble(void)
{
    notice("%s", error_text());
    return EXIT_TROUBLE;
}

void *must(void *allocation)
{
    if (!allocation) {
        fputs("assay: out of memory\n", stderr);
        abort();
    }
    return allocation;
}
