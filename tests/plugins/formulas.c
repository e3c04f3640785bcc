/* A suite that takes its signature and its FLOPs from the environment, and has no variant. */
#include <stdlib.h>

#include "assay.h"

static void write_ones(const struct assay_job *job)
{
    const struct assay_buffer *y = ASSAY_BUFFER(job, "y");
    for (size_t i = 0; i < y->count; i++)
        assay_set(y, i, 1);
}

static struct assay_suite suites[] = {
    {.name = "ones",
     .params = {{.name = "pad", .preset = "0", .max = 3}, {.name = "mode", .words = "a,b"}},
     .reference = write_ones},
};

__attribute__((constructor)) static void read_environment(void)
{
    suites[0].signature = getenv("SIGNATURE");
    suites[0].flops = getenv("FLOPS");
}

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_NONE);
