/* A plug-in for trying the regression check: TRIAL_ROUNDS sets how long trial.cpu takes. */
#include "trial.h"

#include "assay.h"

enum { IN, OUT };

static const char *plan(struct assay_job *job)
{
    job->unit = sizeof(uint32_t);
    job->items = job->size / job->unit;
    assay_declare(job, IN, "in", ASSAY_IN, ASSAY_U32, job->items);
    assay_declare(job, OUT, "out", ASSAY_OUT, ASSAY_U32, job->items);
    return NULL;
}

static void reference(const struct assay_job *job)
{
    memcpy(job->buffer[OUT].data, job->buffer[IN].data, assay_bytes(&job->buffer[IN]));
}

static int run(const struct assay_job *job)
{
    unsigned rounds = trial_rounds();
    for (size_t i = 0; i < job->items; i++)
        ASSAY_DATA(job, OUT, uint32_t)[i] = trial_detour(ASSAY_DATA(job, IN, uint32_t)[i], rounds);
    return 0;
}

static const struct assay_suite suites[] = {
    {.name = "trial",
     .help = "a copy that takes as long as TRIAL_ROUNDS says",
     .plan = plan,
     .reference = reference},
};

static const struct assay_variant variants[] = {{.suite = "trial", .name = "cpu", .run = run}};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
