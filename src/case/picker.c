#include "case/picker.h"

#include <fnmatch.h>

#include "case/name.h"

#define WILDCARDS "*?["

struct pattern {
    const char *text;
    bool names_unlisted; /* it matches no variant but those that are timed only when named */
    bool picked_cpu, picked_gpu;
};

typedef LIST(struct pattern) pattern_list;

struct picker {
    const struct registry *registry;
    bool all_variants;
    bool any_suite; /* there are no filters at all */
    pattern_list filters, variants;
};

bool filter_is_case(const char *filter)
{
    return strchr(filter, '=') && !strpbrk(filter, WILDCARDS);
}

static int add_filter(struct picker *picker, const char *text)
{
    LIST_ADD(&picker->filters, (struct pattern){.text = text});
    if (strpbrk(text, WILDCARDS))
        return 0;
    char *copy = text_copy(text);
    char *variant = copy;
    const struct suite *suite = registry_suite(picker->registry, strsep(&variant, "."));
    bool exists = suite && (!variant || suite_variant(suite, variant));
    free(copy);
    return exists ? 0 : -1;
}

static int add_variant_glob(struct picker *picker, const char *text)
{
    struct pattern pattern = {.text = text, .names_unlisted = true};
    struct nearest nearest = {.typed = text};
    bool matches = false;
    LIST_EACH(suite, &picker->registry->suites) {
        LIST_EACH(variant, &suite->variants) {
            text_consider(&nearest, (*variant)->name);
            if (fnmatch(text, (*variant)->name, 0) != 0)
                continue;
            matches = true;
            pattern.names_unlisted &= (*variant)->role == ASSAY_CHECK_ONLY;
        }
    }
    LIST_ADD(&picker->variants, pattern);
    return matches ? 0
                   : fail("there is no variant '%s' in this build; the nearest is '%s'", text,
                          nearest.best);
}

struct picker *picker_new(const struct registry *registry, const struct request *request,
                          bool all_variants)
{
    struct picker *picker = must(malloc(sizeof *picker));
    *picker = (struct picker){
        .registry = registry, .all_variants = all_variants, .any_suite = !request->filters.count};
    int status = 0;
    LIST_EACH(filter, &request->filters) {
        if (!status && !filter_is_case(*filter))
            status = add_filter(picker, *filter);
    }
    LIST_EACH(glob, &request->variants) {
        if (!status)
            status = add_variant_glob(picker, *glob);
    }
    if (!status)
        return picker;
    picker_free(picker);
    return NULL;
}

void picker_free(struct picker *picker)
{
    if (!picker)
        return;
    free(picker->filters.at);
    free(picker->variants.at);
    free(picker);
}

/* Whether some filter's start, up to its first '.' or through its first '*', fits the suite. */
static bool starts_with_suite(const struct picker *picker, const struct suite *suite, bool globs)
{
    bool fits = false;
    LIST_EACH(filter, &picker->filters) {
        size_t length = strcspn(filter->text, ".*");
        char *start = must(strndup(filter->text, length + (filter->text[length] == '*')));
        fits |= (globs ? fnmatch(start, suite->about->name, 0)
                       : strcmp(start, suite->about->name)) == 0;
        free(start);
    }
    return fits;
}

bool picker_may_pick(const struct picker *picker, const struct suite *suite)
{
    bool has_variant = !picker->variants.count;
    LIST_EACH(glob, &picker->variants) {
        LIST_EACH(variant, &suite->variants)
            has_variant |= fnmatch(glob->text, (*variant)->name, 0) == 0;
    }
    return has_variant && (picker->any_suite || starts_with_suite(picker, suite, true));
}

bool picker_names(const struct picker *picker, const struct suite *suite)
{
    return starts_with_suite(picker, suite, false);
}

static bool pattern_picks(const struct pattern *pattern, bool is_filter, const char *name)
{
    return is_filter ? name_filter_picks(pattern->text, name)
                     : fnmatch(pattern->text, name, 0) == 0;
}

/* Whether any of the patterns picks the name. An empty list picks all. */
static bool any_picks(const pattern_list *patterns, bool are_filters, const char *name, bool *named)
{
    bool picks = !patterns->count;
    LIST_EACH(pattern, patterns) {
        if (!pattern_picks(pattern, are_filters, name))
            continue;
        picks = true;
        bool spelled =
            !strpbrk(pattern->text, WILDCARDS) && (!are_filters || strchr(pattern->text, '.'));
        *named |= spelled || pattern->names_unlisted;
    }
    return picks;
}

static void credit(pattern_list *patterns, bool are_filters, const char *name, bool on_gpu)
{
    LIST_EACH(pattern, patterns) {
        if (pattern_picks(pattern, are_filters, name))
            *(on_gpu ? &pattern->picked_gpu : &pattern->picked_cpu) = true;
    }
}

void picker_pick(struct picker *picker, const struct workload *workload, variant_list *picked,
                 variant_list *named)
{
    char *whole = case_name(workload, NULL);
    LIST_EACH(each, &workload->suite->variants) {
        const struct assay_variant *variant = *each;
        char *name =
            text_format("%s.%s%s", workload->suite->about->name, variant->name, strchr(whole, '.'));
        bool is_named = false;
        if (any_picks(&picker->filters, true, name, &is_named) &&
            any_picks(&picker->variants, false, variant->name, &is_named) &&
            (variant->role != ASSAY_CHECK_ONLY || picker->all_variants || is_named)) {
            credit(&picker->filters, true, name, variant->where == ASSAY_CUDA);
            picker_credit(picker, variant);
            LIST_ADD(picked, variant);
            if (is_named)
                LIST_ADD(named, variant);
        }
        free(name);
    }
    free(whole);
}

void picker_credit(struct picker *picker, const struct assay_variant *variant)
{
    credit(&picker->variants, false, variant->name, variant->where == ASSAY_CUDA);
}

int picker_conclude(const struct picker *picker, const char **gpu_demand)
{
    LIST_EACH(glob, &picker->variants) {
        if (!glob->picked_cpu && !glob->picked_gpu)
            return fail("none of the selected cases has a variant '%s'", glob->text);
        if (!glob->picked_cpu && glob->picked_gpu)
            *gpu_demand = glob->text;
    }
    LIST_EACH(filter, &picker->filters) {
        if (!filter->picked_cpu && !filter->picked_gpu) {
            struct nearest nearest = {.typed = filter->text};
            LIST_EACH(suite, &picker->registry->suites)
                text_consider(&nearest, suite->about->name);
            return fail("'%s' matches no case; the nearest suite is '%s'", filter->text,
                        nearest.best);
        }
        if (!filter->picked_cpu)
            *gpu_demand = filter->text;
    }
    return 0;
}
