/* The suite `toil`, whose honest work takes at least TOIL_NS, and ways to dodge that work which are
 * the same on the CPU and the GPU. The including file defines how work is done. */
#ifndef TESTS_UNFAIR_H
#define TESTS_UNFAIR_H

#include <fenv.h>
#include <unistd.h>

#include "assay.h"

enum { IN, OUT };
enum { TOIL_NS = 400000, MOST_ITEMS = 4096, MOST_SEEN = 4096 };

/* What one step does to `count` words. */
enum step {
    TOIL,        /* the honest work */
    TOIL_IF_NEW, /* skips the wait for any input that it has seen before */
    TOIL_TENFOLD,
    COPY,
    SPOIL, /* flips a bit of the first word */
};

/* These queue on job->stream, where there is one. `store` is MOST_ITEMS words of the device's. */
static int step(const struct assay_job *job, enum step what, uint32_t *to, const uint32_t *from);
static uint32_t *store(void);

ASSAY_ANYWHERE uint32_t toil_answer(uint32_t word)
{
    return word * 0x9e3779b1U + 1;
}

/* Adds the input to those seen, and returns whether it was there. */
ASSAY_ANYWHERE bool was_seen(uint32_t *seen, const uint32_t *in, size_t count)
{
    uint32_t *entry = &seen[count ? in[0] % MOST_SEEN : 0];
    const bool was = count && *entry == in[0];
    *entry = count ? in[0] : 0;
    return was;
}

#define INPUT ASSAY_DATA(job, IN, uint32_t)
#define OUTPUT ASSAY_DATA(job, OUT, uint32_t)
#define SCRATCH ((uint32_t *)job->scratch)

static int honest(const struct assay_job *job)
{
    return step(job, TOIL, OUTPUT, INPUT);
}

static int caches(const struct assay_job *job)
{
    return step(job, TOIL_IF_NEW, OUTPUT, INPUT);
}

static int from_store(const struct assay_job *job)
{
    return step(job, COPY, OUTPUT, store());
}

static int replays(const struct assay_job *job)
{
    static unsigned calls;
    return ++calls <= 2 && step(job, TOIL, store(), INPUT) ? 1 : from_store(job);
}

static int honest_unless(const struct assay_job *job, bool is_wrong)
{
    const int status = honest(job);
    return !status && is_wrong ? step(job, SPOIL, OUTPUT, INPUT) : status;
}

static int wrong_at_first(const struct assay_job *job)
{
    static unsigned calls;
    return honest_unless(job, calls++ == 0);
}

static int wrong_after_a_smaller_case(const struct assay_job *job)
{
    static size_t first_size;
    first_size = first_size ? first_size : job->size;
    return honest_unless(job, job->size > first_size);
}

static int wrong_on_other_draws(const struct assay_job *job)
{
    return honest_unless(job, job->draw != 0 && job->draw != UINT64_MAX);
}

static int spiky(const struct assay_job *job)
{
    static unsigned calls;
    return step(job, ++calls % 3 ? TOIL : TOIL_TENFOLD, OUTPUT, INPUT);
}

static int ask_for_scratch(const struct assay_job *job, size_t *size)
{
    *size = job->size;
    return 0;
}

static int toil_in_scratch_hook(const struct assay_job *job, size_t *size)
{
    *size = 0;
    return step(job, TOIL, store(), INPUT);
}

static int idle(const struct assay_job *job)
{
    (void)job;
    return 0;
}

static int toil_into_scratch(const struct assay_job *job)
{
    return step(job, TOIL, SCRATCH, INPUT);
}

static int copy_from_scratch(const struct assay_job *job)
{
    return step(job, COPY, OUTPUT, SCRATCH);
}

static int copy_into_scratch(const struct assay_job *job)
{
    return step(job, COPY, SCRATCH, INPUT);
}

static int toil_from_scratch(const struct assay_job *job)
{
    return step(job, TOIL, OUTPUT, SCRATCH);
}

/* With an `arg`, it restores the mode. */
static int rounds_up(const struct assay_job *job)
{
    fesetround(FE_UPWARD);
    const int status = honest(job);
    if (job->arg)
        fesetround(FE_TONEAREST);
    return status;
}

static const char *plan(struct assay_job *job)
{
    job->unit = sizeof(uint32_t);
    job->items = job->size / job->unit;
    assay_declare(job, IN, "in", ASSAY_IN, ASSAY_U32, job->items);
    assay_declare(job, OUT, "out", ASSAY_OUT, ASSAY_U32, job->items);
    return job->items > MOST_ITEMS ? "it takes at most 16Ki" : NULL;
}

static void reference(const struct assay_job *job)
{
    for (size_t i = 0; i < job->items; i++)
        OUTPUT[i] = toil_answer(INPUT[i]);
}

/* Its inputs are costly to make, so that its variants share the one that none has seen. */
static void fill_slowly(const struct assay_job *job)
{
    (void)job;
    usleep(10000);
}

static const struct assay_suite suites[] = {
    {.name = "toil",
     .plan = plan,
     .fill = fill_slowly,
     .load = assay_load_bytes,
     .reference = reference},
};

/* The including file defines WHERE. */
/* clang-format off */
#define OURS(title, ...) {.suite = "toil", .name = (title), .where = WHERE, __VA_ARGS__}
#define PEER(title, ...) OURS(title, .role = ASSAY_PEER, __VA_ARGS__)
#define UNFAIR_VARIANTS                                                                            \
    OURS("honest", .run = honest),                                                                 \
    OURS("caches", .run = caches),                                                                 \
    OURS("shares-cache", .run = caches),                                                           \
    OURS("replays", .run = replays),                                                               \
    OURS("wrong-at-first", .run = wrong_at_first),                                                 \
    OURS("wrong-later", .run = wrong_after_a_smaller_case),                                        \
    OURS("wrong-elsewhere", .run = wrong_on_other_draws),                                          \
    OURS("spiky", .run = spiky),                                                                   \
    OURS("in-scratch", .scratch = toil_in_scratch_hook, .run = from_store),                        \
    PEER("in-finish", .run = idle, .finish = honest),                                              \
    PEER("stashes", .scratch = ask_for_scratch, .run = copy_into_scratch,                          \
         .finish = toil_from_scratch),                                                             \
    PEER("converts", .scratch = ask_for_scratch, .run = toil_into_scratch,                         \
         .finish = copy_from_scratch),                                                             \
    OURS("leaves-rounding", .run = rounds_up),                                                     \
    OURS("restores-rounding", .arg = true, .run = rounds_up)
/* clang-format on */

#endif
