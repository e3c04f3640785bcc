#include "base/machine.h"

#include <glob.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

/* Left for the program itself, the CUDA runtime and page tables. */
enum { MEMORY_RESERVE = 128 << 20 };

/* The cores that this process was started with. */
static cpu_set_t given_cores;

void machine_remember_cores(void)
{
    sched_getaffinity(0, sizeof given_cores, &given_cores);
}

void machine_unbind(void)
{
    sched_setaffinity(0, sizeof given_cores, &given_cores);
}

/* The lines of FOLDER/NAME; none where it cannot be read. */
static text_list read_lines(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    text_list lines = {};
    char *line = NULL;
    for (size_t room = 0; file && getline(&line, &room, file) > 0;)
        LIST_ADD(&lines, must(strndup(line, strcspn(line, "\n"))));
    if (file)
        fclose(file);
    free(line);
    free(path);
    return lines;
}

/* The rest of the first line that starts with `key`, or NULL. */
static const char *find_field(const text_list *lines, const char *key)
{
    LIST_EACH(line, lines)
        if (strncmp(*line, key, strlen(key)) == 0)
            return *line + strlen(key) + strspn(*line + strlen(key), " \t:");
    return NULL;
}

/* The same of a file. The caller frees it. */
static char *read_field(const char *folder, const char *name, const char *key)
{
    text_list lines = read_lines(folder, name);
    const char *field = find_field(&lines, key);
    char *copy = field ? text_copy(field) : NULL;
    text_list_free(&lines);
    return copy;
}

/* Infinite where the number is missing, negative or "max": each means no limit. */
static double parse_number(const char *text)
{
    char *end = NULL;
    double number = text ? strtod(text, &end) : 0;
    return end != text && number >= 0 ? number : INFINITY;
}

static double read_number(const char *folder, const char *name, const char *key)
{
    char *field = read_field(folder, name, key);
    double number = parse_number(field);
    free(field);
    return number;
}

static double read_second_number(const char *folder, const char *name)
{
    char *line = read_field(folder, name, "");
    double number = parse_number(line ? strchr(line, ' ') : NULL);
    free(line);
    return number;
}

static double group_cores(const char *group)
{
    double quota =
        fmin(read_number(group, "cpu.max", ""), read_number(group, "cpu.cfs_quota_us", ""));
    double period =
        fmin(read_second_number(group, "cpu.max"), read_number(group, "cpu.cfs_period_us", ""));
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

/* This process's group for a controller, or NULL. Each line is "ID:CONTROLLER,...:GROUP", and that
 * of version 2 has the controller "". */
static const char *find_group(const text_list *lines, const char *controller)
{
    const char *found = NULL;
    LIST_EACH(line, lines) {
        const char *names = strchr(*line, ':');
        const char *group = names ? strchr(names + 1, ':') : NULL;
        if (!group)
            continue;
        char *listed = text_format(",%.*s,", (int)(group - names - 1), names + 1);
        char *wanted = text_format(",%s,", controller);
        if (strstr(listed, wanted))
            found = group + 1;
        free(listed);
        free(wanted);
    }
    return found;
}

/* The least of `limit` over this process's control group and its ancestors, in version 1 or 2. */
static double least_of_groups(const char *controller, double (*limit)(const char *group))
{
    text_list lines = read_lines("/proc/self", "cgroup");
    const char *own = find_group(&lines, controller);
    char *root = text_format("/sys/fs/cgroup/%s", own ? controller : "");
    if (!own)
        own = find_group(&lines, "");
    char *group = text_format("%s%s/", root, own ? own : "");

    double least = INFINITY;
    for (char *slash; (slash = strrchr(group + strlen(root), '/'));) {
        *slash = '\0';
        least = fmin(least, limit(group));
    }
    free(group);
    free(root);
    text_list_free(&lines);
    return least;
}

int machine_cores(void)
{
    long cores = CPU_COUNT(&given_cores) ? CPU_COUNT(&given_cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin((double)cores, least_of_groups("cpu", group_cores)));
}

uint64_t machine_memory(void)
{
    double bytes = fmin(1024 * read_number("/proc", "meminfo", "MemAvailable"),
                        least_of_groups("memory", group_memory));
    bytes = fmin(bytes, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
    return (uint64_t)(bytes - fmin(MEMORY_RESERVE, fmax(bytes / 4, 0)));
}

double machine_busy_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

double machine_wait(bool all_threads)
{
    glob_t threads = {};
    double total = 0;
    glob(all_threads ? "/proc/self/task/*" : "/proc/thread-self", GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        double wait = read_second_number(threads.gl_pathv[i], "schedstat");
        total += isfinite(wait) ? wait : 0;
    }
    globfree(&threads);
    return total;
}

text_list machine_code_files(pid_t process)
{
    char *folder = text_format("/proc/%d", (int)process);
    text_list mappings = read_lines(folder, "maps");
    text_list files = {};
    LIST_EACH(mapping, &mappings) {
        const char *path = strchr(*mapping, '/');
        if (path && strstr(*mapping, " r-xp ") &&
            (!files.count || strcmp(files.at[files.count - 1], path) != 0))
            LIST_ADD(&files, text_copy(path));
    }
    text_list_free(&mappings);
    free(folder);
    return files;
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

/* Arm's "model name", where there is one, tells only the architecture. POWER and RISC-V have keys
 * of their own. */
static char *processor_model(const char *architecture)
{
    text_list lines = read_lines("/proc", "cpuinfo");
    const char *implementer = find_field(&lines, "CPU implementer");
    const char *part = find_field(&lines, "CPU part");
    const char *name = find_field(&lines, "model name");
    name = name ? name : find_field(&lines, "cpu\t");
    name = name ? name : find_field(&lines, "uarch");
    char *model = text_copy(name ? name : architecture);
    if (implementer && part)
        text_append(&model, ", implementer %s, part %s", implementer, part);
    text_list_free(&lines);
    return model;
}

char *machine_instructions(void)
{
    char *text = processor_model("");
    text_list lines = read_lines("/proc", "cpuinfo");
    const char *sets = find_field(&lines, "flags");
    sets = sets ? sets : find_field(&lines, "Features");
    text_append(&text, " %s", sets ? sets : "");
    text_list_free(&lines);
    return text;
}

json_t *machine_describe(void)
{
    struct utsname system = {};
    uname(&system);
    char *model = processor_model(system.machine);
    json_t *about =
        json_pack("{so si so so}", "host_name", text_json(system.nodename), "num_cpus",
                  machine_cores(), "caches", describe_caches(), "processor", text_json(model));
    free(model);
    return must(about);
}
