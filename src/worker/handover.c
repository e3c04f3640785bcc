#include "worker/handover.h"

#include <dlfcn.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "worker/example.h"
#include "worker/leftovers.h"
#include "worker/unseen.h"

/* A reference that kept one core busy from start to end lost no time to other work. */
static bool ran_undisturbed(const struct example *example)
{
    return example->reference_cores > 0.98 && example->reference_cores < 1.1;
}

struct answer handover_make(struct workspace *workspace, const struct order *order)
{
    struct answer answer = {0};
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
    if (!order->unseen)
        example_own_checksum(workspace);
    /* Lets the supervisor's other workers read this process, where Yama would not. */
    prctl(PR_SET_PTRACER, getppid());
    answer.made = (struct handover){getpid(), example};
    return answer;
}

static bool read_maker(pid_t maker, void *to, const void *from, size_t size)
{
    return process_vm_readv(maker, &(struct iovec){to, size}, 1,
                            &(struct iovec){(void *)from, size}, 1, 0) == (ssize_t)size;
}

static bool read_arena(const struct workspace *workspace, pid_t maker, const struct arena *to,
                       const struct arena *from)
{
    enum { PIECE = 2 << 20 };
    bool is_whole = true;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (!to->buffer[i])
            continue;
        const size_t size = assay_bytes(&workspace->job.buffer[i]);
#pragma omp parallel for schedule(static) reduction(&& : is_whole)
        for (size_t at = 0; at < size; at += PIECE)
            is_whole = is_whole && read_maker(maker, to->buffer[i] + at, from->buffer[i] + at,
                                              MIN(PIECE, size - at));
    }
    return is_whole;
}

static struct example *take(struct workspace *workspace, struct handover handover)
{
    struct example made;
    if (!read_maker(handover.maker, &made, handover.example, sizeof made))
        return NULL;
    struct example *example = example_slot(workspace, made.draw);
    example->made = false;
    if (example_lay_out(workspace, example, ON_HOST) ||
        !read_arena(workspace, handover.maker, example->initial, made.initial) ||
        !read_arena(workspace, handover.maker, example->expected, made.expected))
        return NULL;
    memcpy(made.initial, example->initial, sizeof made.initial);
    memcpy(made.expected, example->expected, sizeof made.expected);
    *example = made;
    return example;
}

void handover_take(struct workspace *workspace, const struct order *order)
{
    if (!order->made[0].maker)
        return;
    for (int i = 0; i < (workspace->lean ? 1 : MAKERS) && order->made[i].maker; i++) {
        const struct example *example = take(workspace, order->made[i]);
        struct answer failure = {0};
        /* Uploading takes all cores, so it must be over before the makers go on. A failure shows
         * again in the first case that needs the GPU. */
        if (example && order->uploads)
            example_get(workspace, example->draw, ON_GPU, &failure);
        answer_free(&failure);
    }
    leftovers_end_pool();
}
