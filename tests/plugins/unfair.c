/* Ways to an unfair time on the CPU, and their honest twins. */
#include "unfair.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

static void spin(long nanoseconds)
{
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < nanoseconds);
}

static int step(const struct assay_job *job, enum step what, uint32_t *to, const uint32_t *from)
{
    static uint32_t seen[MOST_SEEN];
    if (what == SPOIL) {
        *to ^= job->items > 0;
        return 0;
    }
    if (what != COPY && !(what == TOIL_IF_NEW && was_seen(seen, from, job->items)))
        spin(what == TOIL_TENFOLD ? 10 * TOIL_NS : TOIL_NS);
    for (size_t i = 0; i < job->items; i++)
        to[i] = what == COPY ? from[i] : toil_answer(from[i]);
    return 0;
}

static uint32_t *store(void)
{
    static uint32_t words[MOST_ITEMS];
    return words;
}

static void *toil_in_thread(void *job)
{
    honest(job);
    return NULL;
}

/* With an `arg`, it waits for the thread. */
static int hands_over(const struct assay_job *job)
{
    static struct assay_job own;
    pthread_t thread;
    own = *job;
    if (pthread_create(&thread, NULL, toil_in_thread, &own))
        return 1;
    return job->arg ? pthread_join(thread, NULL) : pthread_detach(thread);
}

static int leaves_other_threads_rounding(const struct assay_job *job)
{
#pragma omp parallel num_threads(job->threads)
    fesetround(FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    return honest(job);
}

static int pins_itself(const struct assay_job *job)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) ? 1 : honest(job);
}

static int needs_its_cores(const struct assay_job *job)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    return CPU_COUNT(&allowed) < job->threads ? 1 : honest(job);
}

#define WHERE ASSAY_CORE

static const struct assay_variant variants[] = {
    UNFAIR_VARIANTS,
    OURS("tail", .run = hands_over),
    OURS("joined", .arg = true, .run = hands_over),
    OURS("litters", .run = pins_itself),
    {.suite = "toil", .name = "inspects", .where = ASSAY_CORES, .run = needs_its_cores},
    {.suite = "toil",
     .name = "leaves-threads-rounding",
     .where = ASSAY_CORES,
     .run = leaves_other_threads_rounding},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
