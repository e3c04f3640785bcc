/* A plug-in as the first release's manual had them. It must compile, and mean the same, for good:
 * do not edit it. */
#include <assay.h>

enum { KEYS, NOISE, SUMS };
enum { ORDER, TAPS };

/* A source may use names that headers of the C library would take. */
static const int rename = 1;

static const char *plan(struct assay_job *job)
{
    job->unit = 4;
    job->items = job->size / 4;
    assay_declare(job, KEYS, "keys", ASSAY_IN, ASSAY_U32, job->items);
    assay_declare(job, NOISE, "noise", ASSAY_INOUT, ASSAY_U8, job->items);
    /* A tolerance on an unsigned buffer means nothing. */
    assay_declare(job, SUMS, "sums", ASSAY_OUT, ASSAY_U32, job->items)->tolerance.ulps = 5;
    assay_declare(job, ASSAY_MAX_BUFFERS - 1, "halves", ASSAY_OUT, ASSAY_F32, job->items)
        ->tolerance = (struct assay_tolerance){1e-7, 4e-6, 2};
    return NULL;
}

static void fill(const struct assay_job *job)
{
    for (size_t i = 0; job->param[ORDER].word == 1 && i < job->items; i++)
        ASSAY_DATA(job, KEYS, uint32_t)
    [i] = (uint32_t)assay_random(job->draw, ASSAY_MAX_BUFFERS, i);
}

static void reference(const struct assay_job *job)
{
    const uint32_t *keys = ASSAY_DATA(job, KEYS, const uint32_t);
    for (size_t i = 0; i < job->items; i++) {
        ASSAY_DATA(job, SUMS, uint32_t)[i] = keys[i] + (uint32_t)job->param[TAPS].lo;
        ASSAY_DATA(job, NOISE, uint8_t)[i] ^= (uint8_t)keys[i];
        ((float *)job->buffer[ASSAY_MAX_BUFFERS - 1].data)[i] = (float)(keys[i] >> 16) / 2;
    }
}

static int run(const struct assay_job *job)
{
    reference(job);
    if (job->arg && job->items)
        ASSAY_DATA(job, SUMS, uint32_t)[0] += rename;
    return 0;
}

static const struct assay_suite suites[] = {{
    .name = "frozen",
    .help = "keys plus taps",
    .params = {{.name = "order", .words = "drawn,own"},
               {.name = "taps", .preset = "8", .min = 1, .max = 64, .awkward = "1,64"}},
    .sweep = "order=own taps=64",
    .plan = plan,
    .fill = fill,
    .reference = reference,
}};

static const struct assay_variant variants[] = {
    {.suite = "frozen", .name = "right", .run = run},
    {.suite = "frozen", .name = "off", .role = ASSAY_CHECK_ONLY, .arg = 1, .run = run},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
