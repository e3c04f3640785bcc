#include "regression/scope_params.h"

#include <string.h>

#include "base/number.h"
#include "case/name.h"
#include "case/selection.h"
#include "case/settings.h"
#include "regression/scope.h"

static bool has_all(const text_list *texts, const text_list *wanted)
{
    LIST_EACH(each, wanted)
        if (!text_list_has(texts, *each))
            return false;
    return true;
}

static struct given *find(const given_list *options, const char *key)
{
    LIST_EACH(option, options)
        if (text_list_has(&option->keys, key))
            return option;
    return NULL;
}

given_list scope_params_read(text_list texts)
{
    given_list options = {};
    LIST_EACH(text, &texts) {
        const char *equals = strchr(*text, '=');
        text_list keys = settings_keys(*text);
        struct given *option = find(&options, keys.at[0]);
        if (option) {
            text_list_free(&keys);
        } else {
            LIST_ADD(&options, (struct given){.keys = keys});
            option = &options.at[options.count - 1];
        }
        name_expand_values(&option->values, equals ? equals + 1 : NULL);
    }
    text_list_free(&texts);
    return options;
}

void scope_params_free(given_list *options)
{
    LIST_EACH(option, options) {
        text_list_free(&option->keys);
        text_list_free(&option->values);
    }
    free(options->at);
    *options = (given_list){};
}

/* The case whose coverage is in question. `now` and `before` hold the workloads of its suite in the
 * scope and in the origin. */
struct question {
    const struct scope *scope, *origin;
    const char *name;
    bool has_axes;
    const struct group *now, *before;
};

static const struct group *workloads_of(const struct scope *scope, const char *name)
{
    static const struct group none;
    char *suite = name_suite(name);
    const struct group *workloads = groups_find(&scope->suites, suite);
    free(suite);
    return workloads ? workloads : &none;
}

static size_t count_setting(const struct group *workloads, const char *key)
{
    size_t count = 0;
    LIST_EACH(workload, &workloads->members)
        count += name_sets(*workload, key);
    return count;
}

static bool is_type(const struct question *question, const char *key)
{
    return question->has_axes && strcmp(key, "type") == 0;
}

/* Whether a key that the origin did not get from -p is a size or an axis. Names leave defaults out
 * but list every axis, so an axis is a key that all of the origin's names have. */
static bool is_axis(const struct question *question, const char *key)
{
    const size_t count = question->before->members.count;
    return strcmp(key, "size") == 0 || (question->has_axes && !is_type(question, key) && count &&
                                        count_setting(question->before, key) == count);
}

/* Whether the case has its value from the origin's -p, and not from the suite. */
static bool is_given_before(const struct question *question, const char *key)
{
    return find(&question->origin->params, key);
}

/* Whether another name has the case's value for each of the case's keys for which `counts` is
 * true. */
static bool agrees(const struct question *question, const char *other,
                   bool (*counts)(const struct question *question, const char *key))
{
    text_list keys = name_keys(question->name);
    bool same = true;
    LIST_EACH(key, &keys) {
        char *own = name_value(question->name, *key);
        char *theirs = name_value(other, *key);
        same = same && (!counts(question, *key) || (theirs && strcmp(own, theirs) == 0));
        free(own);
        free(theirs);
    }
    text_list_free(&keys);
    return same;
}

/* For a key that the name leaves out: whether the option is sure to give it its default. */
static bool gives_default(const struct question *question, const struct given *option,
                          const char *key, bool moves_with_named)
{
    if (strcmp(key, "size") == 0)
        return true; /* only a suite with axes omits it, and that ignores -p size */
    if (is_type(question, key) && option->keys.count == 1 &&
        count_setting(question->now, key) < question->now->members.count)
        return true;
    const struct given *earlier = find(&question->origin->params, key);
    return earlier && has_all(&earlier->keys, &option->keys) &&
           (moves_with_named || has_all(&option->values, &earlier->values));
}

/* Whether one value of the option is the case's for all of its keys. */
static bool gives_own_value(const struct question *question, const struct given *option)
{
    text_list own = {};
    LIST_EACH(key, &option->keys) {
        char *value = name_value(question->name, *key);
        name_expand_values(&own, value);
        free(value);
    }
    bool gives = has_all(&option->values, &own);
    LIST_EACH(value, &own)
        gives = gives && strcmp(*value, own.at[0]) == 0;
    LIST_EACH(key, &option->keys) {
        /* Any other key turns the suite's default sweep off, so both runs must have set it. */
        if (name_sets(question->name, *key))
            gives = gives && (is_given_before(question, *key) || is_type(question, *key) ||
                              is_axis(question, *key));
        else
            gives = gives && gives_default(question, option, *key, own.count);
    }
    text_list_free(&own);
    return gives;
}

static bool is_not_type(const struct question *question, const char *key)
{
    return !is_type(question, key);
}

/* Whether the scope has the case's shape in no type at all. A default shape may be for one type
 * alone, so a case whose type came from the origin's -p is missing only then. */
static bool lacks_shape(const struct question *question)
{
    LIST_EACH(workload, &question->now->members)
        if (agrees(question, *workload, is_not_type))
            return false;
    return question->scope->shards <= 1;
}

/* Whether the case is covered although the origin set this key with -p and the scope does not. */
static bool does_without(const struct question *question, const char *key)
{
    if (strcmp(key, "size") == 0)
        return question->has_axes;
    return is_type(question, key) && lacks_shape(question);
}

static bool has_quick_size(const char *name)
{
    char *quick = must(strndup(DEFAULT_SIZES, strcspn(DEFAULT_SIZES, ",")));
    char *own = name_value(name, "size");
    uint64_t most;
    uint64_t size;
    /* A default size is rounded down to whole records. */
    bool is_quick = own && !number_parse(own, &size) && !number_parse(quick, &most) && size <= most;
    free(own);
    free(quick);
    return is_quick;
}

/* Whether a run's list of workloads is whole and in the default order, so that each suite's first
 * shape comes first. */
static bool lists_in_order(const struct scope *run)
{
    LIST_EACH(filter, &run->filters)
        if (name_has_wildcard(*filter) || strchr(*filter, '='))
            return false;
    return run->shards <= 1 && !json_object_get(run->context, "shards");
}

static bool is_default_axis(const struct question *question, const char *key)
{
    return !is_given_before(question, key) && is_axis(question, key);
}

/* Whether the case has its suite's first shape, for an older report with no quick_workloads. */
static bool has_leading_shape(const struct question *question)
{
    if (!question->before->members.count || !lists_in_order(question->origin))
        return false;
    /* The first shape may be for one type alone, which its first workload then names. */
    const char *first = question->before->members.at[0];
    return agrees(question, first, is_default_axis) &&
           (!name_sets(first, "type") || is_given_before(question, "type") ||
            (name_sets(question->name, "type") && agrees(question, first, is_type)));
}

/* --quick takes the first size, or the first shape. */
static bool suits_quick(const struct question *question)
{
    if (!question->has_axes)
        return find(&question->scope->params, "size") || has_quick_size(question->name);
    const text_list *quick_workloads = &question->origin->quick_workloads;
    if (!quick_workloads->count)
        return has_leading_shape(question);
    char *workload = name_workload(question->name);
    const bool suits = text_list_has(quick_workloads, workload);
    free(workload);
    return suits;
}

bool scope_params_cover(const struct scope *scope, const struct scope *origin, const char *name)
{
    const struct question question = {scope,
                                      origin,
                                      name,
                                      .has_axes = !name_sets(name, "size"),
                                      .now = workloads_of(scope, name),
                                      .before = workloads_of(origin, name)};
    if (text_list_has(&origin->filters, name))
        return false;
    LIST_EACH(option, &scope->params)
        if (!gives_own_value(&question, option))
            return false;
    LIST_EACH(option, &origin->params)
        LIST_EACH(key, &option->keys)
            if (!find(&scope->params, *key) && !does_without(&question, *key))
                return false;
    return !scope->quick || origin->quick || suits_quick(&question);
}
