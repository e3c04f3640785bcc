/* Preloaded, it makes this machine look like another. FLOCK_ERRNO and FCNTL_ERRNO make that kind of
 * lock fail so, and a file under the folder FOREIGN_ROOT is read in place of the real one. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool fails(const char *variable)
{
    const char *number = getenv(variable);
    if (number)
        errno = (int)strtol(number, NULL, 10);
    return number;
}

int flock(int fd, int operation)
{
    return fails("FLOCK_ERRNO") ? -1 : (int)syscall(SYS_flock, fd, operation);
}

int fcntl(int fd, int command, ...)
{
    va_list args;
    va_start(args, command);
    void *argument = va_arg(args, void *);
    va_end(args);
    bool locks = command == F_OFD_SETLK || command == F_OFD_SETLKW;
    return locks && fails("FCNTL_ERRNO") ? -1 : (int)syscall(SYS_fcntl, fd, command, argument);
}

/* There seems to be a core for each byte of the file `cores`, if the current folder has one. assay
 * asks before the environment can be read. */
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores)
{
    struct stat file;
    CPU_ZERO_S(size, cores);
    if (stat("cores", &file))
        return syscall(SYS_sched_getaffinity, process, size, cores) < 0 ? -1 : 0;
    for (off_t i = 0; i < file.st_size; i++)
        CPU_SET_S(i, size, cores);
    return 0;
}

FILE *fopen(const char *path, const char *mode)
{
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    const char *root = getenv("FOREIGN_ROOT");
    char foreign[PATH_MAX];
    snprintf(foreign, sizeof foreign, "%s%s", root ? root : "", path);
    return real(access(foreign, F_OK) ? path : foreign, mode);
}
