#include "base/machine.h"

#include <glob.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"

/* Left for the program itself, the CUDA runtime and page tables. */
enum { MEMORY_RESERVE = 128 << 20 };

/* The rest of the first line of FOLDER/NAME that holds `key`, or NULL. The caller frees it. */
static char *read_field(const char *folder, const char *name, const char *key)
{
    char *path = text_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    char *line = NULL;
    char *field = NULL;
    for (size_t room = 0; file && !field && getline(&line, &room, file) > 0;) {
        char *found = strstr(line, key);
        if (!found)
            continue;
        found += strlen(key);
        found += strspn(found, " \t:");
        field = must(strndup(found, strcspn(found, "\n")));
    }
    if (file)
        fclose(file);
    free(line);
    free(path);
    return field;
}

/* Infinite where the number is missing, negative or "max": each means no limit. */
static double read_number(const char *folder, const char *name, const char *key)
{
    char *field = read_field(folder, name, key);
    char *end = field;
    double number = field ? strtod(field, &end) : 0;
    bool found = end != field && number >= 0;
    free(field);
    return found ? number : INFINITY;
}

static double group_cores(const char *group)
{
    double quota =
        fmin(read_number(group, "cpu.max", ""), read_number(group, "cpu.cfs_quota_us", ""));
    double period =
        fmin(read_number(group, "cpu.max", " "), read_number(group, "cpu.cfs_period_us", ""));
    return isfinite(quota) ? quota / period : INFINITY;
}

static double group_memory(const char *group)
{
    double limit =
        fmin(read_number(group, "memory.max", ""), read_number(group, "memory.limit_in_bytes", ""));
    double used = fmin(read_number(group, "memory.stat", "anon "),
                       read_number(group, "memory.stat", "total_rss "));
    return isfinite(used) ? limit - used : limit;
}

/* The least of `limit` over this process's control group and its ancestors, in version 1 or 2. */
static double least_of_groups(const char *controller, double (*limit)(const char *group))
{
    char *key = text_format(":%s", controller);
    char *own = read_field("/proc/self", "cgroup", key);
    char *root = text_format("/sys/fs/cgroup/%s", own ? controller : "");
    if (!own)
        own = read_field("/proc/self", "cgroup", "0::");
    char *group = text_format("%s%s/", root, own ? strchrnul(own, '/') : "");

    double least = INFINITY;
    for (char *slash; (slash = strrchr(group + strlen(root), '/'));) {
        *slash = '\0';
        least = fmin(least, limit(group));
    }
    free(group);
    free(root);
    free(own);
    free(key);
    return least;
}

int machine_cores(void)
{
    cpu_set_t set;
    long cores =
        sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    return (int)fmax(1, fmin((double)cores, least_of_groups("cpu", group_cores)));
}

uint64_t machine_memory(void)
{
    double bytes = fmin(1024 * read_number("/proc", "meminfo", "MemAvailable"),
                        least_of_groups("memory", group_memory));
    bytes = fmin(bytes, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
    return (uint64_t)(bytes - fmin(MEMORY_RESERVE, fmax(bytes / 4, 0)));
}

double machine_wait(bool all_threads)
{
    glob_t threads = {0};
    double total = 0;
    glob(all_threads ? "/proc/self/task/*" : "/proc/thread-self", GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        double wait = read_number(threads.gl_pathv[i], "schedstat", " ");
        total += isfinite(wait) ? wait : 0;
    }
    globfree(&threads);
    return total;
}

static int count_bits(const char *hex_mask)
{
    int bits = 0;
    for (; hex_mask && *hex_mask; hex_mask++)
        bits += __builtin_popcountl(strtoul((char[]){*hex_mask, '\0'}, NULL, 16));
    return bits;
}

static json_t *describe_caches(void)
{
    json_t *caches = json_array();
    for (bool more = true; more;) {
        char *folder =
            text_format("/sys/devices/system/cpu/cpu0/cache/index%zu", json_array_size(caches));
        char *type = read_field(folder, "type", "");
        char *sharing = read_field(folder, "shared_cpu_map", "");
        double level = read_number(folder, "level", "");
        double size = 1024 * read_number(folder, "size", "");
        more = type && isfinite(level + size);
        if (more)
            json_array_append_new(caches, json_pack("{so si sI si}", "type", text_json(type),
                                                    "level", (int)level, "size", (json_int_t)size,
                                                    "num_sharing", count_bits(sharing)));
        free(sharing);
        free(type);
        free(folder);
    }
    return caches;
}

json_t *machine_describe(void)
{
    struct utsname system = {0};
    uname(&system);
    char *model = read_field("/proc", "cpuinfo", "model name");
    json_t *about = json_pack("{so si so so}", "host_name", text_json(system.nodename), "num_cpus",
                              machine_cores(), "caches", describe_caches(), "processor",
                              text_json(model ? model : system.machine));
    free(model);
    return must(about);
}
