/* Suites that copy bytes, and variants that a test steers by files in the current folder. */
#include <inttypes.h>
#include <unistd.h>

#include "assay.h"
#include "diary.h"

enum { IN, OUT };
enum { N, COLOUR };

static const char *plan(struct assay_job *job)
{
    job->items = job->size;
    assay_declare(job, IN, "in", ASSAY_IN, ASSAY_U8, job->items);
    assay_declare(job, OUT, "out", ASSAY_OUT, ASSAY_U8, job->items);
    return NULL;
}

static const char *plan_vast(struct assay_job *job)
{
    job->unit = 4;
    job->items = job->size / 4;
    assay_declare(job, OUT, "out", ASSAY_OUT, ASSAY_U8, (size_t)1 << 50);
    return NULL;
}

static void reference(const struct assay_job *job)
{
    memcpy(job->buffer[OUT].data, job->buffer[IN].data, job->items);
}

static const char *vouch(void)
{
    return access("refuted", F_OK) ? NULL : "the copy of \033[31mabc differs";
}

static int copy(const struct assay_job *job)
{
    reference(job);
    return 0;
}

/* Holds the call, with a child process beside it, for as long as the file stall-N exists. */
static void stall(uint64_t n)
{
    char name[32];
    snprintf(name, sizeof name, "stall-%" PRIu64, n);
    if (access(name, F_OK))
        return;
    pid_t child = fork();
    if (child)
        diary("stalled %d %d", (int)getpid(), (int)child);
    while (access(name, F_OK) == 0)
        usleep(1000);
    if (!child)
        _exit(0);
}

static int copy_and_tell(const struct assay_job *job)
{
    diary("call %zu %" PRIu64 " %d %u", job->size, job->param[N].lo, job->param[COLOUR].word,
          job->misalign);
    stall(job->param[N].lo);
    return copy(job);
}

static bool is_slow;

static int choose_pace(void)
{
    diary("setup");
    is_slow = access("slow", F_OK) == 0 || unlink("slow-once") == 0;
    return 0;
}

static int copy_at_pace(const struct assay_job *job)
{
    if (is_slow)
        usleep(20000);
    return copy(job);
}

static int copy_badly(const struct assay_job *job)
{
    reference(job);
    if (job->size >= 1000 && job->param[N].lo >= 7 && job->param[COLOUR].word == 2)
        ASSAY_DATA(job, OUT, uint8_t)[0] ^= 1;
    return 0;
}

static int copy_unless_q(const struct assay_job *job)
{
    reference(job);
    if (job->file && memchr(job->buffer[IN].data, 'q', job->items))
        ASSAY_DATA(job, OUT, uint8_t)[0] ^= 1;
    return 0;
}

static int ask_for_scratch(const struct assay_job *job, size_t *size)
{
    *size = job->size;
    return 0;
}

static int overrun_scratch(const struct assay_job *job)
{
    memset(job->scratch, 0, job->scratch_size + 1);
    return copy(job);
}

static const char *decline(const struct assay_job *job)
{
    (void)job;
    return "it would rather not";
}

static int fail_to_set_up(void)
{
    return 3;
}

static const struct assay_suite suites[] = {
    {.name = "copy",
     .params = {{.name = "n", .max = 100000, .awkward = "5,99,4000"},
                {.name = "colour", .words = "red,green,blue"}},
     .plan = plan,
     .load = assay_load_bytes,
     .reference = reference,
     .vouch = vouch},
    {.name = "both", .plan = plan, .reference = reference},
    {.name = "vast", .huge = "size=16Gi", .plan = plan_vast, .reference = reference},
};

static const struct assay_variant variants[] = {
    {.suite = "copy", .name = "tells", .run = copy_and_tell},
    {.suite = "copy", .name = "paced", .setup = choose_pace, .run = copy_at_pace},
    {.suite = "copy", .name = "picky", .run = copy_badly},
    {.suite = "copy", .name = "no-q", .run = copy_unless_q},
    {.suite = "copy", .name = "overruns", .scratch = ask_for_scratch, .run = overrun_scratch},
    {.suite = "copy", .name = "declines", .declines = decline, .run = copy},
    {.suite = "copy", .name = "unready", .setup = fail_to_set_up, .run = copy},
    {.suite = "both", .name = "host", .run = copy},
    /* It is only ever selected where no GPU is to be had. */
    {.suite = "both", .name = "gpu", .where = ASSAY_CUDA, .run = copy},
    {.suite = "hash32",
     .name = "guest",
     .role = ASSAY_CHECK_ONLY,
     .declines = decline,
     .run = copy},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
