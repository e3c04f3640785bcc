#include "supervisor/provenance.h"

#include <time.h>

#include "base/checksum.h"
#include "base/machine.h"
#include "build-info.h"
#include "config.h"
#include "report/context.h"
#include "report/fields.h"
#include "worker/trace.h"

static json_t *texts_json(const text_list *texts)
{
    json_t *array = json_array();
    LIST_EACH(text, texts)
        json_array_append_new(array, text_json(*text));
    return array;
}

/* NULL where the file cannot be read. */
static json_t *digest_json(const char *path)
{
    struct input file;
    if (input_open(&file, path))
        return NULL;
    json_t *digest = json_string(checksum_text(checksum_of(file.bytes, file.size)).text);
    input_close(&file);
    return digest;
}

static json_t *plugins_json(const text_list *paths)
{
    json_t *plugins = json_array();
    LIST_EACH(path, paths) {
        if (json_array_append_new(plugins, json_pack("{so so}", "path", text_json(*path), "digest",
                                                     digest_json(*path)))) {
            json_decref(plugins);
            return NULL;
        }
    }
    return plugins;
}

static json_t *labels_json(const text_list *labels)
{
    json_t *object = json_object();
    LIST_EACH(label, labels) {
        const char *value = strchr(*label, '=');
        char *raw_key = must(strndup(*label, (size_t)(value - *label)));
        char *key = text_printable(raw_key);
        json_object_set_new(object, key, text_json(value + 1));
        free(key);
        free(raw_key);
    }
    return object;
}

static json_t *selection_json(const struct selection *selection)
{
    const struct request *request = selection->request;
    json_t *workloads = json_array();
    LIST_EACH(selected, &selection->workloads)
        json_array_append_new(workloads, json_string(selected->name));
    return json_pack("{so so so sb so}", "filters", texts_json(&selection->filters), "variants",
                     texts_json(&request->variants), "params", texts_json(&request->params),
                     "quick", request->quick, "workloads", workloads);
}

static void add_machine(json_t *context, const json_t *about)
{
    static const char *const of_gpu[] = {"driver", "toolkit", "empty_kernel_time"};
    json_object_update_new(context, machine_describe());
    json_object_set_new(context, "devices", json_pack("[O*]", json_object_get(about, "device")));
    for (size_t i = 0; i < COUNT_OF(of_gpu); i++) {
        if (json_object_get(about, of_gpu[i]))
            json_object_set(context, of_gpu[i], json_object_get(about, of_gpu[i]));
    }
    if (trace_is_profiled())
        json_object_set_new(context, "profiled", json_true());
}

static void add_request(json_t *context, const struct selection *selection)
{
    const struct request *request = selection->request;
    json_object_set_new(context, "selection", selection_json(selection));
    if (request->shards)
        json_object_set_new(context, "shard",
                            json_pack("{sI sI}", "index", (json_int_t)request->shard, "count",
                                      (json_int_t)request->shards));
    if (request->input)
        json_object_set_new(context, "input",
                            json_pack("{so ss}", "path", text_json(request->input), "digest",
                                      checksum_text(selection->input.digest).text));
}

json_t *provenance_new(const struct session *session, const text_list *command_line,
                       const text_list *labels)
{
    json_t *code =
        json_pack("{s{so so} s{so so} ss so so so}", "compilers", "cc", text_json(BUILD_CC_VERSION),
                  "nvcc", text_json(BUILD_NVCC_VERSION), "flags", "cc", text_json(BUILD_CFLAGS),
                  "nvcc", text_json(BUILD_NVCCFLAGS), "version", PACKAGE_VERSION, "commit",
                  text_json(BUILD_COMMIT), "build", digest_json("/proc/self/exe"), "plugins",
                  plugins_json(&session->selection->request->plugins));
    if (!code)
        return NULL;

    char date[32];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    json_t *context = json_pack("{ss}", "date", date);
    add_machine(context, session->link.about);
    json_object_update_new(context, code);
    json_object_set_new(context, "command_line", texts_json(command_line));
    json_object_set_new(context, "labels", labels_json(labels));
    add_request(context, session->selection);
    return context;
}

static bool same_plugins(const json_t *a, const json_t *b)
{
    bool same = json_array_size(a) == json_array_size(b);
    for (size_t i = 0; same && i < json_array_size(a); i++)
        same = member_same(json_array_get(a, i), json_array_get(b, i), "digest");
    return same;
}

const char *provenance_difference(const json_t *a, const json_t *b)
{
    if (!member_same(a, b, "build") ||
        !same_plugins(json_object_get(a, "plugins"), json_object_get(b, "plugins")))
        return "build";
    if (!member_same(json_object_get(a, "input"), json_object_get(b, "input"), "digest"))
        return "input";
    if (!member_same(a, b, "selection") || !member_same(a, b, "shard"))
        return "selection";
    if (!member_same(a, b, "host_name") || !member_same(a, b, "processor") ||
        !member_same(a, b, "driver") || !member_same(a, b, "profiled") ||
        strcmp(context_device(a), context_device(b)) != 0)
        return "machine";
    return NULL;
}
