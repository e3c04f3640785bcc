/* For tolerances: parameters give the bits that the reference and the variant each write. */
#include "assay.h"

enum { TYPE, BOUND, WANT, GOT };

static const char *plan(struct assay_job *job)
{
    static const struct assay_tolerance bounds[] = {
        {.ulps = 0}, {.absolute = 0.5}, {.relative = 0.25}, {.ulps = 2}, {.ulps = UINT64_MAX}};
    static const enum assay_type types[] = {ASSAY_F32, ASSAY_F64, ASSAY_U32};
    job->items = 1;
    assay_declare(job, 0, "out", ASSAY_OUT, types[job->param[TYPE].word], 1)->tolerance =
        bounds[job->param[BOUND].word];
    return NULL;
}

static void store(const struct assay_job *job, int param)
{
    memcpy(job->buffer[0].data, &job->param[param].lo, assay_bytes(&job->buffer[0]));
}

static void reference(const struct assay_job *job)
{
    store(job, WANT);
}

static int run(const struct assay_job *job)
{
    if (job->arg)
        store(job, GOT);
    return 0;
}

static const struct assay_suite suites[] = {
    {.name = "reals",
     .params = {{.name = "type", .words = "f,d,I"},
                {.name = "bound", .words = "exact,absolute,relative,ulps,widest"},
                {.name = "want", .max = UINT64_MAX},
                {.name = "got", .max = UINT64_MAX}},
     .plan = plan,
     .reference = reference},
};

static const struct assay_variant variants[] = {
    {.suite = "reals", .name = "writes", .arg = true, .run = run},
    {.suite = "reals", .name = "idles", .run = run},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
