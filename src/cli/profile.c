#include <stdio.h>
#include <unistd.h>

#include "cli/shared.h"
#include "plugin/registry.h"
#include "supervisor/interrupt.h"
#include "supervisor/profiler.h"
#include "worker/worker.h"

enum { KEY_NCU = 0x100, KEY_NSYS, KEY_COUNTERS, KEY_PRINT };

struct options {
    struct shared_options shared;
    struct profiling profiling;
    bool print;
};

static error_t parse(int key, char *, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &options->shared;
        return 0;
    case KEY_NCU:
    case KEY_NSYS:
    case KEY_COUNTERS:
        if (options->profiling.profiler)
            return cli_refusal(fail("give --ncu, --nsys or --counters, and only once"));
        options->profiling.profiler = key == KEY_NCU    ? PROFILER_NCU
                                      : key == KEY_NSYS ? PROFILER_NSYS
                                                        : PROFILER_COUNTERS;
        return 0;
    case KEY_PRINT:
        options->print = true;
        return 0;
    case ARGP_KEY_END:
        return cli_refusal((options->print || options->profiling.extra.count) &&
                           !options->profiling.profiler &&
                           fail("--print and arguments after -- need --ncu, --nsys or --counters"));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"ncu", KEY_NCU, NULL, 0, "Start Nsight Compute: the full set, with source lines", 0},
            {"nsys", KEY_NSYS, NULL, 0, "Start Nsight Systems", 0},
            {"counters", KEY_COUNTERS, NULL, 0,
             "Print the few counters that explain a time, through Nsight Compute", 0},
            {"print", KEY_PRINT, NULL, 0, "Only show the profiler's command", 0},
            {0},
        },
    .parser = parse,
    .args_doc = "CASE [-- PROFILER-ARGUMENT...]",
    .doc = "Runs one case in one process: a warm-up, then exactly one call inside an NVTX range "
           "named like the case. A profiler's report goes to results/.",
    .children =
        (const struct argp_child[]){{.argp = &selection_argp}, {.argp = &timeout_argp}, {0}},
};

/* The one place where the first process runs a plug-in's code: a debugger must see it. */
static int profile_here(struct options *options, const struct selection *selection,
                        const char *name)
{
    const struct selected *selected = selection->workloads.at;
    struct session session = shared_session(&options->shared, selection);
    struct answer answer;
    if (selected_is_faulty(selected)) {
        session_ask(&session, selected, &reference_variant, (struct order){}, &answer);
        return shared_conclude_one(&session, &answer);
    }

    text_list plugins = {};
    LIST_EACH(plugin, &selection->registry.plugins)
        LIST_ADD(&plugins, plugin->loaded);
    struct registry registry;
    struct worker worker = {.registry = &registry,
                            .input = selection->input.path ? &selection->input : NULL,
                            .output = worker_set_output_aside()};
    json_t *about = json_object();
    int code;
    if (registry_open(&registry, &plugins) || worker_open(&worker, session_gpu(&session), about) ||
        session_admit(&session, about)) {
        code = trouble();
    } else {
        answer = worker_serve(&worker, &(struct order){.mode = MODE_PROFILE, .name = name});
        code = shared_conclude_one(&session, &answer);
    }
    if (code == EXIT_WELL && dprintf(worker.output, "%s: right\n", name) < 0)
        code = EXIT_TROUBLE;
    worker_close(&worker);
    registry_close(&registry);
    json_decref(about);
    free(plugins.at);
    return code;
}

/* Only a worker can be a Python process. Profilers follow it there. */
static int profile_in_python(struct options *options, const struct selection *selection,
                             const char *name)
{
    const struct selected *selected = selection->workloads.at;
    struct session session = shared_session(&options->shared, selection);
    struct answer answer;
    interrupt_defer();
    const int code =
        session_open(&session) || session_ask_plainly(&session, selected, selected->variants.at[0],
                                                      (struct order){.mode = MODE_PROFILE}, &answer)
            ? trouble()
            : shared_conclude_one(&session, &answer);
    session_close(&session);
    if (code == EXIT_WELL)
        printf("%s: right\n", name);
    return code;
}

static int profile_with_tool(const struct options *options, const struct selection *selection)
{
    if (options->profiling.profiler != PROFILER_NSYS &&
        selection->workloads.at->variants.at[0]->where != ASSAY_CUDA) {
        notice("Nsight Compute profiles only GPU kernels, and %s runs on the CPU",
               options->profiling.name);
        return EXIT_TROUBLE;
    }
    if (!options->print)
        return profiler_run(&options->profiling, &selection->input);
    char *command = profiler_command(&options->profiling);
    puts(command);
    free(command);
    return EXIT_WELL;
}

static int profile(struct options *options, const struct selection *selection)
{
    const struct selected *selected = selection->workloads.at;
    char *name = case_name(&selected->workload, selected->variants.at[0]);
    options->profiling.name = name;
    options->profiling.request = selection->request;
    struct workload workload = selected->workload;
    struct assay_job job = {};
    if (options->profiling.profiler && !selected->skip)
        workload_plan(&workload, &job);
    options->profiling.bytes_read = job_bytes_read(&job);
    options->profiling.bytes_written = job_bytes_written(&job);
    options->profiling.is_warm = workload_is_warm(&workload);
    options->profiling.device = options->shared.device;
    int code = options->profiling.profiler ? profile_with_tool(options, selection)
               : plugins_have_python(&selection->registry.plugins)
                   ? profile_in_python(options, selection, name)
                   : profile_here(options, selection, name);
    free(name);
    return code;
}

int command_profile(int argc, char **argv)
{
    struct options options = {.shared = SHARED_DEFAULTS};
    struct selection selection = {};
    int own = 0;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    for (int i = own + 1; i < argc; i++)
        LIST_ADD(&options.profiling.extra, text_copy(argv[i]));

    int status = cli_parse(&argp, own, argv, &options) ||
                 shared_select_one(&options.shared, &selection, "cuda");
    int code = status ? trouble() : profile(&options, &selection);
    selection_close(&selection);
    shared_free(&options.shared);
    text_list_free(&options.profiling.extra);
    return code;
}
