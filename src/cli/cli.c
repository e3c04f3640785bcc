#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int cli_parse(const struct argp *argp, int argc, char **argv, void *options)
{
    return argp_parse(argp, argc, argv, 0, NULL, options) ? -1 : 0;
}

int cli_flush(void)
{
    /* After an earlier failure there may be nothing left to write, and so no cause to learn. */
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    return fail("cannot write to standard output: %s",
                errno ? strerror(errno) : "its pipe is closed or its disk is full");
}

bool cli_colour(void)
{
    const char *refused = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refused && *refused);
}
