#include "drive/bench.h"

#include <errno.h>
#include <math.h>

#include "base/machine.h"
#include "base/number.h"
#include "report/fields.h"
#include "worker/trace.h"

/* Left for the variants' scratch and code. */
enum { GPU_RESERVE = 256 << 20 };

static bool uses_gpu(const struct item *item)
{
    LIST_EACH(variant, &item->variants) {
        if ((*variant)->where == ASSAY_CUDA)
            return true;
    }
    return false;
}

int bench_gpu(const struct bench *bench)
{
    if (bench->device != DEVICE_AUTO)
        return bench->device >= 0 ? bench->device : -1;
    LIST_EACH(item, &bench->selection->items) {
        if (uses_gpu(item))
            return 0;
    }
    return -1;
}

/* NULL, or why the item cannot be held; the caller frees it. */
static char *misfit(const struct bench *bench, const struct item *item, bool on_gpu)
{
    const struct traffic *traffic = &item->traffic;
    uint64_t need =
        traffic->read + traffic->written + (bench->originals_only ? 0 : traffic->buffers);
    uint64_t room = on_gpu ? bench->gpu_memory : bench->host_memory;
    if (need <= room)
        return NULL;
    return text_format("does not fit in memory: it needs %s, and the %s has %s free",
                       number_bytes(need).text, on_gpu ? "GPU" : "host", number_bytes(room).text);
}

static int check_typed_sizes(const struct bench *bench, bool on_gpu)
{
    LIST_EACH(item, &bench->selection->items) {
        char *why = item->typed && (!on_gpu || uses_gpu(item)) ? misfit(bench, item, on_gpu) : NULL;
        if (!why)
            continue;
        error_set("%s %s", item->name, why);
        free(why);
        return -1;
    }
    return 0;
}

static int check_host(struct bench *bench)
{
    bench->host_memory = machine_memory();
    return check_typed_sizes(bench, false);
}

static int check_gpu(struct bench *bench, const json_t *about)
{
    if (json_object_get(about, "device")) {
        bench->gpu_memory = (uint64_t)fmax(0, member_number(about, "free_memory") - GPU_RESERVE);
        return check_typed_sizes(bench, true);
    }
    const char *absent = json_string_value(json_object_get(about, "absent"));
    bench->no_gpu = absent ? absent : "--device none was given";
    if (bench->selection->gpu_demand)
        return fail("'%s' needs a GPU, but %s", bench->selection->gpu_demand, bench->no_gpu);
    if (bench->device >= 0)
        return fail("--device %d needs a GPU, but %s", bench->device, bench->no_gpu);
    if (absent)
        notice("%s, so GPU cases are skipped", absent);
    return 0;
}

int bench_admit(struct bench *bench, const json_t *about)
{
    return check_host(bench) || check_gpu(bench, about) ? -1 : 0;
}

int bench_open(struct bench *bench)
{
    const struct selection *selection = bench->selection;
    bench->link = (struct link){.gpu = bench_gpu(bench),
                                .plugins = &selection->request->plugins,
                                .input = &selection->input};
    return check_host(bench) || link_start(&bench->link) || check_gpu(bench, bench->link.about) ? -1
                                                                                                : 0;
}

void bench_close(struct bench *bench)
{
    link_close(&bench->link);
}

double bench_timeout(const struct bench *bench, uint64_t size)
{
    if (bench->timeout > 0)
        return bench->timeout;
    return trace_is_profiled() ? INFINITY : floor(60 + 60 * (double)size / (1 << 30));
}

static char *skip_reason(const struct bench *bench, const struct item *item, bool on_gpu)
{
    if (item->skip || (on_gpu && bench->no_gpu))
        return text_copy(item->skip ? item->skip : bench->no_gpu);
    char *why = misfit(bench, item, false);
    return why || !on_gpu ? why : misfit(bench, item, true);
}

json_t *bench_ask(struct bench *bench, const struct item *item, const struct assay_variant *variant,
                  json_t *order)
{
    char *reason = skip_reason(bench, item, variant->where == ASSAY_CUDA);
    if (reason) {
        json_t *answer =
            json_pack("{ss so sb}", "outcome", "skipped", "message", text_json(reason), "misfit",
                      !item->skip && !(variant->where == ASSAY_CUDA && bench->no_gpu));
        json_decref(order);
        free(reason);
        return answer;
    }
    char *name = case_name(&item->workload, variant);
    json_object_set_new(order, "case", json_string(name));
    free(name);
    return link_ask(&bench->link, order, bench_timeout(bench, workload_size(&item->workload)));
}

static void append_option(char **command, const char *option, const char *value)
{
    char *word = text_shell_word(value);
    text_append(command, " %s %s", option, word);
    free(word);
}

char *bench_replay(const struct bench *bench, const char *name)
{
    const struct request *request = bench->selection->request;
    char *command = text_shell_word(program_invocation_name);
    append_option(&command, "check", name);
    if (request->input)
        append_option(&command, "--input", request->input);
    LIST_EACH(plugin, &request->plugins)
        append_option(&command, "--plugin", *plugin);
    if (bench->device > 0)
        text_append(&command, " --device %d", bench->device);
    if (bench->timeout > 0)
        text_append(&command, " --timeout %g", bench->timeout);
    return command;
}

int bench_exit_code(const json_t *answer)
{
    if (!answer || json_is_true(json_object_get(answer, "machine")))
        return EXIT_TROUBLE;
    return answer_failed(answer) ? EXIT_WRONG : EXIT_WELL;
}

int bench_count_gpus(int *count)
{
    struct link link = {.gpu = 0};
    int status = link_start(&link);
    *count = link.gpus;
    if (!status && !*count)
        status = fail("--device all needs a GPU, but %s", member_text(link.about, "absent"));
    link_close(&link);
    return *count ? 0 : status;
}
