#include "cli/regression_options.h"

#include <string.h>

#include "base/number.h"
#include "cli/cli.h"

enum { THRESHOLD = 0x400, ANY_HARDWARE, REQUIRE_HISTORY };

/* Cuts the unit off `text`. */
static int parse_floor(struct floors *floors, char *text)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"%", 0}, {"", 0}};

    char *unit = text + strspn(text, "0123456789.");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(unit, units[i].name) != 0)
            continue;
        *unit = '\0';
        double amount;
        if (number_parse_positive(text, &amount))
            return -1;
        if (units[i].nanoseconds > 0)
            floors->absolute = amount * units[i].nanoseconds;
        else
            floors->relative = amount / 100;
        return 0;
    }
    return -1;
}

static int parse_threshold(struct floors *floors, const char *text)
{
    text_list pieces = {};
    text_split(&pieces, text, ',');
    int status = 0;
    LIST_EACH(piece, &pieces)
        if (parse_floor(floors, *piece))
            status = fail("--threshold takes a percentage or a time above zero, or both, such as "
                          "5%%, 2us or 5%%,2us; not '%s'",
                          text);
    text_list_free(&pieces);
    return status;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct regression_options *options = state->input;
    switch (key) {
    case THRESHOLD:
        return cli_refusal(parse_threshold(&options->floors, arg));
    case ANY_HARDWARE:
        options->any_hardware = true;
        return 0;
    case REQUIRE_HISTORY:
        options->require_history = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"threshold", THRESHOLD, "N%[,TIME]", 0, "The least change that counts, such as 5% or 5%,2us",
     0},
    {"any-hardware", ANY_HARDWARE, NULL, 0, "Compare with another model of GPU or processor", 0},
    {"require-history", REQUIRE_HISTORY, NULL, 0,
     "Refuse to start a history, as where one was lost", 0},
    {0},
};

const struct argp regression_argp = {.options = options, .parser = parse_option};
