#include "case/input.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/number.h"

static int too_large(const char *path, uint64_t limit)
{
    return fail("'%s' is too large for memory: it is over %s", path, number_bytes(limit).text);
}

/* Returns a descriptor of a copy in memory, or -1. The copy may take half of what is free, since
 * the workload needs as much again. */
static int spool(const char *path, int from)
{
    const uint64_t limit = machine_memory() / 2;
    char chunk[1 << 16];
    int to = memfd_create("assay-input", MFD_CLOEXEC);
    int status = to < 0 ? file_unreadable(path) : 0;
    ssize_t got;
    for (uint64_t size = 0; !status && (got = read(from, chunk, sizeof chunk));
         size += (uint64_t)got) {
        if (got < 0 || file_write_all(to, chunk, (size_t)got))
            status = file_unreadable(path);
        else if (size > limit)
            status = too_large(path, limit);
    }
    if (status && to >= 0)
        close(to);
    return status ? -1 : to;
}

int input_adopt(struct input *input, const char *path, int fd)
{
    struct stat about;
    void *bytes = "";
    if (fstat(fd, &about) || (about.st_size && (bytes = mmap(NULL, (size_t)about.st_size, PROT_READ,
                                                             MAP_SHARED, fd, 0)) == MAP_FAILED)) {
        file_unreadable(path);
        close(fd);
        return -1;
    }
    *input = (struct input){.path = path, .fd = fd, .bytes = bytes, .size = (size_t)about.st_size};
    return 0;
}

int input_open(struct input *input, const char *path)
{
    int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(0, F_DUPFD_CLOEXEC, 3);
    struct stat about;
    if (fd < 0 || fstat(fd, &about))
        return file_unreadable(path);

    uint64_t memory = machine_memory();
    int kept = -1;
    if (S_ISDIR(about.st_mode))
        error_set("cannot read '%s': it is a folder", path);
    else if ((uint64_t)about.st_size > memory)
        too_large(path, memory);
    else if (S_ISREG(about.st_mode) && about.st_blocks && lseek(fd, 0, SEEK_CUR) == 0)
        kept = fd;
    else /* a pipe, a device, or a file of /proc whose size says nothing */
        kept = spool(path, fd);
    if (kept != fd)
        close(fd);
    return kept < 0 ? -1 : input_adopt(input, path, kept);
}

void input_close(struct input *input)
{
    if (input->size)
        munmap((void *)input->bytes, input->size);
    if (input->path)
        close(input->fd);
    *input = (struct input){};
}
