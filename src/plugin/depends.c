#include "plugin/depends.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/file.h"

/* A larger file goes by its stamp, which is quicker. */
enum { MOST_READ_BYTES = 16 << 20 };

/* The most folders and names in an #include, as in <a/b/c/d.h>, that a new file is looked for by.
 */
enum { DEEPEST_NAME = 4 };

static bool is_users(const char *path)
{
    static const char *const others[] = {"/usr/*", "/lib*/*", "*/targets/*-linux/*"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (fnmatch(others[i], path, 0) == 0)
            return fnmatch("/usr/src/*", path, 0) == 0;
    }
    return true;
}

/* The compiler's temporary files are named by a descriptor. */
static void add_file(struct depends *depends, const char *path)
{
    if (*path && fnmatch("/dev/fd/*", path, 0) != 0)
        text_list_add_once(&depends->files, text_copy(path));
}

void depends_add_rule(struct depends *depends, const char *path)
{
    char *rule = file_read(path, &(size_t){});
    char *from = rule ? strchr(rule, ':') : NULL;
    if (!from)
        add_file(depends, "?"); /* no such file, so the build is never taken for current */
    while (from && *from) {
        char *word = ++from;
        char *to = word;
        for (; *from && !isspace((unsigned char)*from); from++) {
            from += (*from == '\\' && from[1] && strchr(" \t#\n", from[1])) ||
                    (*from == '$' && from[1] == '$');
            if (*from == '\n')
                break;
            *to++ = *from;
        }
        char *file = must(strndup(word, (size_t)(to - word)));
        add_file(depends, file);
        free(file);
    }
    free(rule);
}

void depends_add_trace(struct depends *depends, const char *path)
{
    char *trace = file_read(path, &(size_t){});
    char *rest = trace;
    for (char *line; (line = strsep(&rest, "\n"));) {
        /* Linkers also write "-lm (PATH)", "(PATH)member.o" and "PATH(member.o)". */
        char *open = access(line, F_OK) ? strchr(line, '(') : NULL;
        if (open) {
            open[strcspn(open, ")")] = '\0';
            *open = '\0';
            line = access(open + 1, F_OK) ? line : open + 1;
        }
        if (access(line, F_OK) == 0)
            add_file(depends, line);
    }
    free(trace);
}

bool depends_are_older(const struct depends *depends, struct timespec time)
{
    LIST_EACH(file, &depends->files) {
        struct stat about;
        if (stat(*file, &about) || about.st_ctim.tv_sec > time.tv_sec ||
            (about.st_ctim.tv_sec == time.tv_sec && about.st_ctim.tv_nsec > time.tv_nsec))
            return false;
    }
    return true;
}

/* A file's status time moves with every change, even one that keeps its modification time. */
void depends_stamp(char **text, const char *path)
{
    struct stat about = {};
    stat(path, &about);
    text_append(text, "%s %jd %jd.%ld\n", path, (intmax_t)about.st_size,
                (intmax_t)about.st_ctim.tv_sec, about.st_ctim.tv_nsec);
}

/* Appends the paths under the user's folders that exist and end like this one. */
static void add_namesakes(char **state, const text_list *folders, const char *path)
{
    const char *name = path + strlen(path);
    for (int depth = 0; depth < DEEPEST_NAME && name > path; depth++) {
        const char *slash = memrchr(path, '/', (size_t)(name - path - 1));
        name = slash ? slash + 1 : path;
        LIST_EACH(folder, folders) {
            char *namesake = text_format("%s/%s", *folder, name);
            if (access(namesake, F_OK) == 0)
                text_append(state, "%s\n", namesake);
            free(namesake);
        }
    }
}

/* A header that __has_include did not find is in no rule, but its coming changes the build. */
static void add_optional_headers(char **state, const text_list *folders, const char *text)
{
    while ((text = strstr(text, "__has_include"))) {
        text += strcspn(text, "\"<\n");
        char *name = must(strndup(text + !!*text, *text ? strcspn(text + 1, "\">\n") : 0));
        add_namesakes(state, folders, name);
        free(name);
    }
}

/* The linker takes libNAME.so before libNAME.a. */
static void add_shared_twin(char **state, const text_list *folders, const char *path)
{
    if (fnmatch("*.a", path, 0) != 0)
        return;
    char *twin = text_format("%.*sso", (int)strlen(path) - 1, path);
    add_namesakes(state, folders, twin);
    free(twin);
}

static uint64_t state_of(const char *path, const text_list *folders)
{
    struct stat about;
    size_t size;
    char *state = NULL;
    char *bytes = is_users(path) && !stat(path, &about) && about.st_size <= MOST_READ_BYTES
                      ? file_read(path, &size)
                      : NULL;
    if (bytes) {
        text_append(&state, "%s %" PRIx64 "\n", path, checksum_of(bytes, size));
        add_optional_headers(&state, folders, bytes);
    } else {
        depends_stamp(&state, path);
    }
    add_namesakes(&state, folders, path);
    add_shared_twin(&state, folders, path);
    const uint64_t sum = checksum_of(state, strlen(state));
    free(state);
    free(bytes);
    return sum;
}

uint64_t depends_state(const struct depends *depends)
{
    uint64_t state = 0;
    LIST_EACH(file, &depends->files)
        state = 3 * state + state_of(*file, &depends->folders);
    return state;
}

json_t *depends_record(const char *source, const text_list *files, const char *compiler,
                       const char *flags)
{
    uint64_t own = 0;
    file_digest(source, &own);
    uint64_t whole =
        own + 3 * checksum_of(compiler, strlen(compiler)) + 5 * checksum_of(flags, strlen(flags));
    LIST_EACH(file, files) {
        uint64_t digest;
        /* A shared library has its own entry in a report. */
        if (is_users(*file) && fnmatch("*.so*", basename(*file), 0) && !file_digest(*file, &digest))
            whole += digest;
    }
    return must(json_pack("{ss ss so so}", "digest", checksum_text(whole).text, "source_digest",
                          checksum_text(own).text, "compiler", text_json(compiler), "flags",
                          text_json(flags)));
}
