/* What kind of plug-in a file is, by its extension. */
#ifndef CASE_LANGUAGE_H
#define CASE_LANGUAGE_H

#include <string.h>

#include "base/list.h"

enum language { LANGUAGE_NONE, LANGUAGE_BUILT, LANGUAGE_C, LANGUAGE_CUDA, LANGUAGE_PYTHON };

static inline enum language language_of(const char *path)
{
    static const char *const extensions[] = {[LANGUAGE_BUILT] = ".so",
                                             [LANGUAGE_C] = ".c",
                                             [LANGUAGE_CUDA] = ".cu",
                                             [LANGUAGE_PYTHON] = ".py"};
    const char *extension = strrchr(path, '.');
    for (size_t i = LANGUAGE_BUILT; extension && i < COUNT_OF(extensions); i++) {
        if (strcmp(extension, extensions[i]) == 0)
            return (enum language)i;
    }
    return LANGUAGE_NONE;
}

/* Whether assay compiles that file before a worker loads it. */
static inline bool language_is_compiled(const char *path)
{
    const enum language language = language_of(path);
    return language == LANGUAGE_C || language == LANGUAGE_CUDA;
}

#endif
