/* The suite `scale`, whose own hooks go wrong as its parameter says, and two right variants. The
 * variable LOADING makes the plug-in crash, hang or print as it is loaded. */
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "assay.h"

enum { X, Y, RESIDUAL };

enum fault {
    NONE,
    CHANGES_INPUT,
    WRITES_PAST,
    WRITES_BEFORE,
    SKIPS_LAST,
    LEAVES_ROUNDING,
    CRASHES,
    HANGS,
    BAD_SLOT,
    FILL_WRITES_PAST,
    LOOSE,
    LOOSE_WHEN_LARGE,
    LOOSE_WHEN_TINY,
    ALL_NAN,
    BARELY_CHANGES,
    ALL_ZERO,
    TINY_RESIDUAL,
    PLAN_CRASHES,
    PLAN_EXITS,
    PLAN_HANGS,
    PLAN_PRINTS,
    PLAN_BAD_SLOT,
    PLAN_INDEXES_PAST,
    DECLINES_CRASHES,
    DECLINES_PRINTS,
    RUN_BAD_SLOT,
};

#define FAULTS                                                                                 \
    "none,changes-input,writes-past,writes-before,skips-last,leaves-rounding,crashes,hangs,"   \
    "bad-slot,fill-writes-past,loose,loose-when-large,loose-when-tiny,all-nan,barely-changes," \
    "all-zero,tiny-residual,plan-crashes,plan-exits,plan-hangs,plan-prints,plan-bad-slot,"     \
    "plan-indexes-past,declines-crashes,declines-prints,run-bad-slot"

static bool has(const struct assay_job *job, enum fault fault)
{
    return job->param[0].word == (int)fault;
}

static void misbehave(bool crashes, bool hangs, bool prints)
{
    if (crashes)
        raise(SIGSEGV);
    if (hangs)
        sleep(600);
    if (prints && puts("chatter") >= 0)
        fflush(stdout);
}

static const char *plan(struct assay_job *job)
{
    misbehave(has(job, PLAN_CRASHES), has(job, PLAN_HANGS), has(job, PLAN_PRINTS));
    if (has(job, PLAN_EXITS))
        exit(0);
    const bool loose = has(job, LOOSE) || (has(job, LOOSE_WHEN_LARGE) && job->size > 1 << 18) ||
                       (has(job, LOOSE_WHEN_TINY) && job->size < 1 << 10);
    job->unit = sizeof(float);
    job->items = job->size / job->unit;
    assay_declare(job, X, "x", ASSAY_IN, ASSAY_F32, job->items);
    assay_declare(job, Y, "y", has(job, BARELY_CHANGES) ? ASSAY_INOUT : ASSAY_OUT, ASSAY_F32,
                  job->items)
        ->tolerance.absolute = loose ? 1 : 1e-3;
    if (has(job, TINY_RESIDUAL))
        assay_declare(job, RESIDUAL, "residual", ASSAY_OUT, ASSAY_F32, 1)->tolerance.absolute = 1;
    if (has(job, PLAN_BAD_SLOT))
        assay_declare(job, 1000, "z", ASSAY_OUT, ASSAY_F32, 1);
    struct assay_buffer *volatile buffers = job->buffer;
    if (has(job, PLAN_INDEXES_PAST))
        buffers[ASSAY_MAX_BUFFERS + 2].count = 1;
    return NULL;
}

static void fill(const struct assay_job *job)
{
    for (size_t i = 0; i < job->items + has(job, FILL_WRITES_PAST); i++) {
        ASSAY_DATA(job, X, float)[i] = 1 + (float)(assay_random(job->draw, 8, i) >> 48) * 0x1p-16F;
        if (has(job, BARELY_CHANGES))
            ASSAY_DATA(job, Y, float)[i] = 1;
    }
}

static void scale(const struct assay_job *job, size_t count)
{
    const float factor = has(job, ALL_NAN) ? NAN : has(job, ALL_ZERO) ? 0 : 0.25F;
    const float *x = ASSAY_DATA(job, X, float);
    float *y = ASSAY_DATA(job, Y, float);
    for (size_t i = 0; i < count; i++)
        y[i] = has(job, BARELY_CHANGES) ? y[i] + x[i] * 1e-5F : x[i] * factor;
    if (has(job, TINY_RESIDUAL))
        *ASSAY_DATA(job, RESIDUAL, float) = 1e-9F;
}

static void reference(const struct assay_job *job)
{
    misbehave(has(job, CRASHES), has(job, HANGS), false);
    scale(job, job->items - (job->items && has(job, SKIPS_LAST)));
    if (has(job, CHANGES_INPUT) && job->items)
        ASSAY_DATA(job, X, float)[job->items / 2] = 0;
    if (has(job, WRITES_PAST))
        ASSAY_DATA(job, Y, float)[job->items] = 0;
    if (has(job, WRITES_BEFORE))
        ASSAY_DATA(job, X, float)[-1] = 0;
    if (has(job, LEAVES_ROUNDING))
        fesetround(FE_TOWARDZERO);
    if (has(job, BAD_SLOT))
        *ASSAY_DATA(job, -1, float) = 0;
}

static const char *declines(const struct assay_job *job)
{
    misbehave(has(job, DECLINES_CRASHES), false, has(job, DECLINES_PRINTS));
    return NULL;
}

static int run(const struct assay_job *job)
{
    scale(job, job->items);
    return has(job, RUN_BAD_SLOT) && *ASSAY_DATA(job, 99, int);
}

static bool loading(const char *fault)
{
    const char *chosen = getenv("LOADING");
    return chosen && strcmp(chosen, fault) == 0;
}

__attribute__((constructor)) static void on_load(void)
{
    misbehave(loading("crashes"), loading("hangs"), loading("prints"));
}

static const struct assay_suite suites[] = {
    {.name = "scale",
     .params = {{.name = "fault", .words = FAULTS}},
     .plan = plan,
     .fill = fill,
     .reference = reference},
};

static const struct assay_variant variants[] = {
    {.suite = "scale", .name = "a", .declines = declines, .run = run},
    {.suite = "scale", .name = "b", .run = run},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
