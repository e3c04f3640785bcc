#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/places.h"
#include "case/language.h"
#include "cli/cli.h"
#include "plugin/registry.h"

/* What the templates call their suite and their file. */
#define TEMPLATE_NAME "starter"

static error_t parse(int key, char *arg, struct argp_state *state)
{
    const char **path = state->input;
    if (key == ARGP_KEY_NO_ARGS || (key == ARGP_KEY_ARG && *path))
        return cli_refusal(fail("name one new file, such as mine.cu, mine.c or mine.py"));
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    *path = arg;
    return 0;
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "FILE",
    .doc = "Writes a small plug-in that works, to start from. FILE ends in .cu, .c or .py, and "
           "must not exist.",
};

/* The file's own name, as far as a suite can have it. */
static char *suite_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    char *name = must(strndup(file, (size_t)(strrchr(file, '.') - file)));
    for (char *letter = name; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) || *letter == '-' ? *letter : '_';

    struct registry built_in;
    registry_open(&built_in, &(text_list){});
    const bool is_usable = *name && *name != '-' && !registry_suite(&built_in, name);
    char *usable = text_format("%s%s", is_usable ? "" : "my-", name);
    registry_close(&built_in);
    free(name);
    return usable;
}

/* NULL where the template cannot be read. */
static char *text_for(const char *path)
{
    char *folder = place_of(PLACE_TEMPLATES);
    char *file = folder ? text_format("%s/" TEMPLATE_NAME "%s", folder, strrchr(path, '.')) : NULL;
    char *template = file ? file_read(file, &(size_t){}) : NULL;
    char *name = suite_name(path);
    char *text = NULL;
    for (const char *rest = template, *next; rest;
         rest = next ? next + strlen(TEMPLATE_NAME) : NULL) {
        next = strstr(rest, TEMPLATE_NAME);
        text_append(&text, "%.*s%s", (int)(next ? (size_t)(next - rest) : strlen(rest)), rest,
                    next ? name : "");
    }
    free(name);
    free(template);
    free(file);
    free(folder);
    return text;
}

static int write_new(const char *path, const char *text)
{
    if (file_make_parent(path))
        return -1;
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return errno == EEXIST ? fail("'%s' exists, and is left as it is", path)
                               : file_unwritable(path);
    const int status =
        file_write_all(file, text, strlen(text)) | close(file) ? file_unwritable(path) : 0;
    if (status)
        unlink(path);
    return status;
}

int command_new(int argc, char **argv)
{
    const char *path = NULL;
    if (cli_parse(&argp, argc, argv, &path) ||
        (language_of(path) <= LANGUAGE_BUILT && fail("'%s' must end in .cu, .c or .py", path)))
        return trouble();
    char *text = text_for(path);
    const int status = text ? write_new(path, text) : -1;
    free(text);
    if (status)
        return trouble();
    char *typed = text_format("%s%s", *path == '-' ? "./" : "", path);
    char *word = text_shell_word(typed);
    printf("Next: `assay check %s` hunts for bugs, and `assay run %s` times it.\n", word, word);
    free(word);
    free(typed);
    return EXIT_WELL;
}
