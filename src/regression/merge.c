#include "regression/merge.h"

#include <string.h>

#include "case/name.h"
#include "report/context.h"
#include "report/fields.h"
#include "report/groups.h"

/* Records which shard holds a case, and fails where two do. */
static int claim(struct groups *owners, struct groups *workloads, const char *name,
                 const struct report *shard)
{
    const struct group *taken = groups_find(owners, name);
    if (taken)
        return fail("duplicate: %s is in both '%s' and '%s'", name,
                    ((const struct report *)taken->members.at[0])->name, shard->name);
    char *workload = name_workload(name);
    groups_add(owners, name, shard);
    groups_add(workloads, workload, shard);
    free(workload);
    return 0;
}

static int check_cases(struct groups *owners, const struct report *shard)
{
    struct groups workloads = {};
    int status = 0;
    LIST_EACH(row, &shard->rows)
        status = status ? status : claim(owners, &workloads, row->name, shard);
    LIST_EACH(failure, &shard->failures)
        status = status ? status : claim(owners, &workloads, failure->name, shard);
    LIST_EACH(skip, &shard->skipped)
        status = status ? status : claim(owners, &workloads, skip->name, shard);

    const json_t *selected =
        json_object_get(json_object_get(shard->context, "selection"), "workloads");
    for (size_t i = 0; !status && i < json_array_size(selected); i++) {
        const char *workload = json_string_value(json_array_get(selected, i));
        if (!groups_find(&workloads, workload))
            status = fail("gap: '%s' lacks the workload %s%s", shard->name, workload,
                          shard->complete ? "" : ", as it was cut short");
    }
    groups_free(&workloads);
    if (!status && !shard->complete)
        status = fail("gap: '%s' was cut short; finish it with --resume", shard->name);
    return status;
}

static uint64_t index_of(const struct report *shard, uint64_t *count)
{
    uint64_t index;
    context_shard(shard->context, &index, count);
    return index;
}

static int by_index(const void *first, const void *second)
{
    uint64_t count;
    uint64_t a = index_of(*(const struct report *const *)first, &count);
    uint64_t b = index_of(*(const struct report *const *)second, &count);
    return (a > b) - (a < b);
}

static int check_shard(const struct report *shard, const struct report *first,
                       struct groups *owners)
{
    uint64_t index;
    uint64_t count;
    uint64_t wanted;
    if (!context_shard(shard->context, &index, &count))
        return fail("'%s' is not a shard: it was run without --shard", shard->name);
    index_of(first, &wanted);
    const char *what =
        count == wanted ? context_mismatch(first->context, shard->context) : "number of shards";
    if (what)
        return fail("'%s' and '%s' are not of one run: they differ in their %s", first->name,
                    shard->name, what);
    return check_cases(owners, shard);
}

/* Fails unless each shard is there exactly once. They must be sorted by index. */
static int check_indices(const struct report *const *shards, size_t count)
{
    uint64_t all = 0;
    for (size_t i = 1; i < count; i++)
        if (by_index(&shards[i - 1], &shards[i]) == 0)
            return fail("duplicate: '%s' and '%s' are both shard %ju", shards[i - 1]->name,
                        shards[i]->name, (uintmax_t)index_of(shards[i], &all));
    index_of(shards[0], &all);
    if (all == count)
        return 0;

    enum { MAX_NAMED = 8 };
    char *gaps = NULL;
    for (size_t i = 0, index = 0; index < all && index - i < MAX_NAMED; index++) {
        if (i < count && index_of(shards[i], &all) == index)
            i++;
        else
            text_append(&gaps, "%s%zu/%ju", gaps ? ", " : "", index, (uintmax_t)all);
    }
    error_set("gap: missing shard%s %s%s", text_plural(all - count), gaps,
              all - count > MAX_NAMED ? " and more" : "");
    free(gaps);
    return -1;
}

/* The merged context describes one machine, so every entry has to name its own. */
static void add_entries(json_t *root, const struct report *shard, const char *key)
{
    const char *device = strcmp(key, "benchmarks") == 0 ? "cpu" : context_device(shard->context);
    json_t *origin = must(
        json_pack("{ss ss}", "host", member_text(shard->context, "host_name"), "device", device));
    json_t *entries = json_object_get(shard->root, key);
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_object_update_missing(json_array_get(entries, i), origin);
    json_array_extend(json_object_get(root, key), entries);
    json_decref(origin);
}

static json_t *merged_context(const struct report *const *shards, size_t count)
{
    json_t *context = must(json_deep_copy(shards[0]->context));
    json_t *workloads = json_array();
    json_t *machines = json_array();
    for (size_t i = 0; i < count; i++) {
        const json_t *own = shards[i]->context;
        json_array_extend(workloads,
                          json_object_get(json_object_get(own, "selection"), "workloads"));
        json_array_append_new(machines,
                              json_pack("{ss ss sO* sO*}", "date", member_text(own, "date"),
                                        "host_name", member_text(own, "host_name"), "driver",
                                        json_object_get(own, "driver"), "devices",
                                        json_object_get(own, "devices")));
    }
    json_object_del(context, "shard");
    json_object_set_new(context, "shards", machines);
    json_object_set_new(json_object_get(context, "selection"), "workloads", workloads);
    return context;
}

/* The exit code of a shard's verdict; 0 once it has been accepted. */
static int standing(const struct report *shard)
{
    return shard->outcome.accepted ? EXIT_WELL : (int)shard->outcome.code;
}

/* The merged report's `gate`: that of the shard with the gravest verdict. NULL where no shard has a
 * bad verdict and some are plain runs. */
static json_t *merged_gate(const struct report *const *shards, size_t count)
{
    const struct report *worst = NULL;
    bool all_nights = true;
    bool any_accepted = false;
    json_t *cases = must(json_array());
    for (size_t i = 0; i < count; i++) {
        const struct report *shard = shards[i];
        all_nights = all_nights && report_is_night(shard);
        any_accepted = any_accepted || shard->outcome.accepted;
        json_array_extend(cases, json_object_get(json_object_get(shard->root, "gate"), "cases"));
        if (!worst || exit_graver(standing(worst), standing(shard)) != standing(worst))
            worst = shard;
    }
    json_t *gate = NULL;
    if (worst && (all_nights || standing(worst) != EXIT_WELL)) {
        gate = must(json_deep_copy(json_object_get(worst->root, "gate")));
        char *summary = text_format("in '%s', %s", worst->name, worst->outcome.summary);
        json_object_update_new(gate, json_pack("{so sO sb}", "summary", text_json(summary), "cases",
                                               cases, "accepted",
                                               any_accepted && standing(worst) == EXIT_WELL));
        free(summary);
    }
    json_decref(cases);
    return gate;
}

static json_t *merged_root(const struct report *const *shards, size_t count)
{
    json_t *root = must(json_pack("{si sb so s[] s[] s[]}", "format", REPORT_FORMAT, "complete",
                                  true, "context", merged_context(shards, count), "benchmarks",
                                  "failures", "skipped"));
    for (size_t i = 0; i < count; i++) {
        add_entries(root, shards[i], "benchmarks");
        add_entries(root, shards[i], "failures");
        add_entries(root, shards[i], "skipped");
        json_object_update_missing(root, shards[i]->root);
    }
    json_object_del(root, "gate");
    json_object_update_new(root, json_pack("{so*}", "gate", merged_gate(shards, count)));
    return root;
}

int merge_shards(struct report *merged, const struct report *shards, size_t count)
{
    const struct report **ordered = must(calloc(count, sizeof(const struct report *)));
    struct groups owners = {};
    int status = 0;
    for (size_t i = 0; !status && i < count; i++) {
        ordered[i] = &shards[i];
        status = check_shard(&shards[i], &shards[0], &owners);
    }
    groups_free(&owners);
    if (!status) {
        qsort(ordered, count, sizeof(const struct report *), by_index);
        status = check_indices(ordered, count);
    }
    if (!status)
        status = report_adopt(merged, merged_root(ordered, count), "the merged report");
    free(ordered);
    return status;
}
