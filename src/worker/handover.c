#include "worker/handover.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "worker/example.h"
#include "worker/judge.h"
#include "worker/leftovers.h"
#include "worker/unseen.h"
#include "worker/weakness.h"

/* A reference that kept one core busy from start to end lost no time to other work. */
static bool ran_undisturbed(const struct example *example)
{
    return example->reference_cores > 0.98 && example->reference_cores < 1.1;
}

/* Whether the host will read the workload's own example, even if all variants run on a GPU. */
static bool is_read_on_host(const struct workspace *workspace, const struct example *own)
{
    char *weakness = weakness_of(workspace, own);
    const bool is_read = weakness || own->is_untimed || workspace->special;
    free(weakness);
    return is_read;
}

struct answer handover_make(struct workspace *workspace, const struct order *order)
{
    struct answer answer = {};
    if (order->unseen && !example_can_vary(workspace))
        return answer;
    struct example *example = example_get(
        workspace, order->unseen ? unseen_draw() : workspace->job.draw, ON_HOST, &answer);
    if (!example)
        return answer;
    /* A maker sees no GPU, so a hook that looked for one may have given up without a word. */
    if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
        return answer_of(SKIPPED_CASE, BLAME_SUITE, text_copy("its hooks use the GPU"));

    example->is_untimed = !ran_undisturbed(example);
    example->needs_host =
        judge_is_needed(&workspace->job) || (!order->unseen && is_read_on_host(workspace, example));
    if (!order->unseen)
        example_own_checksum(workspace);
    /* Lets the supervisor's other workers read this process, where Yama would not. */
    prctl(PR_SET_PTRACER, getppid());
    answer.made = (struct handover){getpid(), example};
    return answer;
}

static struct example *take(struct workspace *workspace, struct handover handover, bool gpu_will_do)
{
    struct example made;
    const struct origin origin = {handover.maker, (const uint8_t *)handover.example};
    if (host_upload(NULL, &made, origin, sizeof made))
        return NULL;
    made.is_only_on_gpu = made.uploaded = gpu_will_do && !made.needs_host;
    const enum side side = made.uploaded ? ON_GPU : ON_HOST;
    struct example *example = example_slot(workspace, made.draw);
    example->made = false;
    if (example_lay_out(workspace, example, side) ||
        workspace_upload(workspace, side, &example->initial[side], handover.maker, made.initial) ||
        workspace_upload(workspace, side, &example->expected[side], handover.maker, made.expected))
        return NULL;
    memcpy(made.initial, example->initial, sizeof made.initial);
    memcpy(made.expected, example->expected, sizeof made.expected);
    *example = made;
    if (made.is_only_on_gpu) {
        memset(example->initial[ON_HOST].buffer, 0, sizeof made.initial->buffer);
        memset(example->expected[ON_HOST].buffer, 0, sizeof made.expected->buffer);
    }
    return example;
}

void handover_take(struct workspace *workspace, const struct order *order)
{
    if (!order->made[OWN_EXAMPLE].maker && !order->made[UNSEEN_EXAMPLE].maker)
        return;
    for (int i = 0; i < EXAMPLES; i++) {
        if (!order->made[i].maker || (i == UNSEEN_EXAMPLE && workspace->lean))
            continue;
        const struct example *example = take(workspace, order->made[i], order->gpu_will_do);
        struct answer failure = {};
        /* Uploading takes all cores, so it must be over before the makers go on. A failure shows
         * again in the first case that needs the GPU. */
        if (example && order->uploads)
            example_get(workspace, example->draw, ON_GPU, &failure);
        answer_free(&failure);
    }
    leftovers_end_pool();
}
