#include "supervisor/session.h"

#include <errno.h>
#include <math.h>

#include "base/machine.h"
#include "base/number.h"
#include "report/fields.h"
#include "worker/trace.h"

/* Left for the variants' scratch and code. */
enum { GPU_RESERVE = 256 << 20 };

static bool uses_gpu(const struct selected *selected)
{
    LIST_EACH(variant, &selected->variants) {
        if ((*variant)->where == ASSAY_CUDA)
            return true;
    }
    return false;
}

int session_gpu(const struct session *session)
{
    if (session->device != DEVICE_AUTO)
        return session->device >= 0 ? session->device : -1;
    LIST_EACH(selected, &session->selection->workloads) {
        if (uses_gpu(selected))
            return 0;
    }
    return -1;
}

/* NULL, or why the selected cannot be held; the caller frees it. */
static char *misfit(const struct session *session, const struct selected *selected, bool on_gpu)
{
    const struct traffic *traffic = &selected->traffic;
    uint64_t need =
        traffic->read + traffic->written + (session->originals_only ? 0 : traffic->buffers);
    uint64_t room = on_gpu ? session->gpu_memory : session->host_memory;
    if (need <= room)
        return NULL;
    return text_format("does not fit in memory: it needs %s, and the %s has %s free",
                       number_bytes(need).text, on_gpu ? "GPU" : "host", number_bytes(room).text);
}

static int check_typed_sizes(const struct session *session, bool on_gpu)
{
    LIST_EACH(selected, &session->selection->workloads) {
        char *why = selected->typed && (!on_gpu || uses_gpu(selected))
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
    session->host_memory = machine_memory();
    return check_typed_sizes(session, false);
}

static int check_gpu(struct session *session, const json_t *about)
{
    if (json_object_get(about, "device")) {
        session->gpu_memory = (uint64_t)fmax(0, member_number(about, "free_memory") - GPU_RESERVE);
        return check_typed_sizes(session, true);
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
                                  .plugins = &selection->request->plugins,
                                  .input = &selection->input};
    return check_host(session) || link_start(&session->link) ||
                   check_gpu(session, session->link.about)
               ? -1
               : 0;
}

void session_close(struct session *session)
{
    link_close(&session->link);
}

double session_timeout(const struct session *session, uint64_t size)
{
    if (session->timeout > 0)
        return session->timeout;
    return trace_is_profiled() ? INFINITY : floor(60 + 60 * (double)size / (1 << 30));
}

static char *skip_reason(const struct session *session, const struct selected *selected,
                         bool on_gpu)
{
    if (selected->skip || (on_gpu && session->no_gpu))
        return text_copy(selected->skip ? selected->skip : session->no_gpu);
    char *why = misfit(session, selected, false);
    return why || !on_gpu ? why : misfit(session, selected, true);
}

json_t *session_ask(struct session *session, const struct selected *selected,
                    const struct assay_variant *variant, json_t *order)
{
    char *reason = skip_reason(session, selected, variant->where == ASSAY_CUDA);
    if (reason) {
        json_t *answer =
            json_pack("{ss so sb}", "outcome", "skipped", "message", text_json(reason), "misfit",
                      !selected->skip && !(variant->where == ASSAY_CUDA && session->no_gpu));
        json_decref(order);
        free(reason);
        return answer;
    }
    char *name = case_name(&selected->workload, variant);
    json_object_set_new(order, "case", json_string(name));
    free(name);
    return link_ask(&session->link, order,
                    session_timeout(session, workload_size(&selected->workload)));
}

static void append_option(char **command, const char *option, const char *value)
{
    char *word = text_shell_word(value);
    text_append(command, " %s %s", option, word);
    free(word);
}

char *session_replay(const struct session *session, const char *name)
{
    const struct request *request = session->selection->request;
    char *command = text_shell_word(program_invocation_name);
    append_option(&command, "check", name);
    if (request->input)
        append_option(&command, "--input", request->input);
    LIST_EACH(plugin, &request->plugins)
        append_option(&command, "--plugin", *plugin);
    if (session->device > 0)
        text_append(&command, " --device %d", session->device);
    if (session->timeout > 0)
        text_append(&command, " --timeout %g", session->timeout);
    return command;
}

int session_exit_code(const json_t *answer)
{
    if (!answer || json_is_true(json_object_get(answer, "machine")))
        return EXIT_TROUBLE;
    return answer_failed(answer) ? EXIT_WRONG : EXIT_WELL;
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
