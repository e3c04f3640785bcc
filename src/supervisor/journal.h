/* The finished cases of a run, kept in REPORT.journal as they come. Its first line is the context,
 * and each later one is {"benchmarks" | "failures" | "skipped": row}; a case's last line holds. A
 * lock on the file keeps a second run off the same report. */
#ifndef SUPERVISOR_JOURNAL_H
#define SUPERVISOR_JOURNAL_H

#include <jansson.h>
#include <sys/types.h>

struct journal {
    char *path; /* NULL where it is not open */
    int fd;
    json_t *entries;     /* by case name, in the order of their coming */
    off_t resumed_bytes; /* of the file's whole lines, where they were read; else 0 */
};

/* What journal_open returns, besides 0 and -1, where another run holds the report. */
enum { JOURNAL_BUSY = 1 };

/* The caller frees it. */
char *journal_path(const char *report);

/* Takes the lock, and changes nothing. */
int journal_open(struct journal *journal, const char *report);

/* Reads what the same run has left, less a last line that a kill cut short, and changes no file.
 * The context gets that run's date and job. Refuses another run's journal. */
int journal_resume(struct journal *journal, json_t *context);

/* Goes on from what was resumed, or else starts afresh. */
int journal_begin(struct journal *journal, const json_t *context);

/* Takes the row's reference. An entry that is not `lasting` is not written, so a resumed run tries
 * its case again. */
int journal_add(struct journal *journal, const char *list, json_t *row, bool lasting);

/* The case's row in that list, or NULL. A NULL list stands for any. */
const json_t *journal_find(const struct journal *journal, const char *name, const char *list);

/* A new object of the three lists, with rows that the caller may change. */
json_t *journal_lists(const struct journal *journal);

/* Removes the file where the run is `finished` or the file is empty. */
void journal_close(struct journal *journal, bool finished);

#endif
