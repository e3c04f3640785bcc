/* Many stored reports, oldest first, for reading only. All zero is empty. */
#ifndef REPORT_ARCHIVE_H
#define REPORT_ARCHIVE_H

#include <sys/types.h>

#include "report/report.h"

struct stored {
    struct report report;
    char *path;
    bool named; /* rather than found in a folder */
    dev_t device;
    ino_t inode;
};

struct archive {
    struct stored *at;
    size_t count;
};

/* Lists a file, or each *.json that lies directly in a folder and is not `exclude`, which may be
 * NULL. A file counts once. */
int archive_add(struct archive *archive, const char *path, const char *exclude);

/* Reads all that is listed, once. One unreadable report fails the lot: a history with a hole in it
 * could hide a regression. A process that goes on to start workers may not use all cores. */
int archive_load(struct archive *archive, bool all_cores);

/* Whether the file is one of the archive's. */
bool archive_holds(const struct archive *archive, const char *path);

void archive_free(struct archive *archive);

#endif
