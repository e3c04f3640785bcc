#include "base/places.h"

#include <errno.h>
#include <libgen.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "build-info.h"

#define WORKER_LIBRARY "libassay-worker.so"

/* Each is absolute, or starts from the program's folder. */
static const struct {
    const char *built, *installed;
} places[] = {
    [PLACE_HEADERS] = {BUILD_SOURCES "/include", BUILD_TO_INCLUDE},
    [PLACE_PYTHON] = {BUILD_SOURCES "/python/worker.py", BUILD_TO_DATA "/python/worker.py"},
    [PLACE_TEMPLATES] = {BUILD_SOURCES "/templates", BUILD_TO_DATA "/templates"},
    [PLACE_WORKER_LIBRARY] = {WORKER_LIBRARY, BUILD_TO_LIBRARY "/" WORKER_LIBRARY},
};

char *place_of(enum place place)
{
    char *program = must(realpath("/proc/self/exe", NULL));
    const char *folder = dirname(program);
    char *library = text_format("%s/" WORKER_LIBRARY, folder);
    const char *way = access(library, F_OK) ? places[place].installed : places[place].built;
    char *path = text_format("%s/%s", *way == '/' ? "" : folder, way);
    char *found = realpath(path, NULL);
    if (!found)
        error_set("a part of assay is missing: '%s': %s; run `make`, or `make install`", path,
                  strerror(errno));
    free(path);
    free(library);
    free(program);
    return found;
}

char *place_of_cache(void)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (!home || !*home) {
        const struct passwd *user = getpwuid(getuid());
        home = user ? user->pw_dir : "";
    }
    char *folder = caches && *caches == '/' ? text_format("%s/assay", caches)
                                            : text_format("%s/.cache/assay", home);
    if (!file_make_folder(folder) && (!access(folder, W_OK | X_OK) || !file_unwritable(folder)))
        return folder;
    error_set("%s; set XDG_CACHE_HOME to a folder for builds", error_text());
    free(folder);
    return NULL;
}

static bool is_program(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

char *place_of_program(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? text_copy(name) : NULL;
    text_list folders = {};
    text_split(&folders, getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin", ':');
    char *found = NULL;
    for (size_t i = 0; i < folders.count && !found; i++) {
        char *path = text_format("%s/%s", *folders.at[i] ? folders.at[i] : ".", name);
        found = is_program(path) ? text_copy(path) : NULL;
        free(path);
    }
    text_list_free(&folders);
    return found;
}
