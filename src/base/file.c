#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/text.h"

/* What Cray's DVS and some other file systems give for ENOTSUP. The C library has no name for it.
 */
enum { KERNEL_ENOTSUPP = 524 };

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int file_stream(const char *path)
{
    struct stat named;
    struct stat held;
    glob_t open_files = {};
    int stream = -1;
    if (stat(path, &named) == 0)
        glob("/proc/self/fd/*", 0, NULL, &open_files);
    for (size_t i = 0; i < open_files.gl_pathc && stream < 0; i++) {
        int fd = (int)strtol(strrchr(open_files.gl_pathv[i], '/') + 1, NULL, 10);
        if (fstat(fd, &held) == 0 && is_same(&named, &held) &&
            (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
            stream = fd;
    }
    globfree(&open_files);
    return stream;
}

/* NULL, or why no file can be made in the nearest folder above `target` that exists. */
static const char *folder_obstacle(const char *target)
{
    struct stat about;
    char *copy = text_copy(target);
    char *folder = dirname(copy);
    while (lstat(folder, &about) && errno == ENOENT && strcmp(folder, ".") != 0)
        folder = dirname(folder);
    const char *why = access(folder, W_OK | X_OK) ? strerror(errno) : NULL;
    free(copy);
    return why;
}

/* NULL, or why `target` cannot be replaced. */
static const char *obstacle(const char *target)
{
    struct stat about;
    if (stat(target, &about) == 0) {
        if (!S_ISREG(about.st_mode))
            return S_ISDIR(about.st_mode) ? "it is a folder" : "it is not a regular file";
        if (file_stream(target) >= 0)
            return "it is open as an output of this command";
        if (access(target, W_OK))
            return strerror(errno);
    } else if (errno != ENOENT || !*target || target[strlen(target) - 1] == '/') {
        return strerror(errno);
    } else if (lstat(target, &about) == 0) {
        return "it is a link to nothing";
    }
    return folder_obstacle(target);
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

static bool is_unsupported(int error)
{
    return error == ENOSYS || error == ENOLCK || error == ENOTSUP || error == KERNEL_ENOTSUPP;
}

/* Some network file systems have only one of the two kinds of lock. */
static int take_lock(int fd, bool waits)
{
    int status = flock(fd, waits ? LOCK_EX : LOCK_EX | LOCK_NB);
    if (status && is_unsupported(errno))
        status = fcntl(fd, waits ? F_OFD_SETLKW : F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
    return status;
}

static int open_locked(const char *path, mode_t mode, bool waits, bool *locked)
{
    for (;;) {
        struct stat held;
        struct stat named;
        int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, mode);
        if (fd < 0)
            return -1;
        *locked = take_lock(fd, waits) == 0;
        if ((!*locked && !is_unsupported(errno)) || fstat(fd, &held)) {
            close(fd);
            return -1;
        }
        /* The holder before may have removed or renamed the file since it was opened. */
        if (lstat(path, &named) == 0 && is_same(&held, &named))
            return fd;
        close(fd);
    }
}

int file_lock(const char *path, mode_t mode, bool waits)
{
    bool locked;
    return open_locked(path, mode, waits, &locked);
}

int file_unwritable(const char *path)
{
    return fail("cannot write '%s': %s", path, strerror(errno));
}

/* Writes the draft, the temporary file that will replace `path`, and syncs it. Errors name
 * `path`. */
static int fill_draft(FILE *draft, mode_t mode, const char *path, file_writer *write,
                      const void *what)
{
    const int fd = fileno(draft);
    if (fchmod(fd, mode) || ftruncate(fd, 0))
        return file_unwritable(path);
    int status = write(draft, what);
    return fflush(draft) || ferror(draft) || (!status && fsync(fd)) ? file_unwritable(path)
                                                                    : status;
}

/* Writers of one target share a draft's name, and take turns by locking it. On a file system with
 * no locks, each gets a name of its own. */
static int open_draft(const char *target, mode_t mode, char **draft)
{
    bool locked;
    *draft = text_format("%s.assay~", target);
    int fd = open_locked(*draft, mode, true, &locked);
    if (fd < 0 || locked)
        return fd;
    close(fd);
    unlink(*draft);
    text_append(draft, "XXXXXX");
    return mkostemp(*draft, O_CLOEXEC);
}

static int write_stream(int stream, const char *path, file_writer *write, const void *what)
{
    const int copy = dup(stream);
    FILE *out = copy < 0 ? NULL : fdopen(copy, "w");
    if (!out)
        return file_unwritable(path);
    int status = write(out, what);
    if (fflush(out) || ferror(out))
        status = file_unwritable(path);
    fclose(out);
    return status;
}

static int write_target(const char *target, const char *path, const char *kept_as,
                        file_writer *write, const void *what)
{
    char *draft;
    const mode_t mode = mode_for(target);
    int fd = open_draft(target, mode, &draft);
    int status;

    if (fd < 0) {
        status = file_unwritable(draft);
    } else {
        FILE *out = must(fdopen(fd, "w"));
        status = fill_draft(out, mode, path, write, what);
        if (!status && kept_as && rename(target, kept_as))
            status = file_unwritable(kept_as);
        if (!status && rename(draft, target))
            status = file_unwritable(path);
        if (status)
            unlink(draft);
        fclose(out);
    }
    free(draft);
    return status;
}

int file_supersede(const char *path, const char *kept_as, file_writer *write, const void *what)
{
    const int stream = file_stream(path);
    if (stream >= 0)
        return write_stream(stream, path, write, what);
    char *target = file_target(path);
    bool failed =
        !target || file_make_parent(target) || write_target(target, path, kept_as, write, what);
    free(target);
    return failed ? -1 : 0;
}

int file_replace(const char *path, file_writer *write, const void *what)
{
    return file_supersede(path, NULL, write, what);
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

int file_make_parent(const char *path)
{
    char *copy = text_copy(path);
    int status = file_make_folder(dirname(copy));
    free(copy);
    return status;
}

char *file_name_part(const char *text, const char *also)
{
    char *part = text_copy(text);
    char *to = part;
    for (; *text; text++) {
        if (isalnum((unsigned char)*text) || strchr(also, *text))
            *to++ = *text;
    }
    *to = '\0';
    return part;
}

int file_unreadable(const char *path)
{
    return fail("cannot read '%s': %s", path, strerror(errno));
}

char *file_read(const char *path, size_t *size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    char *bytes = NULL;
    FILE *all = must(open_memstream(&bytes, size));
    char piece[1 << 14];
    ssize_t got = -1;
    while (file >= 0 && (got = read(file, piece, sizeof piece)) > 0)
        fwrite(piece, 1, (size_t)got, all);
    if (got < 0)
        file_unreadable(path);
    fclose(all);
    if (file >= 0)
        close(file);
    if (got == 0)
        return bytes;
    free(bytes);
    return NULL;
}

int file_digest(const char *path, uint64_t *digest)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat about = {};
    void *bytes = file < 0 || fstat(file, &about) ? MAP_FAILED
                  : about.st_size
                      ? mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_SHARED, file, 0)
                      : "";
    const int status = bytes == MAP_FAILED ? file_unreadable(path) : 0;
    if (!status)
        *digest = checksum_of(bytes, (size_t)about.st_size);
    if (!status && about.st_size)
        munmap(bytes, (size_t)about.st_size);
    if (file >= 0)
        close(file);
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
