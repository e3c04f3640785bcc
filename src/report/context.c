#include "report/context.h"

#include <math.h>
#include <string.h>

#include "report/fields.h"

/* Nanoseconds. No timer is coarser, whatever a report says. */
#define MAX_TIMER_STEP 1e6

static const json_t *gpu_of(const json_t *context)
{
    return json_array_get(json_object_get(context, "devices"), 0);
}

static int check_selection(const json_t *selection)
{
    static const char *const lists[] = {"filters", "variants", "params", "workloads",
                                        "quick_workloads"};
    struct fields fields = fields_of(selection);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        text_list texts = fields_texts(&fields, lists[i]);
        text_list_free(&texts);
    }
    fields_flag(&fields, "quick");
    return fields.status ? fail("selection: %s", error_text()) : 0;
}

static int check_shard(const json_t *shard)
{
    struct fields fields = fields_of(shard);
    double index = fields_amount(&fields, "index");
    double count = fields_amount(&fields, "count");
    if (index >= count || count > 0x1p63 || floor(index) != index || floor(count) != count)
        fields_fault(&fields, "index", "not a whole number below a whole 'count'");
    return fields.status ? fail("shard: %s", error_text()) : 0;
}

int context_check(const json_t *context)
{
    struct fields fields = fields_of(context);
    fields_need(&fields, "date");
    fields_get(&fields, "date", JSON_STRING);
    fields_get(&fields, "host_name", JSON_STRING);
    fields_get(&fields, "processor", JSON_STRING);
    fields_get(&fields, "devices", JSON_ARRAY);
    fields_flag(&fields, "profiled");
    if (gpu_of(context) && !*member_text(gpu_of(context), "name"))
        fields_fault(&fields, "devices", "without the GPU's name");
    const json_t *selection = fields_get(&fields, "selection", JSON_OBJECT);
    const json_t *shard = fields_get(&fields, "shard", JSON_OBJECT);
    if (fields.status || (selection && check_selection(selection)) || (shard && check_shard(shard)))
        return fail("context: %s", error_text());
    return 0;
}

struct number_text context_date(time_t when)
{
    struct number_text date;
    strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&when, &(struct tm){}));
    return date;
}

bool context_has_gpu(const json_t *context)
{
    return gpu_of(context);
}

bool context_profiled(const json_t *context)
{
    return json_is_true(json_object_get(context, "profiled"));
}

const char *context_model(const json_t *context)
{
    return gpu_of(context) ? member_text(gpu_of(context), "name")
                           : member_text(context, "processor");
}

bool context_same_model(const json_t *a, const json_t *b)
{
    return context_has_gpu(a) == context_has_gpu(b) &&
           strcmp(context_model(a), context_model(b)) == 0;
}

const char *context_device(const json_t *context)
{
    return gpu_of(context) ? member_text(gpu_of(context), "uuid") : "cpu";
}

double context_timer_step(const json_t *context)
{
    return fmin(fmax(member_number(gpu_of(context), "timer_step"), 0), MAX_TIMER_STEP);
}

bool context_shard(const json_t *context, uint64_t *index, uint64_t *count)
{
    const json_t *shard = json_object_get(context, "shard");
    *index = (uint64_t)member_number(shard, "index");
    *count = json_is_object(shard) ? (uint64_t)member_number(shard, "count") : 1;
    return json_is_object(shard);
}

/* Frees its argument, which may be NULL. */
static char *made_printable(char *text)
{
    char *printable = text_printable(text ? text : "");
    free(text);
    return printable;
}

char *context_title(const json_t *context)
{
    char *title = text_format("%s on %s, %s", context_model(context),
                              member_text(context, "host_name"), member_text(context, "date"));
    uint64_t index;
    uint64_t count;
    if (context_shard(context, &index, &count))
        text_append(&title, ", shard %ju/%ju", (uintmax_t)index, (uintmax_t)count);
    return made_printable(title);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static text_list *sorted(text_list *texts)
{
    if (texts->count)
        qsort(texts->at, texts->count, sizeof *texts->at, by_text);
    return texts;
}

/* Frees the list. */
static char *joined(text_list *texts, const char *separator)
{
    char *all = NULL;
    size_t size;
    FILE *out = must(open_memstream(&all, &size));
    LIST_EACH(text, texts)
        fprintf(out, "%s%s", text == texts->at ? "" : separator, *text);
    fclose(out);
    text_list_free(texts);
    return made_printable(all);
}

/* A string or a number; "" for anything else. */
static char *describe_scalar(const json_t *value)
{
    if (json_is_number(value))
        return text_format("%.15g", json_number_value(value));
    return text_printable(json_is_string(value) ? json_string_value(value) : "");
}

/* Also an array or an object of those. Members are sorted, as their order means nothing. */
static char *describe(const json_t *value)
{
    if (!json_is_array(value) && !json_is_object(value))
        return describe_scalar(value);
    text_list parts = {};
    for (size_t i = 0; i < json_array_size(value); i++)
        LIST_ADD(&parts, describe_scalar(json_array_get(value, i)));
    if (json_is_array(value))
        return joined(&parts, " ");

    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member) {
        char *text = describe_scalar(member);
        LIST_ADD(&parts, text_format("%s=%s", key, text));
        free(text);
    }
    return joined(sorted(&parts), ", ");
}

char *context_label(const json_t *context)
{
    const json_t *labels = json_object_get(context, "labels");
    return describe(json_object_size(labels) ? labels : json_object_get(context, "commit"));
}

/* The digests of an array of files, in an order of their own. */
static char *digests_of(const json_t *context, const char *key)
{
    const json_t *files = json_object_get(context, key);
    text_list digests = {};
    for (size_t i = 0; i < json_array_size(files); i++)
        LIST_ADD(&digests, text_copy(member_text(json_array_get(files, i), "digest")));
    return joined(sorted(&digests), " ");
}

char *context_code(const json_t *context)
{
    char *plugins = digests_of(context, "plugins");
    char *libraries = digests_of(context, "libraries");
    char *code =
        text_format("assay %s %s, plug-ins %s, libraries %s", member_text(context, "version"),
                    member_text(context, "commit"), plugins, libraries);
    free(plugins);
    free(libraries);
    return made_printable(code);
}

static bool same_digests(const json_t *a, const json_t *b, const char *key)
{
    char *of_a = digests_of(a, key);
    char *of_b = digests_of(b, key);
    bool same = strcmp(of_a, of_b) == 0;
    free(of_a);
    free(of_b);
    return same;
}

bool context_same_choices(const json_t *a, const json_t *b)
{
    a = json_object_get(a, "selection");
    b = json_object_get(b, "selection");
    return member_same(a, b, "filters") && member_same(a, b, "variants") &&
           member_same(a, b, "params") && member_same(a, b, "quick");
}

const char *context_mismatch(const json_t *a, const json_t *b)
{
    if (!member_same(a, b, "version") || !member_same(a, b, "commit") ||
        !member_same(a, b, "build") || !same_digests(a, b, "plugins") ||
        !same_digests(a, b, "libraries"))
        return "build, commit or plug-in";
    if (!member_same(json_object_get(a, "input"), json_object_get(b, "input"), "digest"))
        return "input";
    if (!context_same_choices(a, b))
        return "selection";
    if (!context_same_model(a, b))
        return "model of GPU or processor";
    if (context_profiled(a) != context_profiled(b))
        return "use of a profiler";
    if (!member_same(a, b, "labels"))
        return "set of labels";
    return member_same(a, b, "job") ? NULL : "job";
}

/* A file that a run read, or an array of them: "mine.so 0123456789abcdef". */
static char *describe_files(const json_t *value)
{
    text_list files = {};
    const size_t count = json_is_object(value) ? 1 : json_array_size(value);
    for (size_t i = 0; i < count; i++) {
        const json_t *file = json_is_object(value) ? value : json_array_get(value, i);
        LIST_ADD(&files,
                 text_format("%s %s", member_text(file, "path"), member_text(file, "digest")));
    }
    return joined(sorted(&files), ", ");
}

enum {
    OF_GPU = 1,
    MOVES_TIMES = 2,
    FILES = 4,
    RECENT = 8, /* older reports lack this fact, so its absence is no difference */
};

static const struct fact {
    const char *title, *key;
    unsigned traits;
} facts[] = {
    {"host", "host_name", 0},
    {"card", "name", OF_GPU | MOVES_TIMES},
    {"card's UUID", "uuid", OF_GPU | MOVES_TIMES},
    {"SM clock (MHz)", "sm_clock", OF_GPU | MOVES_TIMES},
    {"memory clock (MHz)", "memory_clock", OF_GPU | MOVES_TIMES},
    {"driver", "driver", MOVES_TIMES},
    {"toolkit", "toolkit", MOVES_TIMES},
    {"processor", "processor", MOVES_TIMES},
    {"cores", "num_cpus", MOVES_TIMES},
    {"compilers", "compilers", MOVES_TIMES},
    {"flags", "flags", MOVES_TIMES},
    {"version", "version", MOVES_TIMES},
    {"commit", "commit", MOVES_TIMES},
    {"plug-ins", "plugins", FILES | MOVES_TIMES},
    {"their libraries", "libraries", FILES | MOVES_TIMES | RECENT},
    {"input", "input", FILES | MOVES_TIMES},
    {"job", "job", 0},
    {"labels", "labels", MOVES_TIMES},
    {"command", "command_line", 0},
};

static char *fact_text(const struct fact *fact, const json_t *context)
{
    const json_t *value =
        json_object_get(fact->traits & OF_GPU ? gpu_of(context) : context, fact->key);
    return fact->traits & FILES ? describe_files(value) : describe(value);
}

void context_each_fact(const json_t *context,
                       void (*visit)(void *visitor, const char *title, const char *text),
                       void *visitor)
{
    for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++) {
        char *text = fact_text(fact, context);
        if (*text)
            visit(visitor, fact->title, text);
        free(text);
    }
}

text_list context_differences(const json_t *before, const json_t *after)
{
    text_list differences = {};
    for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++) {
        if (!(fact->traits & MOVES_TIMES) ||
            (fact->traits & RECENT &&
             !(json_object_get(before, fact->key) && json_object_get(after, fact->key))))
            continue;
        char *was = fact_text(fact, before);
        char *is = fact_text(fact, after);
        if (strcmp(was, is) != 0)
            LIST_ADD(&differences, text_format("%s: %s -> %s", fact->title, *was ? was : "none",
                                               *is ? is : "none"));
        free(was);
        free(is);
    }
    return differences;
}
