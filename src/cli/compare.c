#include "base/file.h"
#include "cli/cli.h"
#include "cli/regression_options.h"
#include "render/verdicts.h"

enum { RECORD = 0x100 };

struct options {
    const char *paths[2];
    bool record;
    struct regression_options regression;
};

static int check_paths(const struct options *options, unsigned count)
{
    if (count != 2)
        return fail("compare takes OLD, a report or a folder of them, and NEW, a report");
    if (options->record && file_same(options->paths[0], options->paths[1]))
        return fail("cannot record a verdict in '%s': it is the baseline", options->paths[1]);
    return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->regression;
        return 0;
    case RECORD:
        options->record = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num < 2)
            options->paths[state->arg_num] = arg;
        return 0;
    case ARGP_KEY_END:
        return cli_refusal(check_paths(options, state->arg_num));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"record", RECORD, NULL, 0, "Store the verdict in NEW, as run --baseline does", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "OLD NEW",
    .doc = "Compare each case of the report NEW with OLD: a report, or a folder of them."
           "\vExits with 1 where NEW holds a failure, 3 where a case is slower, missing or "
           "changed, and 2 "
           "where that cannot be decided.",
    .children = (const struct argp_child[]){{.argp = &regression_argp}, {0}},
};

static int compare(struct regression *regression, struct report *report,
                   const struct options *options)
{
    const size_t earlier_history = report->outcome.history;
    const int code = regression_conclude(regression, report);
    if (options->record && earlier_history && !report->outcome.history) {
        error_set("'%s' has a verdict, and there is no history in '%s' to give it another",
                  options->paths[1], options->paths[0]);
        return trouble();
    }
    verdicts_print(stdout, &report->outcome, VERDICT_SAME, cli_colour());
    return options->record && report_save(report, options->paths[1]) ? exit_graver(code, trouble())
                                                                     : code;
}

int command_compare(int argc, char **argv)
{
    struct options options = {};
    struct report report;
    if (cli_parse(&argp, argc, argv, &options) || report_load(&report, options.paths[1]))
        return trouble();

    options.regression.exclude = options.paths[1];
    struct regression *regression =
        regression_open(options.paths[0], report.context, &options.regression);
    int code = regression ? compare(regression, &report, &options) : trouble();
    regression_close(regression);
    report_free(&report);
    return code;
}
