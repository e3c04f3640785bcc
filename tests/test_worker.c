/* A worker on a device that lacks something, or fails: neither is the variant's fault. */
#include "plugin/registry.h"
#include "suites/modules.h"
#include "supervisor/room.h"
#include "tap.h"
#include "worker/worker.h"

static const char *plan(struct assay_job *job)
{
    assay_declare(job, 0, "in", ASSAY_IN, ASSAY_U8, job->size);
    assay_declare(job, 1, "out", ASSAY_OUT, ASSAY_U8, job->size);
    return NULL;
}

static void reference(const struct assay_job *job)
{
    memcpy(job->buffer[1].data, job->buffer[0].data, job->size);
}

static int copy(const struct assay_job *job)
{
    reference(job);
    return 0;
}

/* Repeats its second answer for good. */
static int keeps(const struct assay_job *job)
{
    static uint8_t kept[64];
    static unsigned calls;
    if (calls++ < 2)
        memcpy(kept, job->buffer[0].data, sizeof kept);
    memcpy(job->buffer[1].data, kept, sizeof kept);
    return 0;
}

static const struct assay_suite suites[] = {{.name = "copy", .plan = plan, .reference = reference}};
static const struct assay_variant variants[] = {{.suite = "copy", .name = "right", .run = copy},
                                                {.suite = "copy", .name = "keeps", .run = keeps}};
static const struct assay_module module = {ASSAY_ABI, ASSAY_ALL(suites), ASSAY_ALL(variants)};
const struct assay_module *const builtin_modules[] = {&module, NULL};

static void *refuse_fence(struct device *)
{
    error_set("no pages to map");
    return NULL;
}

static void test_device(struct worker *worker)
{
    const struct order order = {.mode = MODE_CHECK, .name = "copy.right.size=64"};
    struct device *host = must(worker->workspace.device[ON_HOST]);
    const struct device_ops *usual = host->ops;
    struct device_ops failing = *usual;
    failing.fence = refuse_fence;
    host->ops = &failing;

    struct answer answer = worker_serve(worker, &order);
    tap_ok(answer_failed(&answer) && answer.blame == BLAME_MACHINE &&
               strcmp(answer.message, "no pages to map") == 0,
           "the harness's own trouble is blamed on the machine");
    answer_free(&answer);

    host->can_fence = false;
    answer = worker_serve(worker, &order);
    tap_ok(answer.result == RIGHT_ANSWER && answer.unfenced,
           "a device that cannot fence skips the unmapped pages, and says so");
    answer_free(&answer);
    host->ops = usual;
}

static void test_lean(struct worker *worker)
{
    struct order order = {.mode = MODE_TIME, .name = "copy.right.size=64.draw=1", .lean = true};
    struct answer answer = worker_serve(worker, &order);
    tap_ok(answer.result == RIGHT_ANSWER && !worker->workspace.other.initial[ON_HOST].base,
           "where memory is short, one input is held at a time");
    answer_free(&answer);

    order.name = "copy.keeps.size=64.draw=1";
    answer = worker_serve(worker, &order);
    tap_ok(answer.result == WRONG_ANSWER && answer.draw != 1, "and a kept answer still fails");
    answer_free(&answer);
}

static void test_room(void)
{
    const uint64_t gib = (uint64_t)1 << 30;
    const struct room apart = room_with_gpu(8 * gib, 8 * gib, false);
    const struct room shared = room_with_gpu(8 * gib, 8 * gib, true);
    tap_ok(apart.host == 8 * gib && apart.gpu > 7 * gib, "a GPU's own memory adds to the host's");
    tap_ok(shared.host + shared.gpu <= 8 * gib && shared.gpu > 3 * gib,
           "memory that they share counts once");
}

int main(void)
{
    struct registry registry;
    struct worker worker = {.registry = &registry};
    if (tap_ok(!registry_open(&registry, &(text_list){}) && !worker_open(&worker, -1, NULL),
               "a worker opens")) {
        test_device(&worker);
        test_lean(&worker);
    }
    worker_close(&worker);
    registry_close(&registry);
    test_room();
    return tap_done();
}
