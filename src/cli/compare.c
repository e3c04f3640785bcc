#include "cli/cli.h"
#include "cli/regression_options.h"
#include "render/verdicts.h"

enum { RECORD = 0x100 };

struct options {
    const char *paths[2];
    bool record;
    struct regression_options regression;
};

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
        return cli_refusal(
            state->arg_num == 2
                ? 0
                : fail("compare takes OLD, a report or a folder of them, and NEW, a report"));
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
    .doc = "Judge each case of the report NEW against OLD: a report, or a folder of them."
           "\vExits with 1 where NEW holds a failure, 3 on a regression or a missing case, and 2 "
           "where NEW cannot be judged.",
    .children = (const struct argp_child[]){{.argp = &regression_argp}, {0}},
};

int command_compare(int argc, char **argv)
{
    struct options options = {0};
    struct report report;
    if (cli_parse(&argp, argc, argv, &options) || report_load(&report, options.paths[1]))
        return trouble();

    options.regression.exclude = options.paths[1];
    struct regression *regression =
        regression_open(options.paths[0], report.context, &options.regression);
    int code = regression ? regression_conclude(regression, &report) : trouble();
    if (regression)
        verdicts_print(stdout, &report.outcome, VERDICT_SAME, cli_colour());
    if (regression && options.record && report_save(&report, options.paths[1]))
        code = trouble();
    regression_close(regression);
    report_free(&report);
    return code;
}
