#include "supervisor/run.h"

#include <unistd.h>

#include "base/file.h"
#include "cli/regression_options.h"
#include "cli/shared.h"
#include "supervisor/destination.h"

enum { KEY_RESUME = 0x100, KEY_BASELINE, KEY_LABEL, KEY_QUICK };

#define OUTPUT_HELP "The report (default: results/HOST-TIME.json); a folder with --device all"
#define LABEL_HELP "Store a label in the report; may be repeated"

struct options {
    struct shared_options shared;
    struct run_options run;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &options->shared;
        state->child_inputs[3] = &options->run.regression;
        return 0;
    case 'o':
        options->run.output = arg;
        return 0;
    case KEY_RESUME:
        options->run.resume = true;
        return 0;
    case KEY_BASELINE:
        options->run.baseline = arg;
        return 0;
    case KEY_LABEL:
        LIST_ADD(&options->run.labels, text_copy(arg));
        return cli_refusal((*arg == '=' || !strchr(arg, '=')) &&
                           fail("--label takes KEY=VALUE, not '%s'", arg));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse_rank(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    const struct request *request = &options->shared.request;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &options->shared;
        return 0;
    case KEY_QUICK:
        options->shared.request.quick = true;
        return 0;
    case ARGP_KEY_END:
        return cli_refusal(!request->filters.count && fail("name a suite, or the files to rank"));
    default:
        return parse(key, arg, state);
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, OUTPUT_HELP, 0},
            {"resume", KEY_RESUME, NULL, 0, "Finish the run that was cut short on its way to -o",
             0},
            {"baseline", KEY_BASELINE, "OLD", 0,
             "Compare the run with a report, or a folder of them", 0},
            {"label", KEY_LABEL, "KEY=VALUE", 0, LABEL_HELP, 0},
            {0},
        },
    .parser = parse,
    .args_doc = "[FILTER...]",
    .doc = "Checks and times cases, prints a table and writes a report. A FILTER is a suite, a "
           "glob, a case's name, or a plug-in's file.",
    .children = (const struct argp_child[]){{.argp = &selection_argp},
                                            {.argp = &extent_argp},
                                            {.argp = &timeout_argp},
                                            {.argp = &regression_argp},
                                            {0}},
};

static int check_output(const struct options *options)
{
    const struct run_options *run = &options->run;
    if (run->resume && !run->output)
        return fail("--resume needs -o, which names the run to finish");
    if (run->output && run->baseline && !run->per_gpu && file_same(run->output, run->baseline))
        return fail("cannot write '%s': it is the baseline", run->output);
    if (run->regression.require_history && !run->baseline)
        return fail("--require-history needs --baseline");
    /* Else -o could make the missing folder, and a lost history would look like a first night. */
    if (run->output && run->baseline && access(run->baseline, F_OK))
        return fail("cannot read the baseline '%s': %s", run->baseline, strerror(errno));
    return destination_check(run->output, run->per_gpu, &options->shared.request);
}

static int run_on(struct session *session, const void *options)
{
    return run_session(session, options);
}

/* It has only the options that make sense for it. */
static const struct argp rank_argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, OUTPUT_HELP, 0},
            {"label", KEY_LABEL, "KEY=VALUE", 0, LABEL_HELP, 0},
            {"quick", KEY_QUICK, NULL, 0, "Only the first of the default sizes or shapes", 0},
            {0},
        },
    .parser = parse_rank,
    .args_doc = "FILTER...",
    .doc = "Finds the fastest of several variants, files or values of -D, as in -D BLOCK=128,256. "
           "They are sampled in turn, and the winner is checked.",
    .children =
        (const struct argp_child[]){{.argp = &selection_argp}, {.argp = &timeout_argp}, {0}},
};

static int time_cases(int argc, char **argv, bool ranks)
{
    struct options options = {.shared = SHARED_DEFAULTS, .run.colour = cli_colour()};
    struct selection selection = {};
    options.shared.request.ranks = ranks;
    LIST_ADD(&options.run.command_line, text_copy(program_invocation_name));
    for (int i = 0; i < argc; i++)
        LIST_ADD(&options.run.command_line, text_copy(i ? argv[i] : ranks ? "rank" : "run"));

    int status = cli_parse(ranks ? &rank_argp : &argp, argc, argv, &options);
    options.run.per_gpu = options.shared.device == DEVICE_ALL;
    status = status ||
             shared_select(&options.shared, &selection, (struct purpose){.with_reference = true}) ||
             check_output(&options);
    int code =
        status ? trouble() : shared_each_device(&options.shared, &selection, run_on, &options.run);

    selection_close(&selection);
    shared_free(&options.shared);
    text_list_free(&options.run.labels);
    text_list_free(&options.run.command_line);
    return code;
}

int command_run(int argc, char **argv)
{
    return time_cases(argc, argv, false);
}

int command_rank(int argc, char **argv)
{
    return time_cases(argc, argv, true);
}
