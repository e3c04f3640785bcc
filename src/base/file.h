/* Files that appear whole or not at all. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* The descriptor by which this process already writes to the file, as for /dev/stdout; or -1. */
int file_stream(const char *path);

/* Where a write to `path` would land, past any symbolic link; the caller frees it. NULL where that
 * is a stream, or neither a regular file nor a name that can be made. Changes nothing. */
char *file_target(const char *path);

/* Opens the file to append, making it if need be, and holds its lock until the descriptor is
 * closed. A file system with no locks gives none, and no error. -1 leaves the cause in errno,
 * EWOULDBLOCK where another has the lock. */
int file_lock(const char *path, mode_t mode, bool waits);

/* These call fail() with a message that names the path and the cause, which they read from
 * errno. */
int file_unreadable(const char *path);
int file_unwritable(const char *path);

typedef int file_writer(FILE *out, const void *what);

/* Replaces the file with what `write` puts out, by an atomic rename after a sync, and makes any
 * missing folders. On failure the earlier file stays as it was. A stream is written to instead. */
int file_replace(const char *path, file_writer *write, const void *what);

/* The same, but the earlier file lives on as `kept_as`, unless that is NULL. */
int file_supersede(const char *path, const char *kept_as, file_writer *write, const void *what);

/* Whether both paths exist and are one file. */
bool file_same(const char *a, const char *b);

/* Makes a folder and its parents, where they are missing. */
int file_make_folder(const char *path);

/* Likewise for the folder that a file is to lie in. */
int file_make_parent(const char *path);

/* The text's letters and digits, and those of its characters that are in `also`: what is safe in a
 * file's name. The caller frees it. */
char *file_name_part(const char *text, const char *also);

/* The whole of a small file, and a zero byte after it; or NULL. The caller frees it. */
char *file_read(const char *path, size_t *size);

/* The checksum of a regular file's bytes. */
int file_digest(const char *path, uint64_t *digest);

/* Writes all of the bytes. Returns -1 with the cause in errno, and sets no message. */
int file_write_all(int fd, const void *bytes, size_t size);

#endif
