#include "regression/merge.h"

#include "base/file.h"
#include "cli/cli.h"
#include "render/parts.h"

struct options {
    char **paths;
    size_t count;
    const char *output;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'o':
        options->output = arg;
        return 0;
    case ARGP_KEY_ARGS:
        options->paths = state->argv + state->next;
        options->count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_END:
        return cli_refusal(options->count && options->output
                               ? 0
                               : fail("merge takes the shards' reports and -o FILE"));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, "Where the merged report goes", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "FILE... -o FILE",
    .doc = "Join the reports of run --shard into one. A duplicate, a gap and a shard of another "
           "run are refused by name.",
};

static int merge_files(struct report *merged, struct report *shards, const struct options *options)
{
    for (size_t i = 0; i < options->count; i++) {
        if (file_same(options->paths[i], options->output))
            return fail("'%s' is one of the shards, and would be overwritten", options->output);
        if (report_load(&shards[i], options->paths[i]))
            return -1;
    }
    return merge_shards(merged, shards, options->count);
}

static int save(const struct report *merged, const struct options *options)
{
    FILE *out = file_stream(options->output) < 0 ? stdout : stderr;
    char *kept_as;
    int status = report_save_new(merged, options->output, false, &kept_as);
    char *tally = parts_tally(merged);
    char *kept = text_printable(kept_as ? kept_as : "");
    if (!status && kept_as)
        fprintf(out, "The earlier report is kept as %s.\n", kept);
    if (!status)
        fprintf(out, "Merged %zu shard%s: %s\n", options->count, text_plural(options->count),
                tally);
    free(kept);
    free(tally);
    free(kept_as);
    return status;
}

int command_merge(int argc, char **argv)
{
    struct options options = {};
    if (cli_parse(&argp, argc, argv, &options))
        return trouble();

    struct report *shards = must(calloc(options.count, sizeof *shards));
    struct report merged = {};
    int code =
        merge_files(&merged, shards, &options) || save(&merged, &options) ? trouble() : EXIT_WELL;
    for (size_t i = 0; i < options.count; i++)
        report_free(&shards[i]);
    free(shards);
    report_free(&merged);
    return code;
}
