/* Many stored reports, oldest first, for reading only. All zero is empty. */
#ifndef REPORT_ARCHIVE_H
#define REPORT_ARCHIVE_H

#include <sys/types.h>

#include "report/report.h"

struct stored {
    struct report report;
    bool named; /* rather than found in a folder */
    dev_t device;
    ino_t inode;
};

struct archive {
    struct stored *at;
    size_t count;
};

/* Adds a report, or each *.json file that lies directly in a folder. A file counts once, and the
 * file `exclude`, unless that is NULL, not at all where it is found in a folder. One unreadable
 * report fails the lot: a history with a hole in it could hide a regression. */
int archive_add(struct archive *archive, const char *path, const char *exclude);

/* Whether the file is one of the archive's. */
bool archive_holds(const struct archive *archive, const char *path);

void archive_free(struct archive *archive);

#endif
