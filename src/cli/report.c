#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "render/render.h"
#include "render/view.h"

static const struct format {
    const char *name, *extension;
    void (*render)(FILE *out, const struct view *view);
} formats[] = {
    {"table", ".txt", render_text}, {"markdown", ".md", render_markdown},
    {"csv", ".csv", render_csv},    {"junit", ".xml", render_junit},
    {"html", ".html", render_html},
};

enum { FORMAT = 0x100 };

struct options {
    char **paths;
    size_t count;
    const struct format *format;
    const char *output;
};

static int choose_format(struct options *options, const char *name)
{
    for (options->format = formats; options->format < formats + COUNT_OF(formats);
         options->format++)
        if (strcmp(options->format->name, name) == 0)
            return 0;
    return fail("there is no format '%s': choose table, markdown, csv, junit or html", name);
}

static const struct format *format_for(const char *output)
{
    const char *extension = output ? strrchr(output, '.') : NULL;
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].extension, extension) == 0)
            return &formats[i];
    return formats;
}

static int check_output(const char *output)
{
    const char *extension = strrchr(output, '.');
    if (extension && strcmp(extension, ".json") == 0)
        return fail("'%s' is named like a report, and none of these formats is one", output);
    if (file_stream(output) >= 0)
        return 0;
    struct report there = {};
    char *target = file_target(output);
    int status = target ? 0 : -1;
    if (target && report_peek(&there, target) && report_is_night(&there))
        status = fail("'%s' is a report with a verdict, and would be overwritten", output);
    report_free(&there);
    free(target);
    return status;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case FORMAT:
        return cli_refusal(choose_format(options, arg));
    case 'o':
        options->output = arg;
        return cli_refusal(check_output(arg));
    case ARGP_KEY_ARGS:
        options->paths = state->argv + state->next;
        options->count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_NO_ARGS:
        return cli_refusal(fail("report takes a report or a folder of them"));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"format", FORMAT, "NAME", 0,
             "table, markdown, csv, junit or html (default: by the extension of -o, else table)",
             0},
            {"output", 'o', "FILE", 0, "Write to FILE rather than standard output", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "FILE|FOLDER...",
    .doc = "Render stored reports. Of a folder, show the newest with the history of each case; "
           "of many cards of one model, point out those that are slow or wrong.",
};

struct page {
    const struct format *format;
    struct view view;
};

static int write_page(FILE *out, const void *what)
{
    const struct page *page = what;
    page->format->render(out, &page->view);
    return 0;
}

static int render_paths(struct archive *archive, const struct options *options)
{
    for (size_t i = 0; i < options->count; i++)
        if (archive_add(archive, options->paths[i], NULL))
            return -1;
    if (!archive->count)
        return fail("there is no report in '%s'", options->paths[0]);
    if (options->output && archive_holds(archive, options->output))
        return fail("'%s' is one of the reports, and would be overwritten", options->output);

    struct page page = {.format = options->format ? options->format : format_for(options->output)};
    const bool shows_every_row = page.format->render == render_csv;
    if (archive_load(archive, !shows_every_row))
        return -1;
    int status = view_make(&page.view, archive, !options->output && cli_colour());
    if (!status)
        status = options->output ? file_replace(options->output, write_page, &page)
                                 : write_page(stdout, &page);
    view_free(&page.view);
    return status;
}

int command_report(int argc, char **argv)
{
    struct options options = {};
    struct archive archive = {};
    int code = cli_parse(&argp, argc, argv, &options) || render_paths(&archive, &options)
                   ? trouble()
                   : EXIT_WELL;
    archive_free(&archive);
    return code;
}
