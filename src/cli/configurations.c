#include "cli/configurations.h"

#include <ctype.h>

#include "case/language.h"

/* A comma in brackets or quotes is part of a value. */
static const char *end_of_value(const char *at)
{
    int depth = 0;
    for (bool is_quoted = false; *at && (*at != ',' || depth > 0 || is_quoted); at++) {
        is_quoted ^= *at == '"';
        depth += is_quoted ? 0 : !!strchr("([{", *at) - !!strchr(")]}", *at);
    }
    return at;
}

/* "-DN=1,2" stands for "-DN=1" and "-DN=2". */
static text_list choices_of(const char *option)
{
    text_list choices = {};
    const char *end = option[1] == 'D' ? strchr(option, '=') : NULL;
    if (!end) {
        LIST_ADD(&choices, text_copy(option));
        return choices;
    }
    const int lead = (int)(end + 1 - option);
    do {
        const char *value = end + 1;
        end = end_of_value(value);
        text_list_add_once(&choices,
                           text_format("%.*s%.*s", lead, option, (int)(end - value), value));
    } while (*end);
    return choices;
}

static size_t count_combinations(const text_list *options)
{
    size_t count = 1;
    LIST_EACH(option, options) {
        text_list choices = choices_of(*option);
        count *= count <= MOST_CONFIGURATIONS ? choices.count : 1;
        text_list_free(&choices);
    }
    return count;
}

/* Combination `index`, in which the last option moves fastest. Those that vary also go to `varied`.
 */
static text_list combination(const text_list *options, size_t index, text_list *varied)
{
    text_list chosen = {};
    size_t stride = count_combinations(options);
    LIST_EACH(option, options) {
        text_list choices = choices_of(*option);
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an option has at least one choice */
        stride = stride > choices.count ? stride / choices.count : 1;
        const char *choice = choices.at[index / stride % choices.count];
        LIST_ADD(&chosen, text_copy(choice));
        if (varied && choices.count > 1)
            LIST_ADD(varied, text_copy(choice));
        text_list_free(&choices);
    }
    return chosen;
}

text_list configurations_first(const text_list *options)
{
    return combination(options, 0, NULL);
}

static void append_to_tag(char **tag, const char *text, size_t length)
{
    text_append(tag, "%s", *tag ? "-" : "");
    for (size_t i = 0; i < length; i++)
        text_append(tag, "%c", isalnum((unsigned char)text[i]) ? text[i] : '_');
}

static bool is_taken(const plugin_list *plugins, const char *tag)
{
    LIST_EACH(plugin, plugins) {
        if (plugin->tag && strcmp(plugin->tag, tag) == 0)
            return true;
    }
    return false;
}

static void name(struct plugin *plugin, const plugin_list *others, bool with_file,
                 const text_list *varied)
{
    char *tag = NULL;
    text_list words = {};
    if (with_file) {
        const char *file = basename(plugin->path);
        append_to_tag(&tag, file, strcspn(file, "."));
        LIST_ADD(&words, (char *)plugin->path);
    }
    LIST_EACH(option, varied) {
        append_to_tag(&tag, *option + strlen("-D"), strlen(*option) - strlen("-D"));
        LIST_ADD(&words, *option);
    }
    plugin->title = text_shell_words(&words);
    plugin->tag = text_copy(tag);
    for (int copy = 2; is_taken(others, plugin->tag); copy++) {
        free(plugin->tag);
        plugin->tag = text_format("%s-%d", tag, copy);
    }
    free(words.at);
    free(tag);
}

/* The later would take the earlier's place, and make candidates that differ only in name. */
static int check_defined_once(const text_list *options)
{
    LIST_EACH(option, options) {
        const size_t length = strcspn(*option, "=");
        for (char *const *other = options->at; (*option)[1] == 'D' && other < option; other++) {
            if (strcspn(*other, "=") == length && strncmp(*other, *option, length) == 0)
                return fail("%.*s is given twice; list its values once, as in %.*s=1,2",
                            (int)length, *option, (int)length, *option);
        }
    }
    return 0;
}

int configurations_add(plugin_list *plugins, const text_list *paths, const text_list *options)
{
    const size_t combinations = count_combinations(options);
    if (check_defined_once(options))
        return -1;
    if (paths->count * combinations > MOST_CONFIGURATIONS)
        return fail("that is more than %d configurations; give -D fewer values",
                    MOST_CONFIGURATIONS);
    LIST_EACH(path, paths) {
        const size_t count = language_of(*path) > LANGUAGE_BUILT ? combinations : 1;
        for (size_t i = 0; i < count; i++) {
            text_list varied = {};
            struct plugin plugin = {.path = *path};
            if (language_of(*path) > LANGUAGE_BUILT)
                plugin.options = combination(options, i, &varied);
            if (paths->count > 1 || count > 1)
                name(&plugin, plugins, paths->count > 1, &varied);
            LIST_ADD(plugins, plugin);
            text_list_free(&varied);
        }
    }
    return 0;
}
