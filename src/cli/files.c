#include "cli/files.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "case/candidate.h"
#include "case/language.h"
#include "case/name.h"
#include "case/picker.h"
#include "cli/configurations.h"

/* As `hash32.c` would be, if hash32 had a variant `c`. */
static bool is_variant(const struct registry *registry, const char *filter)
{
    char *name = name_suite(filter);
    const struct suite *suite = registry_suite(registry, name);
    const bool is = suite && suite_find_variant(suite, filter + strlen(name) + 1);
    free(name);
    return is;
}

/* Whether the filter means a file, which then may yet be missing. */
static bool means_file(const struct registry *registry, const char *filter)
{
    struct stat about;
    if (strchr(filter, '/'))
        return true;
    if (!strchr(filter, '.') || is_variant(registry, filter))
        return false;
    if (stat(filter, &about) == 0)
        return language_of(filter) || !filter_is_case(filter);
    return language_of(filter) && !name_has_wildcard(filter);
}

static int check_file(const char *path)
{
    struct stat about;
    if (stat(path, &about))
        return file_unreadable(path);
    return language_of(path) && !S_ISDIR(about.st_mode)
               ? 0
               : fail("'%s' is no .cu, .c, .py or .so file", path);
}

static bool is_loaded(const struct registry *registry, const char *path)
{
    LIST_EACH(plugin, &registry->plugins) {
        if (file_same(plugin->path, path))
            return true;
    }
    return false;
}

static void add_filters(text_list *filters, const struct plugin *plugin, bool all_variants)
{
    LIST_EACH(suite, &plugin->suites)
        text_list_add_once(filters, text_copy(*suite));
    for (size_t i = 0; i < plugin->variant_count; i++) {
        const struct assay_variant *variant = &plugin->variants[i];
        if (variant->suite && !text_list_has(filters, variant->suite) &&
            (all_variants || variant->role != ASSAY_CHECK_ONLY))
            text_list_add_once(filters, text_format("%s.%s", variant->suite, variant->name));
    }
}

/* A file that was lost stays as a filter, which picks nothing. */
static int add_filters_for(struct request *request, const struct registry *registry,
                           const char *path, bool all_variants)
{
    if (!is_loaded(registry, path)) {
        LIST_ADD(&request->filters, text_copy(path));
        return 0;
    }
    text_list added = {};
    LIST_EACH(plugin, &registry->plugins) {
        if (file_same(plugin->path, path))
            add_filters(&added, plugin, all_variants);
    }
    char *key = text_printable(path + (strncmp(path, "./", 2) ? 0 : 2));
    request->files = request->files ? request->files : json_object();
    json_object_set_new(request->files, key, text_list_json(&added));
    LIST_EACH(filter, &added)
        text_list_add_once(&request->filters, *filter);
    free(added.at);
    free(key);
    return added.count ? 0 : fail("'%s' adds no suite, and no variant that is timed", path);
}

/* A --variant glob goes by the names that the variants have in their own files. */
static void add_tagged_names(struct request *request, const struct registry *registry)
{
    text_list globs = {};
    LIST_EACH(glob, &request->variants) {
        bool is_replaced = false;
        bool is_kept = false;
        LIST_EACH(suite, &registry->suites) {
            LIST_EACH(variant, &suite->variants) {
                char *own = candidate_own_name(registry, *variant);
                const bool picks = fnmatch(*glob, (*variant)->name, 0) == 0;
                if (!picks && fnmatch(*glob, own, 0) == 0) {
                    text_list_add_once(&globs, text_copy((*variant)->name));
                    is_replaced = true;
                }
                is_kept |= picks && candidate_plugin(registry, *variant);
                free(own);
            }
        }
        if (is_kept || !is_replaced)
            text_list_add_once(&globs, text_copy(*glob));
    }
    text_list_free(&request->variants);
    request->variants = globs;
}

/* A suite that is unknown may well lie in a file of its name. */
static int check_suite_is_loaded(const struct registry *registry, const char *filter)
{
    static const char *const extensions[] = {"cu", "c", "py"};
    char *name = name_suite(filter);
    int status = 0;
    for (size_t i = 0; i < COUNT_OF(extensions) && !registry->lost.count && !status; i++) {
        char *file = text_format("%s.%s", name, extensions[i]);
        if (!registry_suite(registry, name) && access(file, F_OK) == 0)
            status =
                fail("there is no suite '%s'; if it is in %s, add --plugin %s", name, file, file);
        free(file);
    }
    free(name);
    return status;
}

static void warn_of_bare_suites(const struct registry *registry, json_t *files)
{
    const char *path;
    json_t *added;
    json_object_foreach(files, path, added) {
        for (size_t i = 0; i < json_array_size(added); i++) {
            const struct suite *suite =
                registry_suite(registry, json_string_value(json_array_get(added, i)));
            if (suite && suite->variants.count == 1)
                notice("%s has no variant, so only its reference runs", suite->about->name);
        }
    }
}

static int check_options_are_used(const struct request *request)
{
    bool compiles = false;
    bool has_python = false;
    LIST_EACH(path, &request->plugins) {
        has_python |= language_of(*path) == LANGUAGE_PYTHON;
        compiles |= language_is_compiled(*path);
    }
    LIST_EACH(option, &request->build_options) {
        const bool is_linkers = strchr("Ll", (*option)[1]);
        if (!compiles && (is_linkers || !has_python))
            return fail("%s is for a %s file, and none was given", *option,
                        is_linkers ? ".cu or .c" : ".cu, .c or .py");
    }
    return 0;
}

static struct plugin plain_plugin(const struct request *request, const char *path)
{
    struct plugin plugin = {.path = path};
    if (language_of(path) <= LANGUAGE_BUILT)
        return plugin;
    if (request->ranks)
        plugin.options = configurations_first(&request->build_options);
    for (size_t i = 0; !request->ranks && i < request->build_options.count; i++)
        LIST_ADD(&plugin.options, text_copy(request->build_options.at[i]));
    return plugin;
}

/* With `as_candidates`, a file that is given twice is loaded twice. */
static int load_all(struct planner *planner, const struct request *request, const text_list *paths,
                    bool as_candidates)
{
    if (as_candidates) {
        plugin_list plugins = {};
        const int status = configurations_add(&plugins, paths, &request->build_options) ||
                           planner_load(planner, &plugins);
        free(plugins.at);
        return status ? -1 : 0;
    }
    LIST_EACH(path, paths) {
        if (is_loaded(&planner->selection->registry, *path))
            continue;
        struct plugin plugin = plain_plugin(request, *path);
        if (planner_load(planner, &(plugin_list){&plugin, 1}))
            return -1;
    }
    return 0;
}

static bool has_file(const struct registry *registry, const text_list *filters)
{
    LIST_EACH(filter, filters) {
        if (means_file(registry, *filter))
            return true;
    }
    return false;
}

int files_load(struct planner *planner, struct request *request, bool all_variants)
{
    const struct registry *registry = &planner->selection->registry;
    if (load_all(planner, request, &request->plugins,
                 request->ranks && request->build_options.count &&
                     !has_file(registry, &request->filters)))
        return -1;

    text_list typed = request->filters;
    text_list files = {};
    int status = 0;
    request->filters = (text_list){};
    LIST_EACH(filter, &typed) {
        const bool is_file = !status && means_file(registry, *filter);
        LIST_ADD(is_file ? &request->plugins : &request->filters, *filter);
        if (is_file)
            LIST_ADD(&files, *filter);
        status = status || (is_file && check_file(*filter));
    }
    status = status || load_all(planner, request, &files, request->ranks);
    LIST_EACH(path, &files)
        status = status || add_filters_for(request, registry, *path, all_variants);
    LIST_EACH(filter, &request->filters)
        status = status || check_suite_is_loaded(registry, *filter);
    if (!status)
        warn_of_bare_suites(registry, request->files);
    if (!status && request->ranks)
        add_tagged_names(request, registry);
    free(files.at);
    free(typed.at);
    return status ? -1 : check_options_are_used(request);
}
