#include "plugin/registry.h"

#include <dlfcn.h>

#include "base/fp_mode.h"
#include "case/language.h"
#include "plugin/python.h"
#include "plugin/slots.h"
#include "plugin/tagged.h"
#include "suites/modules.h"

int registry_add_suite(struct registry *registry, struct suite suite)
{
    const struct assay_suite *about = suite.about;
    if (slots_check_name("suite", about->name))
        return -1;
    struct suite *namesake =
        registry->suites.count ? (struct suite *)registry_suite(registry, about->name) : NULL;
    if (namesake && !namesake->gives_way)
        return fail("there is already a suite '%s'", about->name);
    if (slots_make(&suite)) {
        suite_free(&suite);
        return fail("suite %s: %s", about->name, error_text());
    }
    LIST_ADD(&suite.variants, &reference_variant);
    if (namesake) {
        suite_free(namesake);
        *namesake = suite;
    } else {
        LIST_ADD(&registry->suites, suite);
    }
    return 0;
}

int registry_add_variant(struct registry *registry, const struct assay_variant *variant,
                         const struct assay_suite *first)
{
    const char *name = variant->suite || !first ? variant->suite : first->name;
    if (slots_check_name("variant", variant->name) || slots_check_name("suite", name))
        return -1;
    struct suite *suite = (struct suite *)registry_suite(registry, name);
    if (!suite)
        return fail("variant %s: %s", variant->name, error_text());
    if (suite_find_variant(suite, variant->name))
        return fail("%s already has a variant '%s'", name, variant->name);
    LIST_ADD(&suite->variants, variant);
    suite->gives_way = false;
    return 0;
}

static int add_suite(struct registry *registry, const struct assay_suite *about)
{
    if (registry_add_suite(registry, suite_of(about)))
        return -1;
    return (about->plan || about->signature) && about->reference
               ? 0
               : fail("suite %s needs a reference, and a signature or a plan", about->name);
}

static int add_variant(struct registry *registry, const struct assay_variant *variant,
                       const struct assay_suite *first)
{
    if (registry_add_variant(registry, variant, first))
        return -1;
    if (!variant->run)
        return fail("variant %s has no run hook", variant->name);
    if ((unsigned)variant->where > ASSAY_CUDA || (unsigned)variant->role > ASSAY_CHECK_ONLY)
        return fail("variant %s has an unknown `where` or `role`", variant->name);
    if (variant->release && !variant->prepare)
        return fail("variant %s has a release hook, but no prepare", variant->name);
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
        if (add_variant(registry, &module->variants[i],
                        module->suite_count ? module->suites : NULL))
            return -1;
    }
    for (size_t i = 0; i < module->suite_count; i++) {
        const struct assay_suite *about = &module->suites[i];
        if (about->stand_in &&
            !suite_variant(registry_suite(registry, about->name), about->stand_in))
            return fail("stand_in: %s", error_text());
    }
    return 0;
}

/* Where each module's assay_fail leaves its message. */
static LIST(char *) messages;

char *registry_take_message(void)
{
    char *taken = python_take_error();
    for (size_t i = 0; i <= messages.count; i++) {
        char *message = i < messages.count ? messages.at[i] : assay_message;
        if (*message && !taken)
            taken = must(strndup(message, ASSAY_MESSAGE_SIZE));
        *message = '\0';
    }
    return taken;
}

static const struct assay_module *open_plugin(const char *path)
{
    /* dlopen would look for a bare name among the system's libraries. */
    char *file = text_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const struct assay_module *module = library ? dlsym(library, "assay_plugin") : NULL;
    if (module && dlsym(library, "assay_message"))
        LIST_ADD(&messages, dlsym(library, "assay_message"));
    const char *why =
        library ? "it has no symbol assay_plugin; define it with ASSAY_MODULE" : dlerror();
    /* The caller names the plug-in, whose build's path would mean nothing to the user. */
    const size_t lead = strncmp(why, file, strlen(file)) ? 0 : strlen(file) + strlen(": ");
    if (!module)
        error_set("%s", why + lead);
    free(file);
    return module;
}

int registry_load(struct registry *registry, const char *path, const text_list *words,
                  struct loaded *loaded)
{
    const char *last = words->count ? words->at[words->count - 1] : "";
    const char *tag = strncmp(last, "-T", 2) ? NULL : last + 2;
    const struct assay_module *module =
        language_of(path) == LANGUAGE_PYTHON
            ? python_load(registry, path, &(text_list){words->at, words->count - !!tag},
                          &loaded->record)
            : open_plugin(path);
    /* A library that was linked with -ffast-math turns flush-to-zero on as it loads. */
    fp_mode_reset();
    loaded->declared = module;
    loaded->added = module && tag ? tagged_module(registry, module, tag) : module;
    return loaded->added ? add_module(registry, loaded->added) : -1;
}

int registry_open(struct registry *registry, const text_list *plugins)
{
    *registry = (struct registry){};
    for (const struct assay_module *const *module = builtin_modules; *module; module++) {
        if (add_module(registry, *module))
            return -1;
    }
    /* So a new built-in suite breaks no plug-in that had its name first. */
    LIST_EACH(suite, &registry->suites)
        suite->gives_way = true;
    text_list words = {plugins->at, 0};
    LIST_EACH(path, plugins) {
        if (**path == '-') {
            words.count++;
            continue;
        }
        struct loaded loaded = {};
        const int status = registry_load(registry, *path, &words, &loaded);
        json_decref(loaded.record);
        words = (text_list){path + 1, 0};
        if (status)
            return fail("plug-in '%s': %s", *path, error_text());
    }
    return 0;
}
