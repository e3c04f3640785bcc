#include "supervisor/makers.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/machine.h"
#include "supervisor/standing.h"
#include "worker/trace.h"

/* With fewer, two references at once would slow each other. */
enum { FEWEST_CORES = 8 };

/* That the worker may use while makers are at work. */
enum { WORKER_CORES = 2 };

/* A hook that takes longer may hang, and the worker is to find that out. */
#define PATIENCE_SECONDS 10

static bool is_large(const struct selected *selected)
{
    return !selected->skip && !standing_may_be_needed(selected) &&
           selected_sampling(selected, &reference_variant) == SAMPLED_ONCE;
}

/* The first from `from` on, or NULL. */
static const struct selected *next_large(const struct selection *selection,
                                         const struct selected *from)
{
    for (; from < selection->workloads.at + selection->workloads.count; from++) {
        if (is_large(from))
            return from;
    }
    return NULL;
}

/* Makers keep their memory from one workload to the next, so all must leave room for them. */
static bool has_room(const struct selection *selection)
{
    const uint64_t room = machine_memory() / 2;
    LIST_EACH(selected, &selection->workloads) {
        if (room_need(&selected->traffic, 2 * MAKERS, true) > room)
            return false;
    }
    return true;
}

static void order_workload(struct makers *makers, const struct selected *selected)
{
    if (!selected) {
        makers_stop(makers);
        return;
    }
    makers->ordered = selected;
    makers->is_made = false;
    char *name = case_name(&selected->workload, &reference_variant);
    const int cores = (machine_cores() - WORKER_CORES) / MAKERS;
    for (int i = 0; i < MAKERS; i++)
        link_tell(&makers->link[i],
                  (struct order){.mode = MODE_MAKE, .name = name, .unseen = i, .cores = cores});
    free(name);
}

void makers_start(struct makers *makers, const struct session *session)
{
    const struct selection *selection = session->selection;
    const struct selected *first = next_large(selection, selection->workloads.at);
    /* Python is slow to start, and so are the many files of a ranking. */
    if (!first || machine_cores() < FEWEST_CORES || !has_room(selection) || trace_is_profiled() ||
        plugins_have_python(&selection->registry.plugins) || selection->request->ranks ||
        (makers->printed = memfd_create("assay-makers", MFD_CLOEXEC)) < 0)
        return;
    makers->session = session;
    int status = 0;
    for (int i = 0; i < MAKERS && !status; i++) {
        makers->link[i] = (struct link){.gpu = -1,
                                        .plugins = &selection->registry.plugins,
                                        .input = &selection->input,
                                        .is_maker = true,
                                        .output = makers->printed};
        status = link_launch(&makers->link[i]);
    }
    for (int i = 0; i < MAKERS && !status; i++)
        status = link_start(&makers->link[i]);
    order_workload(makers, status ? NULL : first);
}

/* What a hook prints must reach the user, so the worker runs that hook again. */
static void await_examples(struct makers *makers)
{
    const double seconds = fmin(
        session_timeout(makers->session->timeout, &makers->ordered->traffic), PATIENCE_SECONDS);
    bool is_well = true;
    for (int i = 0; i < MAKERS && is_well; i++) {
        struct answer answer;
        is_well = !link_await(&makers->link[i], seconds, &answer) && answer.result == RIGHT_ANSWER;
        makers->made[i] = answer.made;
        answer_free(&answer);
    }
    makers->is_made = true;
    if (!is_well || lseek(makers->printed, 0, SEEK_END) != 0)
        makers_stop(makers);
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
    if (makers->session && !makers->is_made &&
        (selected == makers->ordered || variant->where != ASSAY_CUDA))
        await_examples(makers);
    if (makers->session && !makers->is_made)
        order->cores = WORKER_CORES;
    if (!makers->session || selected != makers->ordered)
        return;
    memcpy(order->made, makers->made, sizeof order->made);
    order->uploads = !makers->session->no_gpu && session_uses_gpu(selected);
    /* Only once: a variant may come to remember the unseen input. */
    memset(makers->made, 0, sizeof makers->made);
}

void makers_after_case(struct makers *makers, const struct selected *selected, size_t variant)
{
    if (makers->session && selected == makers->ordered && makers->is_made &&
        !has_host_case_after(selected, variant))
        order_workload(makers, next_large(makers->session->selection, selected + 1));
}

void makers_stop(struct makers *makers)
{
    if (!makers->session)
        return;
    for (int i = 0; i < MAKERS; i++) {
        link_kill(&makers->link[i]);
        link_close(&makers->link[i]);
    }
    close(makers->printed);
    makers->session = NULL;
}
