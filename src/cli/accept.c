#include "cli/cli.h"
#include "report/report.h"

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    switch (key) {
    case ARGP_KEY_ARG:
        *(char **)state->input = arg;
        return 0;
    case ARGP_KEY_END:
        return cli_refusal(state->arg_num == 1 ? 0 : fail("accept takes one report"));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .parser = parse_option,
    .args_doc = "REPORT",
    .doc = "Let a report that did not pass into its folder's history. The cases that it selected "
           "start anew "
           "from it.",
};

static int accept_report(struct report *report, const char *path)
{
    if (report_flaw(report))
        return fail("'%s' cannot be accepted: it %s", path, report_flaw(report));
    report_accept(report);
    if (report_save(report, path))
        return -1;
    printf("Accepted %s: later runs are held to its times.\n", report->name);
    return 0;
}

int command_accept(int argc, char **argv)
{
    char *path = NULL;
    struct report report;
    if (cli_parse(&argp, argc, argv, &path) || report_load(&report, path))
        return trouble();
    int code = accept_report(&report, path) ? trouble() : EXIT_WELL;
    report_free(&report);
    return code;
}
