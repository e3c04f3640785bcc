#include "supervisor/provenance.h"

#include <fnmatch.h>
#include <time.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/file.h"
#include "base/machine.h"
#include "build-info.h"
#include "config.h"
#include "report/context.h"
#include "report/fields.h"
#include "worker/trace.h"

/* NULL where the file cannot be read. */
static json_t *digest_json(const char *path)
{
    uint64_t digest;
    return file_digest(path, &digest) ? NULL : json_string(checksum_text(digest).text);
}

/* NULL where the file cannot be read. */
static json_t *file_json(const char *path)
{
    return json_pack("{so so}", "path", text_json(path), "digest", digest_json(path));
}

/* Returns the array; or frees it and returns NULL, where there is no file. */
static json_t *with_file(json_t *files, json_t *file)
{
    if (json_array_append_new(files, file) == 0)
        return files;
    json_decref(files);
    return NULL;
}

static json_t *plugins_json(const struct registry *registry)
{
    json_t *files = json_array();
    LIST_EACH(plugin, &registry->plugins) {
        json_t *file = plugin->record ? json_pack("{so}", "path", text_json(plugin->path))
                                      : file_json(plugin->path);
        json_object_update(file, plugin->record);
        files = with_file(files, file);
    }
    LIST_EACH(lost, &registry->lost)
        files = with_file(files, file_json(lost->plugin.path));
    return files;
}

/* The libraries of the system, the driver and the compiler may differ from node to node, as may
 * those that assay itself needs. Python's are gigabytes, and its plug-ins record the versions. */
static bool is_users_library(const char *path, const plugin_list *plugins)
{
    static const char *const others[] = {
        "/lib*/*",          "/usr/lib*/*",        "*/libcuda.so*",
        "*/libnvidia-*",    "*-packages/*",       "*/lib-dynload/*",
        "*/libpython3*",    "*/bin/python*",      "*/libassay-worker.so",
        "*/libstdc++.so*",  "*/libgcc_s.so*",     "*/libgomp.so*",
        "*/libjansson.so*", "*/libmurmurhash.so*"};
    bool is_users = !file_same(path, "/proc/self/exe") && access(path, R_OK) == 0;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        is_users = is_users && fnmatch(others[i], path, 0) != 0;
    LIST_EACH(plugin, plugins)
        is_users = is_users && !file_same(path, plugin->loaded);
    return is_users;
}

/* The shared libraries that a worker loaded with the plug-ins, whose kernels may well lie there. */
static json_t *libraries_json(pid_t worker, const plugin_list *plugins)
{
    text_list loaded = plugins->count ? machine_code_files(worker) : (text_list){};
    json_t *libraries = json_array();
    LIST_EACH(path, &loaded)
        if (is_users_library(*path, plugins))
            libraries = with_file(libraries, file_json(*path));
    text_list_free(&loaded);
    return libraries;
}

/* The scheduler's name for the job that all shards of a run share, or NULL. */
static json_t *job_json(void)
{
    static const char *const variables[] = {"ASSAY_JOB", "SLURM_ARRAY_JOB_ID", "GITHUB_RUN_ID",
                                            "CI_PIPELINE_ID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *job = getenv(variables[i]);
        if (job && *job)
            return text_json(job);
    }
    return NULL;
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
    return json_pack("{so sO* so so sb so so}", "filters", text_list_json(&selection->filters),
                     "files", request->files, "variants", text_list_json(&request->variants),
                     "params", text_list_json(&request->params), "quick", request->quick,
                     "workloads", workloads, "quick_workloads",
                     text_list_json(&selection->quick_workloads));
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
    if (request->ranks)
        json_object_set_new(context, "ranking", json_true());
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
                       const text_list *labels, const char *baseline)
{
    const struct registry *registry = &session->selection->registry;
    json_t *code = json_pack(
        "{s{so so} s{so so} ss so so so so}", "compilers", "cc", text_json(BUILD_CC_VERSION),
        "nvcc", text_json(BUILD_NVCC_VERSION), "flags", "cc", text_json(BUILD_CFLAGS), "nvcc",
        text_json(BUILD_NVCCFLAGS), "version", PACKAGE_VERSION, "commit", text_json(BUILD_COMMIT),
        "build", digest_json("/proc/self/exe"), "plugins", plugins_json(registry), "libraries",
        libraries_json(session->link.pid, &registry->plugins));
    if (!code)
        return NULL;

    json_t *context = json_pack("{ss}", "date", context_date(time(NULL)).text);
    add_machine(context, session->link.about);
    json_object_update_new(context, code);
    json_object_set_new(context, "command_line", text_list_json(command_line));
    json_object_set_new(context, "labels", labels_json(labels));
    json_object_update_new(context, json_pack("{so* so*}", "job", job_json(), "baseline",
                                              baseline ? text_json(baseline) : NULL));
    add_request(context, session->selection);
    return context;
}

const char *provenance_difference(const json_t *earlier, const json_t *context)
{
    /* A job's run may be finished by hand, outside any job. */
    json_t *own = must(json_copy((json_t *)context));
    json_object_update_missing_new(own, json_pack("{sO*}", "job", json_object_get(earlier, "job")));
    const char *differs = context_mismatch(earlier, own);
    json_decref(own);
    if (differs)
        return differs;
    if (!member_same(earlier, context, "selection") || !member_same(earlier, context, "shard"))
        return "selection";
    if (!member_same(earlier, context, "host_name") ||
        !member_same(earlier, context, "processor") || !member_same(earlier, context, "driver") ||
        strcmp(context_device(earlier), context_device(context)) != 0)
        return "machine";
    return NULL;
}
