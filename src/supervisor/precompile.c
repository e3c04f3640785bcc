#include "supervisor/precompile.h"

#include <math.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/machine.h"
#include "case/candidate.h"
#include "case/language.h"
#include "supervisor/interrupt.h"

/* What a worker in Python takes, besides its buffers: of the host's memory, and of the GPU's. */
#define WORKER_BYTES ((uint64_t)2 << 30)

/* To start a GPU, and to make an input. */
#define START_NS 500e6

enum { POLL_MICROSECONDS = 1000 };

struct due_case {
    const struct selected *selected;
    const struct assay_variant *variant;
};
typedef LIST(struct due_case) case_list;

static bool is_python(const struct session *session, const struct assay_variant *variant)
{
    const struct plugin *plugin = candidate_plugin(&session->selection->registry, variant);
    return plugin && language_of(plugin->path) == LANGUAGE_PYTHON;
}

static case_list cases_after(const struct session *session, struct due_case last)
{
    case_list cases = {};
    bool is_past = false;
    LIST_EACH(selected, &session->selection->workloads) {
        LIST_EACH(variant, &selected->variants) {
            if (is_past && is_python(session, *variant))
                LIST_ADD(&cases, (struct due_case){selected, *variant});
            is_past |= selected == last.selected && *variant == last.variant;
        }
    }
    return cases;
}

/* Together they may take half of the free memory. */
static size_t count_workers(const struct session *session, const case_list *cases)
{
    uint64_t need = 0;
    LIST_EACH(each, cases)
        need = MAX(need, room_need(&each->selected->traffic, 1, true));
    const struct room room = session->room;
    const uint64_t free_bytes = room.gpu ? MIN(room.host, room.gpu) : room.host;
    return MIN(MIN((size_t)machine_cores(), cases->count), free_bytes / 2 / (need + WORKER_BYTES));
}

static bool pays(const struct session *session, double compile_time, size_t cases, size_t workers)
{
    double start_time = START_NS;
    LIST_EACH(plugin, &session->selection->registry.plugins)
        start_time += plugin->load_time;
    const size_t saved = cases - howmany(cases, workers);
    return (double)saved * compile_time > 2 * start_time;
}

/* What fails here will fail again when it is timed, and is reported then. */
[[noreturn]] static void call_each(struct session *session, const struct due_case *cases,
                                   size_t count)
{
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        struct answer answer = {};
        status = session_ask(session, cases[i].selected, cases[i].variant,
                             (struct order){.mode = MODE_BARE_CALL}, &answer);
        answer_free(&answer);
    }
    link_stop(&session->link);
    _exit(0);
}

static void call_side_by_side(struct session *session, const case_list *cases, size_t workers)
{
    notice("compiling %zu cases in %zu processes", cases->count, workers);
    pid_t *forks = must(calloc(workers, sizeof *forks));
    for (size_t i = 0; i < workers; i++) {
        const size_t first = i * cases->count / workers;
        if ((forks[i] = session_fork(session)) == 0)
            call_each(session, cases->at + first, (i + 1) * cases->count / workers - first);
    }
    for (size_t i = 0; i < workers; i++) {
        while (forks[i] > 0 && !waitpid(forks[i], NULL, WNOHANG)) {
            if (interrupt_pending())
                kill(forks[i], SIGKILL);
            usleep(POLL_MICROSECONDS);
        }
    }
    free(forks);
}

void precompile_later_cases(struct precompiler *precompiler, struct session *session,
                            const struct selected *selected, const struct assay_variant *variant,
                            double compile_time)
{
    if (precompiler->is_done || !is_python(session, variant))
        return;
    /* One slow first call may only have started a library, so it goes by the less of two. */
    const double usual = fmin(compile_time, precompiler->last_compile_time);
    precompiler->last_compile_time = compile_time;
    if (usual <= 0)
        return;
    case_list cases = cases_after(session, (struct due_case){selected, variant});
    const size_t workers = count_workers(session, &cases);
    if (workers > 1 && pays(session, usual, cases.count, workers)) {
        call_side_by_side(session, &cases, workers);
        precompiler->is_done = true;
    }
    free(cases.at);
}
