#include "plugin/builds.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/places.h"
#include "plugin/recipe.h"

enum {
    UNUSED_SECONDS = 7 * 24 * 3600, /* after which a build is removed */
    TICK_MICROSECONDS = 11000,      /* files' times lag the clock by less than this */
    POLL_MICROSECONDS = 1000,
    OPEN_FOLDERS = 8,
};

struct build {
    struct recipe recipe;
    char *stem;     /* CACHE/KEY */
    char *list;     /* its path */
    char *compiler; /* its version */
    struct depends depends;
};

/* The list is texts that each end in a zero byte: the compiler's version, and then the files. */
static int write_list(FILE *out, const void *what)
{
    const struct build *build = what;
    fprintf(out, "%s%c", build->compiler, 0);
    LIST_EACH(file, &build->depends.files)
        fprintf(out, "%s%c", *file, 0);
    return 0;
}

static void read_list(struct build *build)
{
    size_t size;
    char *list = file_read(build->list, &size);
    if (!list)
        return;
    build->compiler = text_copy(list);
    for (size_t at = strlen(list) + 1; at < size; at += strlen(list + at) + 1)
        LIST_ADD(&build->depends.files, text_copy(list + at));
    free(list);
}

/* An #include in quotes looks beside the file that has it, so those folders are searched too. */
static char *library_path(struct build *build)
{
    struct depends *depends = &build->depends;
    text_list_free(&depends->folders);
    LIST_EACH(folder, &build->recipe.folders)
        LIST_ADD(&depends->folders, text_copy(*folder));
    return text_format("%s-%016" PRIx64 ".so", build->stem, depends_state(depends));
}

static bool touch(const char *path)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

/* NULL where there is no current build. */
static char *find(struct build *build)
{
    read_list(build);
    char *library = build->depends.files.count ? library_path(build) : NULL;
    if (library && touch(library) && touch(build->list))
        return library;
    free(library);
    free(build->compiler);
    build->compiler = NULL;
    text_list_free(&build->depends.files);
    return NULL;
}

static int remove_each(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

static int remove_unused(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    if (place->level && kind != FTW_NS && time(NULL) - about->st_mtime > UNUSED_SECONDS)
        remove(path);
    return 0;
}

/* A crash of the machine must not leave a part of a library under its name. */
static int move_into_place(const char *from, const char *to)
{
    const int descriptor = open(from, O_RDONLY | O_CLOEXEC);
    const int status =
        descriptor < 0 || fsync(descriptor) || rename(from, to) ? file_unwritable(to) : 0;
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

/* Where a file changed while it was compiled, the build serves this command alone. */
static char *keep(struct build *build, const char *folder, struct timespec started)
{
    char *made = text_format("%s/plugin.so", folder);
    char *library = library_path(build);
    const bool is_current = depends_are_older(&build->depends, started);
    if (!is_current) {
        free(library);
        library = text_format("%s.so", folder);
    }
    if (move_into_place(made, library) ||
        (is_current && file_replace(build->list, write_list, build))) {
        free(library);
        library = NULL;
    }
    free(made);
    return library;
}

static char *compile(struct build *build)
{
    char *folder = text_format("%s.XXXXXX", build->stem);
    char *library = NULL;
    if (mkdtemp(folder)) {
        struct timespec started;
        clock_gettime(CLOCK_REALTIME, &started);
        usleep(TICK_MICROSECONDS);
        if ((build->compiler = recipe_run(&build->recipe, folder, &build->depends)))
            library = keep(build, folder, started);
        nftw(folder, remove_each, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    } else {
        file_unwritable(folder);
    }
    free(folder);
    return library;
}

int builds_get(struct plugin *plugin, const text_list *cards)
{
    struct build build = {};
    char *cache = access(plugin->path, R_OK) && fail("%s", strerror(errno)) ? NULL
                  : recipe_make(&build.recipe, plugin->path, &plugin->options, cards)
                      ? NULL
                      : place_of_cache();
    if (cache) {
        build.stem = text_format("%s/%016" PRIx64, cache, recipe_key(&build.recipe));
        build.list = text_format("%s.list", build.stem);
        if (!(plugin->loaded = find(&build)) && (plugin->loaded = compile(&build)))
            nftw(cache, remove_unused, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    if (plugin->loaded)
        plugin->record = depends_record(plugin->path, &build.depends.files, build.compiler,
                                        build.recipe.summary);
    recipe_free(&build.recipe);
    text_list_free(&build.depends.files);
    text_list_free(&build.depends.folders);
    free(build.compiler);
    free(build.list);
    free(build.stem);
    free(cache);
    return plugin->loaded ? 0 : fail("cannot compile '%s': %s", plugin->path, error_text());
}

/* A fork that compiles one plug-in, with what it prints in a file in memory. */
struct compiling {
    pid_t pid; /* 0 once it has ended */
    int log;
};

static struct compiling start_compiling(struct plugin plugin, const text_list *cards)
{
    struct compiling job = {.log = memfd_create("assay-compiler", MFD_CLOEXEC)};
    job.pid = job.log < 0 ? -1 : fork();
    if (job.pid == 0) {
        dup2(job.log, STDERR_FILENO);
        _exit(builds_get(&plugin, cards) ? trouble() : EXIT_WELL);
    }
    job.pid = job.pid < 0 ? 0 : job.pid; /* builds_get is left to compile it */
    return job;
}

/* The first line that speaks of an error, or else the last. */
static char *error_in(int log)
{
    char *path = text_format("/dev/fd/%d", log);
    char *text = file_read(path, &(size_t){});
    text_list lines = {};
    text_split(&lines, text, '\n');
    const char *chosen = "";
    LIST_EACH(line, &lines)
        chosen = **line && !strstr(chosen, "error") ? *line : chosen;
    char *error = text_format("it does not compile: %s", chosen);
    text_list_free(&lines);
    free(text);
    free(path);
    return error;
}

/* Waits a moment, and returns how many are still at work. */
static size_t reap(struct compiling *jobs, size_t count, char **errors)
{
    size_t at_work = 0;
    usleep(POLL_MICROSECONDS);
    for (size_t i = 0; i < count; i++) {
        int end = 0;
        if (jobs[i].pid && waitpid(jobs[i].pid, &end, WNOHANG)) {
            errors[i] = end ? error_in(jobs[i].log) : NULL;
            jobs[i].pid = 0;
            close(jobs[i].log);
        }
        at_work += jobs[i].pid != 0;
    }
    return at_work;
}

char **builds_make_all(const plugin_list *plugins, const text_list *cards)
{
    const size_t cores = (size_t)machine_cores();
    char **errors = must(calloc(plugins->count, sizeof *errors));
    struct compiling *jobs = must(calloc(plugins->count, sizeof *jobs));
    size_t at_work = 0;
    for (size_t i = 0; i < plugins->count; i++) {
        if (!language_is_compiled(plugins->at[i].path))
            continue;
        while (at_work >= cores)
            at_work = reap(jobs, i, errors);
        jobs[i] = start_compiling(plugins->at[i], cards);
        at_work++;
    }
    while (at_work)
        at_work = reap(jobs, plugins->count, errors);
    free(jobs);
    return errors;
}
