#include "case/suite.h"

#include "case/language.h"

const struct assay_variant reference_variant = {.name = "reference"};

bool variant_list_has(const variant_list *list, const struct assay_variant *variant)
{
    LIST_EACH(each, list) {
        if (*each == variant)
            return true;
    }
    return false;
}

bool variant_list_add(variant_list *list, const struct assay_variant *variant)
{
    if (variant_list_has(list, variant))
        return false;
    LIST_ADD(list, variant);
    return true;
}

const struct suite *registry_suite(const struct registry *registry, const char *name)
{
    struct nearest nearest = {.typed = name};
    LIST_EACH(suite, &registry->suites) {
        if (strcmp(suite->about->name, name) == 0)
            return suite;
    }
    LIST_EACH(suite, &registry->suites)
        text_consider(&nearest, suite->about->name);
    error_set("there is no suite '%s'; the nearest is '%s'", name, nearest.best);
    return NULL;
}

const struct assay_variant *suite_find_variant(const struct suite *suite, const char *name)
{
    LIST_EACH(variant, &suite->variants) {
        if (strcmp((*variant)->name, name) == 0)
            return *variant;
    }
    return NULL;
}

const struct assay_variant *suite_variant(const struct suite *suite, const char *name)
{
    const struct assay_variant *found = suite_find_variant(suite, name);
    if (found)
        return found;
    struct nearest nearest = {.typed = name};
    LIST_EACH(variant, &suite->variants)
        text_consider(&nearest, (*variant)->name);
    error_set("%s has no variant '%s' in this build; the nearest is '%s'", suite->about->name, name,
              nearest.best);
    return NULL;
}

static int refuse_size(const struct suite *suite)
{
    char *axes = NULL;
    for (int slot = suite->first_slot; slot < suite->slots; slot++) {
        if (suite_has_axis(suite, slot))
            text_append(&axes, "%s%s", axes ? ", " : "", suite->param[slot]->name);
    }
    error_set("%s has axes in place of a size: %s", suite->about->name, axes);
    free(axes);
    return -1;
}

int suite_slot(const struct suite *suite, const char *key)
{
    struct nearest nearest = {.typed = key};
    for (int slot = suite->first_slot; slot < suite->slots; slot++) {
        if (strcmp(suite->param[slot]->name, key) == 0)
            return slot;
    }
    if (suite->axes && strcmp(key, "size") == 0)
        return refuse_size(suite);
    for (int slot = suite->first_slot; slot < suite->slots; slot++)
        text_consider(&nearest, suite->param[slot]->name);
    return fail("%s has no parameter '%s'; the nearest is '%s'", suite->about->name, key,
                nearest.best);
}

const char *variant_role(const struct assay_variant *variant)
{
    static const char *const roles[] = {"ours", "peer", "check-only"};
    return variant == &reference_variant ? "reference" : roles[variant->role];
}

void suite_free(struct suite *suite)
{
    free(suite->variants.at);
    free(suite->signature);
    free(suite->own);
}

text_list plugin_words(const struct plugin *plugin)
{
    text_list words = {};
    LIST_EACH(option, &plugin->options)
        LIST_ADD(&words, text_copy(*option));
    if (plugin->tag)
        LIST_ADD(&words, text_format("-T%s", plugin->tag));
    return words;
}

void plugin_free(struct plugin *plugin)
{
    free(plugin->loaded);
    free(plugin->tag);
    free(plugin->title);
    text_list_free(&plugin->options);
    text_list_free(&plugin->suites);
    json_decref(plugin->record);
}

bool plugins_have_python(const plugin_list *plugins)
{
    for (size_t i = 0; plugins && i < plugins->count; i++) {
        if (language_of(plugins->at[i].path) == LANGUAGE_PYTHON)
            return true;
    }
    return false;
}

void registry_close(struct registry *registry)
{
    LIST_EACH(suite, &registry->suites)
        suite_free(suite);
    LIST_EACH(lost, &registry->lost) {
        plugin_free(&lost->plugin);
        free(lost->name);
        free(lost->message);
    }
    free(registry->suites.at);
    free(registry->lost.at);
    LIST_EACH(plugin, &registry->plugins)
        plugin_free(plugin);
    free(registry->plugins.at);
    *registry = (struct registry){};
}
