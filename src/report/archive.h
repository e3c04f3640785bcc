/* Many stored reports, oldest first, for reading only. All zero is empty. */
#ifndef REPORT_ARCHIVE_H
#define REPORT_ARCHIVE_H

#include <sys/types.h>
#include <time.h>

#include "report/report.h"

struct stored {
    struct report report;
    char *path;
    bool named;    /* rather than found in a folder */
    size_t number; /* in the order of listing */
    struct timespec modified;
    dev_t device;
    ino_t inode;

    /* Set by archive_sort(). */
    const char *date; /* by which it is ordered */
    bool misdated;    /* its own date has not come yet */
    bool by_hand; /* a plain run among the nights of its model, and so no part of their history */
};

struct archive {
    struct stored *at;
    size_t count;
};

/* Lists a file, or each *.json that lies directly in a folder and is not `exclude`, which may be
 * NULL. A file counts once. */
int archive_add(struct archive *archive, const char *path, const char *exclude);

/* Reads all that is listed, once. One unreadable report fails the lot: a history with a hole in it
 * could hide a regression. */
int archive_load(struct archive *archive);

/* Puts loaded reports in the order in which they were made. archive_load() has done so. */
void archive_sort(struct archive *archive);

/* Whether the file is one of the archive's. */
bool archive_holds(const struct archive *archive, const char *path);

void archive_free(struct archive *archive);

#endif
