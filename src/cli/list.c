#include <signal.h>
#include <stdio.h>

#include "cli/shared.h"
#include "report/fields.h"

enum { KEY_CASES = 0x100, KEY_JSON };

struct options {
    struct shared_options shared;
    bool cases, json;
};

static error_t parse(int key, char *, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &options->shared;
        return 0;
    case KEY_CASES:
        options->cases = true;
        return 0;
    case KEY_JSON:
        options->json = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"cases", KEY_CASES, NULL, 0, "Print the names that `run` would run, one a line", 0},
            {"json", KEY_JSON, NULL, 0, "Print JSON", 0},
            {0},
        },
    .parser = parse,
    .args_doc = "[FILTER...]",
    .doc = "Shows the suites with their parameters, buffers and variants. It needs no driver.",
    .children =
        (const struct argp_child[]){
            {.argp = &selection_argp}, {.argp = &extent_argp}, {.argp = &timeout_argp}, {0}},
};

static json_t *case_names(const struct selection *selection, bool with_gpu)
{
    json_t *names = json_array();
    LIST_EACH(selected, &selection->workloads) {
        LIST_EACH(variant, &selected->variants) {
            if (selected->skip || ((*variant)->where == ASSAY_CUDA && !with_gpu))
                continue;
            char *name = case_name(&selected->workload, *variant);
            json_array_append_new(names, json_string(name));
            free(name);
        }
    }
    return names;
}

static json_t *describe_params(const struct suite *suite)
{
    json_t *params = json_array();
    for (int slot = suite->first_slot; slot < suite->slots; slot++) {
        const struct assay_param *param = suite->param[slot];
        char *preset = slot == SLOT_SIZE               ? text_copy(DEFAULT_SIZES)
                       : param->axis && !param->preset ? text_copy("")
                       : slot == suite->type_slot      ? text_copy(param->words)
                                                       : param_spell(param, suite->preset[slot]);
        char *takes =
            slot == SLOT_SIZE ? text_copy("whatever fits in memory") : param_describe(param);
        json_array_append_new(params, json_pack("{ss ss ss so}", "name", param->name, "default",
                                                preset, "takes", takes, "help",
                                                text_json(param->help ? param->help : "")));
        free(takes);
        free(preset);
    }
    return params;
}

/* Workloads differ in the buffers that they have, so this gathers them from all. */
static void gather_buffers(const struct selected *selected, struct assay_buffer *buffers)
{
    struct workload workload = selected->workload;
    struct assay_job job;
    if (selected->skip || workload_plan(&workload, &job))
        return;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (buffers[i].use == ASSAY_ABSENT)
            buffers[i] = job.buffer[i];
    }
}

static json_t *describe_buffers(const struct assay_buffer *buffers)
{
    static const char *const uses[] = {"", "in", "out", "in-out"};
    json_t *all = json_array();
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (buffers[i].use != ASSAY_ABSENT)
            json_array_append_new(all,
                                  json_pack("{si so ss ss}", "slot", i, "name",
                                            text_json(buffers[i].name), "use", uses[buffers[i].use],
                                            "type", assay_format_of(buffers[i].type).name));
    }
    return all;
}

/* NULL where nothing of the suite is selected. */
static json_t *describe_suite(const struct selection *selection, const struct suite *suite)
{
    static const char *const places[] = {"core", "cores", "cuda"};
    struct assay_buffer buffers[ASSAY_BUFFER_SLOTS] = {};
    variant_list picked = {};
    LIST_EACH(selected, &selection->workloads) {
        if (selected->workload.suite != suite)
            continue;
        gather_buffers(selected, buffers);
        LIST_EACH(variant, &selected->variants)
            variant_list_add(&picked, *variant);
    }
    if (!picked.count)
        return NULL;

    json_t *variants = json_array();
    LIST_EACH(variant, &picked)
        json_array_append_new(variants,
                              json_pack("{ss ss ss}", "name", (*variant)->name, "where",
                                        places[(*variant)->where], "role", variant_role(*variant)));
    free(picked.at);
    const struct assay_suite *about = suite->about;
    return json_pack("{ss so so* so* so so sb so so}", "name", about->name, "help",
                     text_json(about->help ? about->help : ""), "signature",
                     about->signature ? text_json(about->signature) : NULL, "shapes",
                     about->shapes ? text_json(about->shapes) : NULL, "params",
                     describe_params(suite), "sweep", text_json(about->sweep ? about->sweep : ""),
                     "input", suite->takes_input, "buffers", describe_buffers(buffers), "variants",
                     variants);
}

static json_t *describe_suites(const struct selection *selection)
{
    json_t *suites = json_array();
    LIST_EACH(suite, &selection->registry.suites)
        json_array_append_new(suites, describe_suite(selection, suite));
    return suites;
}

static void print_suite(const json_t *suite)
{
    size_t i;
    json_t *each;
    printf("%s%s%s\n", member_text(suite, "name"), *member_text(suite, "help") ? ": " : "",
           member_text(suite, "help"));
    if (*member_text(suite, "signature"))
        printf("  %s\n", member_text(suite, "signature"));
    json_array_foreach(json_object_get(suite, "params"), i, each) {
        char *setting =
            text_format("%s%s%s", member_text(each, "name"),
                        *member_text(each, "default") ? "=" : "", member_text(each, "default"));
        printf("  %-20s  %s [%s]\n", setting, member_text(each, "help"),
               member_text(each, "takes"));
        free(setting);
    }
    if (*member_text(suite, "shapes"))
        printf("  shapes: %s\n", member_text(suite, "shapes"));
    if (*member_text(suite, "sweep"))
        printf("  also swept: %s\n", member_text(suite, "sweep"));
    printf("  buffers:");
    json_array_foreach(json_object_get(suite, "buffers"), i, each) {
        printf("%s %lld %s (%s %s)", i ? "," : "",
               json_integer_value(json_object_get(each, "slot")), member_text(each, "name"),
               member_text(each, "type"), member_text(each, "use"));
    }
    printf("\n  variants:");
    json_array_foreach(json_object_get(suite, "variants"), i, each) {
        const char *role = member_text(each, "role");
        bool is_plain = strcmp(role, "ours") == 0 || strcmp(role, "reference") == 0;
        printf("%s %s", i ? "," : "", member_text(each, "name"));
        if (!is_plain)
            printf(" (%s)", role);
    }
    putchar('\n');
}

static void print(const struct options *options, const struct selection *selection)
{
    json_t *all = options->cases ? case_names(selection, options->shared.device != DEVICE_NONE)
                                 : describe_suites(selection);
    if (options->json) {
        json_dumpf(all, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    for (size_t i = 0; !options->json && i < json_array_size(all); i++) {
        if (options->cases) {
            puts(json_string_value(json_array_get(all, i)));
        } else {
            fputs(i ? "\n" : "", stdout);
            print_suite(json_array_get(all, i));
        }
    }
    json_decref(all);
}

/* Shows each plug-in that was lost, and the first fault of each suite's plan hook. */
static int show_faults(const struct selection *selection)
{
    const struct suite *shown = NULL;
    LIST_EACH(lost, &selection->registry.lost)
        notice("plug-in '%s': %s: %s", lost->name, lost->kind, lost->message);
    LIST_EACH(selected, &selection->workloads) {
        if (!selected_is_faulty(selected) || selected->workload.suite == shown)
            continue;
        notice("%s: %s", selected->name, selected->skip);
        shown = selected->workload.suite;
    }
    return shown || selection->registry.lost.count ? EXIT_WRONG : EXIT_WELL;
}

int command_list(int argc, char **argv)
{
    struct options options = {.shared = SHARED_DEFAULTS};
    struct selection selection = {};
    int status =
        cli_parse(&argp, argc, argv, &options) ||
        shared_select(&options.shared, &selection,
                      (struct purpose){.with_reference = true, .all_variants = !options.cases});
    /* Nothing is at stake here, so `assay list | head` ends as it does with any other tool. */
    signal(SIGPIPE, SIG_DFL);
    if (!status)
        print(&options, &selection);
    const int code = status ? trouble() : show_faults(&selection);
    selection_close(&selection);
    shared_free(&options.shared);
    return code;
}
