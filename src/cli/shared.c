#include "cli/shared.h"

#include <limits.h>

#include "base/number.h"
#include "case/defaults.h"
#include "cli/files.h"
#include "supervisor/interrupt.h"
#include "supervisor/replay.h"

enum { KEY_VARIANT = 0x300, KEY_DEVICE, KEY_INPUT, KEY_PLUGIN, KEY_QUICK, KEY_SHARD, KEY_TIMEOUT };

static int parse_device(const char *text, int *device)
{
    uint64_t index;
    if (strcmp(text, "all") == 0)
        *device = DEVICE_ALL;
    else if (strcmp(text, "none") == 0)
        *device = DEVICE_NONE;
    else if (number_parse(text, &index) == 0 && index <= INT_MAX)
        *device = (int)index;
    else
        return fail("--device takes a GPU's number, all or none, not '%s'", text);
    return 0;
}

static int parse_shard(const char *text, struct request *request)
{
    text_list parts = {};
    text_split(&parts, text, '/');
    bool valid = parts.count == 2 && !number_parse(parts.at[0], &request->shard) &&
                 !number_parse(parts.at[1], &request->shards) && request->shard < request->shards &&
                 request->shards <= MOST_CASES;
    text_list_free(&parts);
    return valid ? 0
                 : fail("--shard takes I/N, with I from 0 to N-1 and N at most %d, not '%s'",
                        MOST_CASES, text);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct shared_options *options = state->input;
    switch (key) {
    case 'p':
        LIST_ADD(&options->request.params, text_copy(arg));
        return 0;
    case KEY_VARIANT:
        text_split(&options->request.variants, arg, ',');
        return 0;
    case KEY_DEVICE:
        return cli_refusal(parse_device(arg, &options->device));
    case KEY_INPUT:
        if (options->request.input)
            return cli_refusal(fail("--input can be given only once"));
        options->request.input = arg;
        return 0;
    case KEY_PLUGIN:
        LIST_ADD(&options->request.plugins, text_copy(arg));
        return 0;
    case 'D':
    case 'I':
    case 'L':
    case 'l':
        LIST_ADD(&options->request.build_options, text_format("-%c%s", key, arg));
        return cli_refusal(!*arg && fail("-%c needs a value", key));
    case KEY_QUICK:
        options->request.quick = true;
        return 0;
    case KEY_SHARD:
        return cli_refusal(parse_shard(arg, &options->request));
    case KEY_TIMEOUT:
        return cli_refusal(number_parse_positive(arg, &options->timeout) &&
                           fail("--timeout: %s", error_text()));
    case ARGP_KEY_ARG:
        LIST_ADD(&options->request.filters, text_copy(arg));
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option selection_options[] = {
    {"param", 'p', "KEY=V[,V...]", 0,
     "Set a parameter; a list sweeps it, and so does 1Ki..1Gi. Keys such as m,n,k move together",
     0},
    {"variant", KEY_VARIANT, "GLOB[,...]", 0, "Only these variants", 0},
    {"device", KEY_DEVICE, "N|all|none", 0, "Which GPU (default: 0, where there is one)", 0},
    {"input", KEY_INPUT, "FILE", 0,
     "Use this data in place of generated input; - is standard input", 0},
    {"plugin", KEY_PLUGIN, "FILE", 0,
     "Load more suites and variants from a .cu, .c, .py or .so file; may be repeated", 0},
    {NULL, 'D', "NAME[=VALUE]", 0,
     "Define a macro for source files; in Python, assay.define reads it", 0},
    {NULL, 'I', "FOLDER", 0, "Look for headers, or Python modules, there", 0},
    {NULL, 'L', "FOLDER", 0, "Look for libraries there", 0},
    {NULL, 'l', "NAME", 0, "Link source files with that library", 0},
    {0},
};

static const struct argp_option extent_options[] = {
    {"quick", KEY_QUICK, NULL, 0, "Only the first of the default sizes or shapes", 0},
    {"shard", KEY_SHARD, "I/N", 0, "Only part I, from 0, of N parts of the workloads", 0},
    {0},
};

static const struct argp_option timeout_options[] = {
    {"timeout", KEY_TIMEOUT, "SECONDS", 0,
     "Give up on a case, or on a plug-in's hook, after this long (default: 60, plus 60 a GiB)", 0},
    {0},
};

const struct argp selection_argp = {.options = selection_options, .parser = parse};
const struct argp extent_argp = {.options = extent_options, .parser = parse};
const struct argp timeout_argp = {.options = timeout_options, .parser = parse};

void shared_free(struct shared_options *options)
{
    text_list_free(&options->request.filters);
    text_list_free(&options->request.params);
    text_list_free(&options->request.variants);
    text_list_free(&options->request.plugins);
    text_list_free(&options->request.build_options);
    json_decref(options->request.files);
    free(options->own_options);
    planner_close(&options->planner);
}

struct session shared_session(struct shared_options *options, const struct selection *selection)
{
    return (struct session){.selection = selection,
                            .device = options->device,
                            .timeout = options->timeout,
                            .own_options = options->own_options,
                            .idle = &options->planner.link};
}

int shared_each_device(struct shared_options *options, const struct selection *selection,
                       int (*each)(struct session *session, const void *context),
                       const void *context)
{
    const bool all = options->device == DEVICE_ALL;
    int count = 1;
    if (all && session_count_gpus(&count))
        return trouble();

    int code = EXIT_WELL;
    interrupt_defer();
    for (int i = 0; i < count && !interrupt_pending(); i++) {
        struct session session = shared_session(options, selection);
        session.device = all ? i : session.device;
        if (all)
            printf("%sGPU %d\n", i ? "\n" : "", i);
        code = exit_graver(code, each(&session, context));
    }
    return code;
}

static int load(struct shared_options *options, struct selection *selection, bool all_variants)
{
    return selection_open(selection, &options->request) ||
                   planner_open(&options->planner, selection, options->device,
                                session_timeout(options->timeout, &(struct traffic){})) ||
                   files_load(&options->planner, &options->request, all_variants)
               ? -1
               : 0;
}

int shared_select(struct shared_options *options, struct selection *selection,
                  struct purpose purpose)
{
    const int status =
        load(options, selection, purpose.all_variants) || selection_make(selection, purpose);
    planner_rest(&options->planner);
    return status ? -1 : 0;
}

static int expand_one(struct selection *selection, const struct workload *base, const void *)
{
    const struct suite *suite = base->suite;
    if (suite->about->shapes && !(base->given & suite->axes) && !base->input) {
        workload_list shapes = {};
        const int status = defaults_shapes(base, &shapes) ||
                           (shapes.count && selection_add(selection, shapes.at[0]));
        free(shapes.at);
        return status ? -1 : 0;
    }
    for (int slot = SLOT_OWN; slot < suite->slots; slot++) {
        if (suite_has_axis(suite, slot) && !workload_is_given(base, slot) &&
            !suite->param[slot]->preset)
            return fail("give every axis, as in -p %s=64", suite->param[slot]->name);
    }
    if (!suite->axes && !base->input && !workload_is_sized(base))
        return fail("give a size, as in -p size=1Mi, or an --input");
    return selection_add(selection, *base);
}

/* `otherwise`, unless a plug-in's suite lacks it; then its first variant. */
static const char *usual_variant(const struct registry *registry, const char *filter,
                                 const char *otherwise)
{
    const struct suite *suite = registry_suite(registry, filter);
    return suite && !suite_find_variant(suite, otherwise) && suite->variants.count > 1 &&
                   registry->plugins.count
               ? suite->variants.at[1]->name
               : otherwise;
}

int shared_select_one(struct shared_options *options, struct selection *selection,
                      const char *otherwise)
{
    struct request *request = &options->request;
    if (request->filters.count != 1)
        return fail("name one suite or case");
    if (options->device == DEVICE_ALL)
        return fail("one case runs on one device, not on all");
    if (load(options, selection, true))
        return -1;
    if (request->filters.count != 1)
        return fail("the file adds both %s and %s; name one, and give the file to --plugin",
                    request->filters.at[0], request->filters.at[1]);
    if (!request->variants.count && !strchr(request->filters.at[0], '.'))
        LIST_ADD(&request->variants,
                 text_copy(usual_variant(&selection->registry, request->filters.at[0], otherwise)));
    const int status = selection_make(selection, (struct purpose){.expand = expand_one});
    planner_rest(&options->planner);
    if (status)
        return -1;
    LIST_EACH(lost, &selection->registry.lost) {
        if (!selection->cases)
            return fail("plug-in '%s': %s: %s", lost->name, lost->kind, lost->message);
        notice("plug-in '%s': %s: %s", lost->name, lost->kind, lost->message);
    }
    return selection->cases == 1
               ? 0
               : fail("that is %zu cases; give one variant and one value for each parameter",
                      selection->cases);
}

int shared_conclude_one(const struct session *session, struct answer *answer)
{
    const struct selected *selected = session->selection->workloads.at;
    const int code = answer->result == SKIPPED_CASE ? EXIT_TROUBLE : session_exit_code(answer);
    const bool is_skip = answer->result == SKIPPED_CASE;
    struct failure failure = session_failure(session, selected, selected->variants.at[0], answer);
    char *name = case_name(&failure.workload, is_skip ? selected->variants.at[0] : failure.variant);
    if (code != EXIT_WELL)
        notice("%s: %s: %s", name, answer_word(&failure.answer), failure.answer.message);
    text_print_lines(stderr, "  ", failure.answer.traceback);
    if (code == EXIT_WRONG) {
        char *replay = replay_case(session, "check", &failure.workload, failure.variant);
        notice("replay: %s", replay);
        free(replay);
    }
    free(name);
    answer_free(&failure.answer);
    return code;
}
