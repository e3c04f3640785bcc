#include "plugin/registry.h"

#include <dlfcn.h>

#include "base/fp_mode.h"
#include "case/param.h"
#include "suites/modules.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

static int check_name(const char *kind, const char *name)
{
    if (name && *name && !name[strspn(name, NAME_LETTERS)])
        return 0;
    return fail("the %s name '%s' must be letters, digits, '_' and '-'", kind, name ? name : "");
}

/* Each value must have a spelling of its own, since a case travels by its name. */
static int check_values(const struct assay_param *param)
{
    if (!param->words && !param->max)
        return fail("%s needs a max, or words", param->name);
    if (param->min > param->max)
        return fail("%s has a min above its max", param->name);
    text_list words = {0};
    text_split(&words, param->words, ',');
    int status = 0;
    for (size_t i = 0; i < words.count && !status; i++) {
        const char *word = words.at[i];
        status = check_name("value", word);
        if (!status && param->max && !word[strspn(word, "0123456789-")])
            status =
                fail("%s has the word '%s', which could be taken for a number", param->name, word);
    }
    text_list_free(&words);
    return status;
}

static int add_param(struct suite *suite, const struct assay_param *param)
{
    if (check_name("parameter", param->name))
        return -1;
    if (suite_slot(suite, param->name) >= 0 || strcmp(param->name, "input") == 0)
        return fail("the parameter name '%s' is taken", param->name);
    if (check_values(param))
        return -1;

    struct assay_value *preset = &suite->preset[suite->slots];
    suite->param[suite->slots++] = param;
    *preset = param->words ? (struct assay_value){.word = 0} : param_number(param->min);

    value_list others = {0};
    bool malformed = (param->preset && param_parse(param, param->preset, preset)) ||
                     param_parse_list(param, param->awkward, &others) ||
                     param_parse_list(param, param->with_input, &others);
    free(others.at);
    return malformed ? -1 : 0;
}

static int add_params(struct suite *suite)
{
    const struct assay_param *own = suite->about->params;
    if (add_param(suite, &param_size))
        return -1;
    for (int i = 0; i < ASSAY_MAX_PARAMS && own[i].name; i++) {
        if (add_param(suite, &own[i]))
            return -1;
    }
    suite->misalign_slot = suite->slots;
    suite->draw_slot = suite->slots + 1;
    return add_param(suite, &param_misalign) || add_param(suite, &param_draw) ? -1 : 0;
}

int registry_add_suite(struct registry *registry, struct suite suite)
{
    const struct assay_suite *about = suite.about;
    if (check_name("suite", about->name))
        return -1;
    if (registry->suites.count && registry_suite(registry, about->name))
        return fail("there is already a suite '%s'", about->name);
    if (add_params(&suite))
        return fail("suite %s: %s", about->name, error_text());
    LIST_ADD(&suite.variants, &reference_variant);
    LIST_ADD(&registry->suites, suite);
    return 0;
}

int registry_add_variant(struct registry *registry, const struct assay_variant *variant)
{
    if (check_name("variant", variant->name) || check_name("suite", variant->suite))
        return -1;
    struct suite *suite = (struct suite *)registry_suite(registry, variant->suite);
    if (!suite)
        return fail("variant %s: %s", variant->name, error_text());
    if (suite_variant(suite, variant->name))
        return fail("%s already has a variant '%s'", variant->suite, variant->name);
    LIST_ADD(&suite->variants, variant);
    return 0;
}

static int add_suite(struct registry *registry, const struct assay_suite *about)
{
    if (registry_add_suite(registry, (struct suite){.about = about,
                                                    .takes_input = about->load,
                                                    .has_known_answers = about->vouch}))
        return -1;
    return about->plan && about->reference
               ? 0
               : fail("suite %s needs both plan and reference", about->name);
}

static int add_variant(struct registry *registry, const struct assay_variant *variant)
{
    if (registry_add_variant(registry, variant))
        return -1;
    if (!variant->run)
        return fail("variant %s has no run hook", variant->name);
    if ((unsigned)variant->where > ASSAY_CUDA || (unsigned)variant->role > ASSAY_CHECK_ONLY)
        return fail("variant %s has an unknown `where` or `role`", variant->name);
    if (variant->finish && variant->role != ASSAY_PEER)
        return fail("variant %s has a finish hook, which only a peer may have", variant->name);
    return 0;
}

static int add_module(struct registry *registry, const struct assay_module *module)
{
    if (module->abi != ASSAY_ABI)
        return fail(
            "it was built for ABI %u, and this assay has ABI %d; rebuild it with this assay.h",
            module->abi, ASSAY_ABI);
    for (size_t i = 0; i < module->suite_count; i++) {
        if (add_suite(registry, &module->suites[i]))
            return -1;
    }
    for (size_t i = 0; i < module->variant_count; i++) {
        if (add_variant(registry, &module->variants[i]))
            return -1;
    }
    return 0;
}

static const struct assay_module *open_plugin(const char *path)
{
    /* dlopen would look for a bare name among the system's libraries. */
    char *file = text_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    free(file);
    /* A library that was linked with -ffast-math turns flush-to-zero on as it loads. */
    fp_mode_reset();
    const struct assay_module *module = library ? dlsym(library, "assay_plugin") : NULL;
    if (!module)
        error_set("%s", library ? "it has no symbol assay_plugin; define it with ASSAY_MODULE"
                                : dlerror());
    return module;
}

const struct assay_module *registry_load(struct registry *registry, const char *path)
{
    const struct assay_module *module = open_plugin(path);
    if (module && add_module(registry, module) == 0)
        return module;
    error_set("plug-in '%s': %s", path, error_text());
    return NULL;
}

int registry_open(struct registry *registry, const text_list *plugins)
{
    *registry = (struct registry){0};
    for (const struct assay_module *const *module = builtin_modules; *module; module++) {
        if (add_module(registry, *module))
            return -1;
    }
    LIST_EACH(path, plugins) {
        if (!registry_load(registry, *path))
            return -1;
    }
    return 0;
}
