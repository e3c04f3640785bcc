#include "case/name.h"

#include <fnmatch.h>
#include <string.h>

#include "base/checksum.h"
#include "base/text.h"

char *name_workload(const char *name)
{
    const char *variant = strchrnul(name, '.');
    const char *rest = *variant ? strchrnul(variant + 1, '.') : variant;
    return text_format("%.*s%s", (int)(variant - name), name, rest);
}

bool name_filter_picks(const char *filter, const char *name)
{
    char *part = text_copy(name);
    bool picks = fnmatch(filter, name, 0) == 0;
    char *dot = strchr(part, '.');
    for (int parts = 1; parts <= 2 && dot && !picks; parts++) {
        *dot = '\0';
        picks = fnmatch(filter, part, 0) == 0;
        *dot = '.';
        dot = strchr(dot + 1, '.');
    }
    free(part);
    return picks;
}

uint64_t name_shard(const char *workload, uint64_t count)
{
    return checksum_of(workload, strlen(workload)) % count;
}
