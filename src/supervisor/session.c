#include "supervisor/session.h"

#include <inttypes.h>
#include <math.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/machine.h"
#include "report/fields.h"
#include "supervisor/standing.h"
#include "worker/trace.h"

bool session_uses_gpu(const struct selected *selected)
{
    LIST_EACH(variant, &selected->variants) {
        if ((*variant)->where == ASSAY_CUDA)
            return true;
    }
    const struct suite *suite = selected->workload.suite;
    return standing_may_be_needed(selected) &&
           suite_variant(suite, suite->about->stand_in)->where == ASSAY_CUDA;
}

int session_gpu(const struct session *session)
{
    if (session->device != DEVICE_AUTO)
        return session->device >= 0 ? session->device : -1;
    LIST_EACH(selected, &session->selection->workloads) {
        if (session_uses_gpu(selected))
            return 0;
    }
    return -1;
}

/* NULL, or why the workload cannot be held; the caller frees it. */
static char *misfit(const struct session *session, const struct selected *selected, bool on_gpu)
{
    return room_misfit(session->room, on_gpu,
                       room_need(&selected->traffic, 1, !session->originals_only));
}

static int check_typed_sizes(const struct session *session, bool on_gpu)
{
    LIST_EACH(selected, &session->selection->workloads) {
        char *why = selected->typed && (!on_gpu || session_uses_gpu(selected))
                        ? misfit(session, selected, on_gpu)
                        : NULL;
        if (!why)
            continue;
        error_set("%s %s", selected->name, why);
        free(why);
        return -1;
    }
    return 0;
}

static int check_host(struct session *session)
{
    session->room = (struct room){.host = machine_memory()};
    return check_typed_sizes(session, false);
}

static int check_gpu(struct session *session, const json_t *about)
{
    if (json_object_get(about, "device")) {
        session->room =
            room_with_gpu(session->room.host, (uint64_t)member_number(about, "free_memory"),
                          json_is_true(json_object_get(about, "shares_memory")));
        return check_typed_sizes(session, false) || check_typed_sizes(session, true) ? -1 : 0;
    }
    const char *absent = json_string_value(json_object_get(about, "absent"));
    session->no_gpu = absent ? absent : "--device none was given";
    if (session->selection->gpu_demand)
        return fail("'%s' needs a GPU, but %s", session->selection->gpu_demand, session->no_gpu);
    if (session->device >= 0)
        return fail("--device %d needs a GPU, but %s", session->device, session->no_gpu);
    if (absent)
        notice("%s, so GPU cases are skipped", absent);
    return 0;
}

int session_admit(struct session *session, const json_t *about)
{
    return check_host(session) || check_gpu(session, about) ? -1 : 0;
}

int session_open(struct session *session)
{
    const struct selection *selection = session->selection;
    session->link = (struct link){.gpu = session_gpu(session),
                                  .plugins = &selection->registry.plugins,
                                  .input = &selection->input};
    /* What a file put on a GPU as it was loaded is on the first. */
    if (session->idle && session->link.gpu > 0)
        link_stop(session->idle);
    else if (session->idle)
        link_take_over(&session->link, session->idle);
    return check_host(session) || link_start(&session->link) ||
                   check_gpu(session, session->link.about)
               ? -1
               : 0;
}

void session_close(struct session *session)
{
    link_close(&session->link);
    standing_forget(&session->standing);
    free(session->latest.at);
    free(session->replayed.at);
    session->latest.at = NULL;
    session->replayed.at = NULL;
    session->latest.count = session->replayed.count = 0;
}

pid_t session_fork(struct session *session)
{
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_TROUBLE);
    link_disown(&session->link);
    return 0;
}

/* FLOPs add two minutes at most: a GPU does them at once, and a reference may need a stand-in. */
double session_timeout(double chosen, const struct traffic *traffic)
{
    const double gib = 1 << 30;
    if (chosen > 0)
        return chosen;
    return trace_is_profiled()
               ? INFINITY
               : floor(60 +
                       60 * fmin((double)traffic->cost, (double)traffic->size + 2 * gib) / gib);
}

/* Answers a case that cannot run here, and returns whether it is one. */
static bool answer_at_once(const struct session *session, const struct selected *selected,
                           bool on_gpu, struct answer *answer)
{
    static const enum result faults[] = {[-PLAN_REFUSES] = SKIPPED_CASE,
                                         [-PLAN_ERRS] = HOOK_ERROR,
                                         [-PLAN_CRASHES] = CRASH,
                                         [-PLAN_HANGS] = TIMEOUT};
    if (selected->skip) {
        *answer = answer_of(faults[-selected->planned], BLAME_SUITE, text_copy(selected->skip));
        return true;
    }
    if (on_gpu && session->no_gpu) {
        *answer = answer_of(SKIPPED_CASE, BLAME_MACHINE, text_copy(session->no_gpu));
        return true;
    }
    char *why = misfit(session, selected, false);
    *answer = answer_of(SKIPPED_CASE, BLAME_MACHINE,
                        why || !on_gpu ? why : misfit(session, selected, true));
    return (answer->misfit = answer->message != NULL);
}

static struct latest_case *latest_of(const struct session *session,
                                     const struct assay_variant *variant)
{
    LIST_EACH(latest, &session->latest) {
        if (latest->variant == variant)
            return latest;
    }
    return NULL;
}

void session_remember(struct session *session, const struct workload *workload,
                      const struct assay_variant *variant)
{
    if (!latest_of(session, variant))
        LIST_ADD(&session->latest, (struct latest_case){.variant = variant});
    struct latest_case *latest = latest_of(session, variant);
    const unsigned worker = session->link.started;
    latest->before = latest->worker == worker ? latest->workload : (struct workload){};
    latest->workload = *workload;
    latest->worker = worker;
}

static bool is_lean(const struct session *session, const struct selected *selected)
{
    const uint64_t need = room_need(&selected->traffic, 2, true);
    return need > session->room.host ||
           (session->room.gpu && session_uses_gpu(selected) && need > session->room.gpu);
}

int session_ask_plainly(struct session *session, const struct selected *selected,
                        const struct assay_variant *variant, struct order order,
                        struct answer *answer)
{
    const struct workload *workload = &selected->workload;
    if (answer_at_once(session, selected, variant->where == ASSAY_CUDA, answer)) {
        answer->draw = workload_draw(workload);
        return 0;
    }
    char *name = case_name(workload, variant);
    order.name = name;
    order.lean = is_lean(session, selected);
    const int status = link_ask(&session->link, order,
                                session_timeout(session->timeout, &selected->traffic), answer);
    free(name);
    session_remember(session, workload, variant);
    if (!status && answer_failed(answer) && answer->blame != BLAME_MACHINE &&
        answer->draw != workload_draw(workload))
        text_append(&answer->message, "; on another input, that of draw=%" PRIu64, answer->draw);
    return status;
}

int session_ask(struct session *session, const struct selected *selected,
                const struct assay_variant *variant, struct order order, struct answer *answer)
{
    const struct standing *standing = &session->standing;
    /* Whoever asks for the reference's own output is willing to wait for it. */
    if (!standing_may_be_needed(selected) ||
        (order.mode == MODE_EMIT && variant == &reference_variant))
        return session_ask_plainly(session, selected, variant, order, answer);
    if (answer_at_once(session, selected, variant->where == ASSAY_CUDA, answer))
        return 0;
    if (standing_decide(session, selected))
        return -1;
    if (answer_failed(&standing->failure)) {
        *answer = answer_of(standing->failure.result, standing->failure.blame,
                            text_copy(standing->failure.message));
        answer->draw = workload_draw(&selected->workload);
        return 0;
    }
    order.stand_in = standing->reference_seconds > 0;
    if (!order.stand_in || variant != &reference_variant)
        return session_ask_plainly(session, selected, variant, order, answer);
    *answer = answer_of(SKIPPED_CASE, BLAME_SUITE,
                        text_format("it is too slow at this size, so %s stands in",
                                    selected->workload.suite->about->stand_in));
    return 0;
}

struct failure session_failure(const struct session *session, const struct selected *selected,
                               const struct assay_variant *variant, struct answer *answer)
{
    const struct latest_case *latest = latest_of(session, variant);
    struct failure failure = {.workload = selected->workload,
                              .variant =
                                  answer->blame == BLAME_SUITE ? &reference_variant : variant,
                              .answer = *answer};
    if (latest && latest->before.suite == selected->workload.suite)
        failure.before = latest->before;
    *answer = (struct answer){};
    return failure;
}

int session_exit_code(const struct answer *answer)
{
    if (!answer_failed(answer))
        return EXIT_WELL;
    return answer->blame == BLAME_MACHINE ? EXIT_TROUBLE : EXIT_WRONG;
}

int session_count_gpus(int *count)
{
    struct link link = {.gpu = 0};
    int status = link_start(&link);
    *count = link.gpus;
    if (!status && !*count)
        status = fail("--device all needs a GPU, but %s", member_text(link.about, "absent"));
    link_close(&link);
    return *count ? 0 : status;
}
