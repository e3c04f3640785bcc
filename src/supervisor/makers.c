#include "supervisor/makers.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/machine.h"
#include "supervisor/standing.h"
#include "worker/trace.h"

/* With fewer, two references at once would slow each other. */
enum { FEWEST_CORES = 8 };

/* That the worker may use while a maker times a reference. The two makers of a large workload share
 * the rest. */
enum { WORKER_CORES = 2 };

/* Up to this cost, making an example takes no longer than handing it over. */
enum { SMALL_COST = 4 << 20 };

/* A hook that takes longer may hang, and the worker is to find that out. */
#define PATIENCE_SECONDS 10

static const struct duty {
    enum sampling sampling; /* of the reference, in the workloads that it serves */
    int example;
} duties[MAKERS] = {
    {SAMPLED_ONCE, OWN_EXAMPLE},
    {SAMPLED_ONCE, UNSEEN_EXAMPLE},
    {SAMPLED_BRIEFLY, UNSEEN_EXAMPLE},
};

static bool serves(const struct duty *duty, const struct selected *selected)
{
    return !selected->skip && !standing_may_be_needed(selected) &&
           selected->traffic.cost > SMALL_COST &&
           (duty->example == OWN_EXAMPLE || selected->traffic.read) &&
           selected_sampling(selected, &reference_variant) == duty->sampling;
}

/* The first from `from` on, or NULL. */
static const struct selected *
next_served(const struct duty *duty, const struct selection *selection, const struct selected *from)
{
    for (; from < selection->workloads.at + selection->workloads.count; from++) {
        if (serves(duty, from))
            return from;
    }
    return NULL;
}

static bool has_work(const struct selection *selection)
{
    for (const struct duty *duty = duties; duty < duties + MAKERS; duty++) {
        if (next_served(duty, selection, selection->workloads.at))
            return true;
    }
    return false;
}

/* Makers keep their memory from one workload to the next, so all must leave room for them. */
static bool has_room(const struct selection *selection)
{
    const uint64_t room = machine_memory() / 2;
    LIST_EACH(selected, &selection->workloads) {
        if (room_need(&selected->traffic, 2 * EXAMPLES, true) > room)
            return false;
    }
    return true;
}

static void order_workload(struct maker *maker, const struct selected *selected)
{
    maker->ordered = selected;
    maker->is_made = false;
    if (!selected) {
        link_doom(&maker->link);
        return;
    }
    char *name = case_name(&selected->workload, &reference_variant);
    link_tell(&maker->link, (struct order){.mode = MODE_MAKE,
                                           .name = name,
                                           .unseen = maker->duty->example == UNSEEN_EXAMPLE,
                                           .cores = (machine_cores() - WORKER_CORES) / EXAMPLES});
    free(name);
}

void makers_start(struct makers *makers, const struct session *session)
{
    const struct selection *selection = session->selection;
    /* Python is slow to start, and so are the many files of a ranking. */
    if (!has_work(selection) || machine_cores() < FEWEST_CORES || !has_room(selection) ||
        trace_is_profiled() || plugins_have_python(&selection->registry.plugins) ||
        selection->request->ranks ||
        (makers->printed = memfd_create("assay-makers", MFD_CLOEXEC)) < 0)
        return;
    makers->session = session;
    for (const struct duty *duty = duties; duty < duties + MAKERS && makers->session; duty++) {
        const struct selected *first = next_served(duty, selection, selection->workloads.at);
        if (!first)
            continue;
        struct maker *maker = &makers->at[makers->count++];
        *maker = (struct maker){.duty = duty,
                                .link = {.gpu = -1,
                                         .plugins = &selection->registry.plugins,
                                         .input = &selection->input,
                                         .is_maker = true,
                                         .output = makers->printed}};
        if (link_launch(&maker->link))
            makers_stop(makers);
        else
            order_workload(maker, first);
    }
}

/* Returns whether all is well. What a hook prints must reach the user, so the worker is to run that
 * hook again. */
static bool await_example(const struct makers *makers, struct maker *maker)
{
    const double seconds =
        fmin(session_timeout(makers->session->timeout, &maker->ordered->traffic), PATIENCE_SECONDS);
    struct answer answer = {};
    const bool is_well = !link_start(&maker->link) && !link_await(&maker->link, seconds, &answer) &&
                         answer.result == RIGHT_ANSWER;
    maker->made = answer.made;
    maker->is_made = true;
    answer_free(&answer);
    return is_well && lseek(makers->printed, 0, SEEK_END) == 0;
}

/* Waits for those that make this workload, and for a case on the host until all are still. */
static bool await_makers(struct makers *makers, const struct selected *selected, bool on_host)
{
    LIST_EACH(maker, makers) {
        if (!maker->ordered && on_host)
            link_kill(&maker->link);
        if (maker->ordered && !maker->is_made && (on_host || maker->ordered == selected) &&
            !await_example(makers, maker))
            return false;
    }
    return true;
}

/* Among the workload's variants after that one. */
static bool has_host_case_after(const struct selected *selected, size_t variant)
{
    for (size_t i = variant + 1; i < selected->variants.count; i++) {
        if (selected->variants.at[i]->where != ASSAY_CUDA)
            return true;
    }
    return false;
}

void makers_before_case(struct makers *makers, const struct selected *selected,
                        const struct assay_variant *variant, struct order *order)
{
    if (!await_makers(makers, selected, variant->where != ASSAY_CUDA))
        makers_stop(makers);
    LIST_EACH(maker, makers) {
        if (maker->ordered && !maker->is_made && maker->duty->example == OWN_EXAMPLE)
            order->cores = WORKER_CORES;
        if (maker->ordered != selected)
            continue;
        order->made[maker->duty->example] = maker->made;
        order->uploads = !makers->session->no_gpu && session_uses_gpu(selected);
        order->gpu_will_do = order->uploads && selected_is_for_gpu(selected);
        /* Only once: a variant may come to remember the unseen input. */
        maker->made = (struct handover){};
    }
}

void makers_after_case(struct makers *makers, const struct selected *selected, size_t variant)
{
    LIST_EACH(maker, makers) {
        if (maker->ordered == selected && maker->is_made && !has_host_case_after(selected, variant))
            order_workload(maker,
                           next_served(maker->duty, makers->session->selection, selected + 1));
    }
}

void makers_stop(struct makers *makers)
{
    if (!makers->session)
        return;
    LIST_EACH(maker, makers) {
        link_kill(&maker->link);
        link_close(&maker->link);
    }
    close(makers->printed);
    *makers = (struct makers){};
}
