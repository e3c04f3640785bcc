#include <unistd.h>

#include "cli/shared.h"
#include "supervisor/interrupt.h"

enum { KEY_HEX = 0x100 };

struct options {
    struct shared_options shared;
    bool hex;
};

static error_t parse(int key, char *, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &options->shared;
        return 0;
    case KEY_HEX:
        options->hex = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"hex", KEY_HEX, NULL, 0, "One item a line in fixed-width hex, not raw little-endian",
             0},
            {0},
        },
    .parser = parse,
    .args_doc = "SUITE|CASE",
    .doc = "Writes one variant's output (default: the reference's) to standard output. It needs "
           "one size, or an input. A wrong output is written too, and the exit code is 1.",
    .children =
        (const struct argp_child[]){{.argp = &selection_argp}, {.argp = &timeout_argp}, {0}},
};

static int emit(struct options *options, const struct selection *selection)
{
    const struct selected *selected = selection->workloads.at;
    struct session session = shared_session(&options->shared, selection);
    session.originals_only = selected->variants.at[0] == &reference_variant;
    interrupt_defer();
    const struct order order = {.mode = MODE_EMIT, .hex = options->hex};
    struct answer answer;
    const int code = session_open(&session) || session_ask(&session, selected,
                                                           selected->variants.at[0], order, &answer)
                         ? trouble()
                         : shared_conclude_one(&session, &answer);
    session_close(&session);
    return code;
}

int command_emit(int argc, char **argv)
{
    struct options options = {.shared = SHARED_DEFAULTS};
    struct selection selection = {};
    int status = cli_parse(&argp, argc, argv, &options) ||
                 shared_select_one(&options.shared, &selection, "reference");
    if (!status && !options.hex && isatty(STDOUT_FILENO))
        status = fail(
            "raw output would garble this terminal; give --hex, or send it to a file or a pipe");
    int code = status ? trouble() : emit(&options, &selection);
    selection_close(&selection);
    shared_free(&options.shared);
    return code;
}
