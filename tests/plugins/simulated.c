/* A copy on the GPU of ../simulated_gpu.c, whose kernel takes TIME ns. */
#include "../simulated_gpu.h"
#include "assay.h"

#ifndef TIME
#define TIME 4000
#endif

static void reference(const struct assay_job *job)
{
    memcpy(job->buffer[1].data, job->buffer[0].data, assay_bytes(&job->buffer[0]));
}

static int one(const struct assay_job *job)
{
    job->stream->launch("copy", TIME, 0);
    reference(job);
    return 0;
}

static int three(const struct assay_job *job)
{
    job->stream->launch(NULL, 500, 0);
    job->stream->launch("spills", 2000, 256);
    return one(job);
}

/* Quicker than `one`, except while it is recorded. */
static int large_grid(const struct assay_job *job)
{
    job->stream->launch("large_grid", TIME - 400, 0);
    reference(job);
    return 0;
}

static int remembers(const struct assay_job *job)
{
    static uint64_t last_first;
    const uint64_t first = *(const uint64_t *)job->buffer[0].data;
    job->stream->launch("copy", first == last_first ? TIME / 4 : 2 * TIME, 0);
    last_first = first;
    reference(job);
    return 0;
}

static const struct assay_suite suites[] = {
    {.name = "copy",
     .reference = reference,
     .signature = "x: u64[n] ~ bits -> y: u64[n]; n >= 1, n <= 400000",
     .shapes = "n=512"},
    {.name = "heavy",
     .reference = reference,
     .signature = "x: f32[n] -> y: f32[n]",
     .flops = "100000 * n",
     .shapes = "n=1000"},
};

static const struct assay_variant variants[] = {
    {.suite = "copy", .name = "one", .where = ASSAY_CUDA, .run = one},
    {.suite = "copy", .name = "three", .where = ASSAY_CUDA, .run = three},
    {.suite = "copy", .name = "large-grid", .where = ASSAY_CUDA, .run = large_grid},
    {.suite = "copy", .name = "remembers", .where = ASSAY_CUDA, .run = remembers},
    {.suite = "heavy", .name = "one", .where = ASSAY_CUDA, .run = one},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
