#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* NULL, or why `target` cannot be replaced. */
static const char *obstacle(const char *target)
{
    struct stat about;
    if (stat(target, &about) == 0) {
        if (!S_ISREG(about.st_mode))
            return S_ISDIR(about.st_mode) ? "it is a folder" : "it is not a regular file";
        if (access(target, W_OK))
            return strerror(errno);
    } else if (errno != ENOENT || !*target || target[strlen(target) - 1] == '/') {
        return strerror(errno);
    } else if (lstat(target, &about) == 0) {
        return "it is a link to nothing";
    }
    char *copy = text_copy(target);
    const char *why = access(dirname(copy), W_OK | X_OK) ? strerror(errno) : NULL;
    free(copy);
    return why;
}

char *file_target(const char *path)
{
    struct stat about;
    char *target = lstat(path, &about) == 0 && S_ISLNK(about.st_mode) ? realpath(path, NULL) : NULL;
    if (!target)
        target = text_copy(path);
    const char *why = obstacle(target);
    if (!why)
        return target;
    error_set("cannot write '%s': %s", path, why);
    free(target);
    return NULL;
}

static mode_t mode_for(const char *target)
{
    struct stat about;
    if (stat(target, &about) == 0)
        return about.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int file_lock(const char *path, mode_t mode, bool waits)
{
    for (;;) {
        struct stat held;
        struct stat named;
        int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, mode);
        if (fd < 0)
            return -1;
        if (flock(fd, waits ? LOCK_EX : LOCK_EX | LOCK_NB) || fstat(fd, &held)) {
            close(fd);
            return -1;
        }
        /* The holder before may have removed or renamed the file since it was opened. */
        if (lstat(path, &named) == 0 && is_same(&held, &named))
            return fd;
        close(fd);
    }
}

int file_unwritable(const char *path)
{
    return fail("cannot write '%s': %s", path, strerror(errno));
}

/* Leaves the draft whole on the disk, whatever it held before. Errors name `path`. */
static int fill_draft(FILE *draft, mode_t mode, const char *path,
                      int (*write)(FILE *out, const void *what), const void *what)
{
    const int fd = fileno(draft);
    if (fchmod(fd, mode) || ftruncate(fd, 0))
        return file_unwritable(path);
    int status = write(draft, what);
    return fflush(draft) || ferror(draft) || (!status && fsync(fd)) ? file_unwritable(path)
                                                                    : status;
}

int file_replace(const char *path, int (*write)(FILE *out, const void *what), const void *what)
{
    char *target = file_target(path);
    if (!target)
        return -1;
    char *draft = text_format("%s.assay~", target);
    const mode_t mode = mode_for(target);
    int fd = file_lock(draft, mode, true);
    int status;

    if (fd < 0) {
        status = file_unwritable(draft);
    } else {
        FILE *out = must(fdopen(fd, "w"));
        status = fill_draft(out, mode, path, write, what);
        if (!status && rename(draft, target))
            status = file_unwritable(path);
        if (status)
            unlink(draft);
        fclose(out);
    }
    free(draft);
    free(target);
    return status;
}

bool file_same(const char *a, const char *b)
{
    struct stat x;
    struct stat y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && is_same(&x, &y);
}

int file_make_folder(const char *path)
{
    char *part = text_copy(path);
    int status = 0;
    for (size_t end = 1; !status && end <= strlen(path); end++) {
        if (path[end] && path[end] != '/')
            continue;
        part[end] = '\0';
        if (mkdir(part, 0777) && errno != EEXIST)
            status = fail("cannot make the folder '%s': %s", part, strerror(errno));
        part[end] = path[end];
    }
    free(part);
    return status;
}

int file_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return -1;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}
