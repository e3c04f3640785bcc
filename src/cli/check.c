#include "base/number.h"
#include "check/sweep.h"
#include "cli/shared.h"
#include "supervisor/search.h"

enum { KEY_FULL = 0x100, KEY_SEED, KEY_SANITIZE };

struct options {
    struct shared_options shared;
    struct sweep_options sweep;
    bool sanitize;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &options->shared;
        return 0;
    case KEY_FULL:
        options->sweep.full = true;
        return 0;
    case KEY_SANITIZE:
        options->sanitize = true;
        return 0;
    case KEY_SEED:
        return cli_refusal(number_parse(arg, &options->sweep.seed) &&
                           fail("--seed: %s", error_text()));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"full", KEY_FULL, NULL, 0, "Also inputs past 2^31 and 2^32 elements, where they fit",
             0},
            {"sanitize", KEY_SANITIZE, NULL, 0, "Also small cases under compute-sanitizer", 0},
            {"seed", KEY_SEED, "N", 0, "Other random workloads (default: 0)", 0},
            {0},
        },
    .parser = parse,
    .args_doc = "[FILTER...]",
    .doc = "Hunts for wrong answers, and shrinks each to the smallest case that shows it. A case's "
           "name checks that case alone, many times.",
    .children =
        (const struct argp_child[]){{.argp = &selection_argp}, {.argp = &timeout_argp}, {0}},
};

static int search_on(struct session *session, const void *context)
{
    const struct options *options = context;
    return search_session(session, options->sweep.full, options->sanitize);
}

int command_check(int argc, char **argv)
{
    struct options options = {.shared = SHARED_DEFAULTS};
    const struct purpose purpose = {
        .expand = sweep_expand, .context = &options.sweep, .all_variants = true};
    struct selection selection = {};
    /* Nothing is timed, so a worker's idle threads need not spin; on a busy host that is dear. */
    setenv("OMP_WAIT_POLICY", "passive", 0);
    int status = cli_parse(&argp, argc, argv, &options) ||
                 shared_select(&options.shared, &selection, purpose);
    text_append(&options.shared.own_options, "%s", options.sweep.full ? " --full" : "");
    if (options.sweep.seed)
        text_append(&options.shared.own_options, " --seed %ju", (uintmax_t)options.sweep.seed);
    int code =
        status ? trouble() : shared_each_device(&options.shared, &selection, search_on, &options);
    selection_close(&selection);
    shared_free(&options.shared);
    return code;
}
