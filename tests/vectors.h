/* Files of known answers, in the folder that ASSAY_VECTORS names. */
#ifndef ASSAY_TESTS_VECTORS_H
#define ASSAY_TESTS_VECTORS_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tests/tap.h"

enum { ROW_FIELDS = 80 };

/* Fields past the last are empty. */
struct row {
    const char *field[ROW_FIELDS];
};

enum row_verdict { ROW_WRONG, ROW_RIGHT, ROW_NOT_OURS };

static inline uint64_t row_hex(const struct row *row, size_t i)
{
    return strtoull(row->field[i], NULL, 16);
}

static inline unsigned row_decimal(const struct row *row, size_t i)
{
    return (unsigned)strtoul(row->field[i], NULL, 10);
}

static inline bool row_is(const struct row *row, const char *kind)
{
    return strcmp(row->field[0], kind) == 0;
}

static inline enum row_verdict row_holds(bool right)
{
    return right ? ROW_RIGHT : ROW_WRONG;
}

/* One test: no row of the file is wrong, and some are right. */
static inline void vectors_test(const char *subject, const char *name,
                                enum row_verdict (*judge)(const struct row *row))
{
    const char *folder = getenv("ASSAY_VECTORS");
    if (!folder || !*folder) {
        tap_skip("ASSAY_VECTORS is not set", "%s against %s", subject, name);
        return;
    }
    char line[8192];
    snprintf(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "r");
    if (!file) {
        tap_ok(false, "%s can be read", line);
        return;
    }
    size_t rows[ROW_NOT_OURS + 1] = {};
    for (size_t number = 1; fgets(line, sizeof line, file); number++) {
        struct row row;
        char *rest = NULL;
        for (size_t i = 0; i < ROW_FIELDS; i++) {
            const char *field = strtok_r(i ? NULL : line, " \r\n", &rest);
            row.field[i] = field ? field : "";
        }
        if (!*row.field[0] || *row.field[0] == '#')
            continue;
        enum row_verdict verdict = judge(&row);
        if (!rows[verdict]++ && verdict == ROW_WRONG)
            printf("# %s:%zu differs\n", name, number);
    }
    fclose(file);
    tap_ok(rows[ROW_RIGHT] && !rows[ROW_WRONG], "%s against %s: %zu right, %zu wrong", subject,
           name, rows[ROW_RIGHT], rows[ROW_WRONG]);
}

#endif
