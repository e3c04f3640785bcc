/* The file of --input, mapped into memory. The supervisor opens it once and workers inherit its
 * descriptor, so a pipe is read only once. */
#ifndef CASE_INPUT_H
#define CASE_INPUT_H

#include <stddef.h>
#include <stdint.h>

/* All zero is no input. */
struct input {
    const char *path;
    int fd;
    const uint8_t *bytes; /* not NULL, even for an empty file */
    size_t size;
    uint64_t digest;
};

/* "-" is standard input. Leaves the digest unset. */
int input_open(struct input *input, const char *path);

/* Maps a descriptor that another process has opened so. */
int input_adopt(struct input *input, const char *path, int fd);

void input_close(struct input *input);

#endif
