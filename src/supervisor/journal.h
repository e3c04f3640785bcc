/* The finished cases of a run, kept in REPORT.journal as they come. Its first line is the context,
 * and each later one is {"benchmarks" | "failures" | "skipped": row}; a case's last line holds. A
 * lock on the file keeps a second run off the same report. */
#ifndef SUPERVISOR_JOURNAL_H
#define SUPERVISOR_JOURNAL_H

#include <jansson.h>
#include <stdbool.h>

struct journal {
    char *path; /* NULL where it is not open */
    int fd;
    json_t *entries; /* by case name, in the order of their coming */
    bool is_spent;   /* the entries are those of a finished report, so none is written */
};

/* What journal_open returns, besides 0 and -1, where another run holds the report. */
enum { JOURNAL_BUSY = 1 };

/* The caller frees it. */
char *journal_path(const char *report);

/* Takes the lock, and changes nothing. */
int journal_open(struct journal *journal, const char *report);

/* Starts afresh or, with `resume`, from what the same run has left: its journal or else its report.
 * Refuses to resume another run's journal. A resumed context gets the date of the first. */
int journal_begin(struct journal *journal, const char *report, json_t *context, bool resume);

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
