#include "regression/scope.h"

#include <fnmatch.h>
#include <string.h>

#include "case/name.h"
#include "report/context.h"

static void add_workload(struct scope *scope, const char *workload)
{
    char *suite = must(strndup(workload, strcspn(workload, ".")));
    groups_add(&scope->workloads, workload, NULL);
    groups_add(&scope->suites, suite, NULL);
    free(suite);
}

struct scope scope_of(const struct report *report)
{
    struct scope scope = {.selection = json_object_get(report->context, "selection")};
    context_shard(report->context, &scope.shard, &scope.shards);
    const json_t *workloads = json_object_get(scope.selection, "workloads");
    for (size_t i = 0; i < json_array_size(workloads); i++)
        add_workload(&scope, json_string_value(json_array_get(workloads, i)));
    return scope;
}

static bool variant_picks(const char *pattern, const char *variant)
{
    return fnmatch(pattern, variant, 0) == 0;
}

static bool variant_names(const char *pattern, const char *variant)
{
    return strcmp(pattern, variant) == 0;
}

/* Whether the filter spells out the case's variant. */
static bool filter_names(const char *filter, const char *name)
{
    const char *variant = strchrnul(name, '.');
    const char *given = strchrnul(filter, '.');
    size_t length = *variant ? strcspn(variant + 1, ".") + 1 : 0;
    return length && strncmp(given, variant, length) == 0 &&
           (given[length] == '.' || !given[length]) && name_filter_picks(filter, name);
}

static bool any(const json_t *patterns, bool (*matches)(const char *, const char *),
                const char *text)
{
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (matches(json_string_value(json_array_get(patterns, i)), text))
            return true;
    return false;
}

static bool has_workload(const struct scope *scope, const struct row *row)
{
    /* A suite that is gone, as when a plug-in is left out, leaves no workloads to go by. But a
     * shard of a narrowed run may well get none of a suite that is there. */
    bool narrowed = json_array_size(json_object_get(scope->selection, "params")) ||
                    json_is_true(json_object_get(scope->selection, "quick"));
    bool gone = !groups_find(&scope->suites, row->suite) && !(narrowed && scope->shards > 1);

    char *workload = name_workload(row->name);
    bool has = groups_find(&scope->workloads, workload) ||
               (gone && name_shard(workload, scope->shards) == scope->shard);
    free(workload);
    return has;
}

bool scope_has(const struct scope *scope, const struct row *row)
{
    const json_t *filters = json_object_get(scope->selection, "filters");
    const json_t *variants = json_object_get(scope->selection, "variants");
    if (json_array_size(filters) && !any(filters, name_filter_picks, row->name))
        return false;
    if (json_array_size(variants) && !any(variants, variant_picks, row->variant))
        return false;
    if (row->role == ROLE_CHECK_ONLY && !any(filters, filter_names, row->name) &&
        !any(variants, variant_names, row->variant))
        return false;
    return has_workload(scope, row);
}

void scope_free(struct scope *scope)
{
    groups_free(&scope->workloads);
    groups_free(&scope->suites);
}
