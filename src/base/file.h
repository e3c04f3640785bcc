/* Files that appear whole or not at all. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

/* Where a write to `path` would land, past any symbolic link; the caller frees it. NULL where that
 * is not a regular file or a free name in a folder that can be written. Changes nothing. */
char *file_target(const char *path);

/* Opens the file to append, making it if need be, and holds its lock until the descriptor is
 * closed. -1 leaves the cause in errno, EWOULDBLOCK where another has the lock. */
int file_lock(const char *path, mode_t mode, bool waits);

/* Fails with the cause in errno. */
int file_unwritable(const char *path);

/* Replaces the file with what `write` puts out, by an atomic rename after a sync. On any failure
 * the earlier file stays as it was. Writers take turns at one draft, so what a killed one leaves is
 * gone after the next. */
int file_replace(const char *path, int (*write)(FILE *out, const void *what), const void *what);

/* Whether both paths exist and are one file. */
bool file_same(const char *a, const char *b);

/* Makes a folder and its parents, where they are missing. */
int file_make_folder(const char *path);

/* Writes all of the bytes; -1 leaves the cause in errno and words no message. */
int file_write_all(int fd, const void *bytes, size_t size);

#endif
