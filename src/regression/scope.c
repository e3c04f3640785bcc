#include "regression/scope.h"

#include <string.h>

#include "base/number.h"
#include "case/name.h"
#include "case/selection.h"
#include "report/context.h"
#include "report/fields.h"

/* "size=1,2" becomes "size=1" and "size=2". Frees the options. */
static text_list single_settings(text_list options)
{
    text_list settings = {0};
    LIST_EACH(option, &options) {
        const char *equals = strchrnul(*option, '=');
        text_list values = {0};
        text_split(&values, *equals ? equals + 1 : NULL, ',');
        LIST_EACH(value, &values)
            LIST_ADD(&settings, text_format("%.*s=%s", (int)(equals - *option), *option, *value));
        text_list_free(&values);
    }
    text_list_free(&options);
    return settings;
}

struct scope scope_of(const json_t *context)
{
    struct fields selection = {.object = json_object_get(context, "selection")};
    struct scope scope = {
        .context = context,
        .filters = fields_texts(&selection, "filters"),
        .variants = fields_texts(&selection, "variants"),
        .params = single_settings(fields_texts(&selection, "params")),
        .quick = fields_flag(&selection, "quick"),
    };
    context_shard(context, &scope.shard, &scope.shards);
    text_list workloads = fields_texts(&selection, "workloads");
    LIST_EACH(workload, &workloads) {
        char *suite = name_suite(*workload);
        groups_add(&scope.workloads, *workload, NULL);
        groups_add(&scope.suites, suite, NULL);
        free(suite);
    }
    text_list_free(&workloads);
    return scope;
}

/* By its path: the digest is in the cases' names, which is how a changed file is noticed. */
static bool same_input(const json_t *a, const json_t *b)
{
    return member_same(json_object_get(a, "input"), json_object_get(b, "input"), "path");
}

bool scope_same_request(const json_t *a, const json_t *b)
{
    return context_same_choices(a, b) && same_input(a, b);
}

static bool has_text(const text_list *texts, const char *text)
{
    LIST_EACH(each, texts)
        if (strcmp(*each, text) == 0)
            return true;
    return false;
}

/* A number may be spelt in several ways. */
static bool same_value(const char *a, const char *b)
{
    uint64_t x;
    uint64_t y;
    return strcmp(a, b) == 0 || (number_parse(a, &x) == 0 && number_parse(b, &y) == 0 && x == y);
}

/* The value of "KEY=VALUE" if that is its key, or NULL. */
static const char *value_for(const char *setting, const char *key)
{
    size_t length = strlen(key);
    return strncmp(setting, key, length) == 0 && setting[length] == '=' ? setting + length + 1
                                                                        : NULL;
}

/* Whether -p gave the key this value, or with NULL any. */
static bool gives(const struct scope *scope, const char *key, const char *value)
{
    LIST_EACH(setting, &scope->params) {
        const char *given = value_for(*setting, key);
        if (given && (!value || same_value(given, value)))
            return true;
    }
    return false;
}

/* Whether the scope gives a key the case's value. A name leaves a default out, and then only giving
 * all that the origin gave is sure to. */
static bool gives_own_value(const struct scope *scope, const struct scope *origin, const char *name,
                            const char *key)
{
    char *own = name_value(name, key);
    bool given = own ? gives(scope, key, own) : gives(origin, key, NULL);
    LIST_EACH(setting, &origin->params) {
        const char *value = value_for(*setting, key);
        given = given && (own || !value || gives(scope, key, value));
    }
    free(own);
    return given;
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

static bool covers_size(const struct scope *scope, const struct scope *origin, const char *name)
{
    if (gives(scope, "size", NULL))
        return gives_own_value(scope, origin, name, "size");
    return !gives(origin, "size", NULL) && (!scope->quick || origin->quick || has_quick_size(name));
}

/* Any key but size can turn a suite's default sweep off, so both runs must have set the same keys.
 */
static bool covers_keys(const struct scope *scope, const struct scope *origin, const char *name,
                        const text_list *settings)
{
    bool covers = true;
    LIST_EACH(setting, settings) {
        char *key = must(strndup(*setting, strcspn(*setting, "=")));
        covers =
            covers && (strcmp(key, "size") == 0 ||
                       (gives(origin, key, NULL) && gives_own_value(scope, origin, name, key)));
        free(key);
    }
    return covers;
}

/* Whether options like the scope's made the workload in the origin's run. */
static bool used_to_cover(const struct scope *scope, const struct scope *origin, const char *name)
{
    return !has_text(&origin->filters, name) && covers_size(scope, origin, name) &&
           covers_keys(scope, origin, name, &scope->params) &&
           covers_keys(scope, origin, name, &origin->params);
}

/* A suite that is gone, as when a plug-in is left out, is missed whatever the options. But a shard
 * of a narrowed run may well get none of a suite that is there. */
static bool lost_suite(const struct scope *scope, const char *name)
{
    char *suite = name_suite(name);
    bool lost = !groups_find(&scope->suites, suite) &&
                !((scope->params.count || scope->quick) && scope->shards > 1);
    free(suite);
    return lost;
}

bool scope_covers(const struct scope *scope, const char *name, enum role role,
                  const scope_list *origins)
{
    const enum pick pick = name_pick(&scope->filters, &scope->variants, name);
    char *workload = name_workload(name);
    const bool in_shard = name_shard(workload, scope->shards) == scope->shard;
    const bool selected = groups_find(&scope->workloads, workload);
    free(workload);

    /* The same request covers the same cases. A --variant glob can pick a check-only one unnamed.
     */
    const bool could_pick = pick != PICK_NONE && (role != ROLE_CHECK_ONLY || scope->variants.count);
    LIST_EACH(origin, origins)
        if ((selected || in_shard) && could_pick &&
            scope_same_request(scope->context, (*origin)->context))
            return true;
    if (pick < (role == ROLE_CHECK_ONLY ? PICK_NAMED : PICK_MATCHED))
        return false;
    LIST_EACH(origin, origins)
        if (in_shard && same_input(scope->context, (*origin)->context) &&
            (lost_suite(scope, name) || used_to_cover(scope, *origin, name)))
            return true;
    return selected;
}

void scope_free(struct scope *scope)
{
    text_list_free(&scope->filters);
    text_list_free(&scope->variants);
    text_list_free(&scope->params);
    groups_free(&scope->workloads);
    groups_free(&scope->suites);
}
