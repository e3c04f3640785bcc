/* Strings. Each char * that is returned is the caller's to free, and is never NULL. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <jansson.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"
#include "base/list.h"

typedef LIST(char *) text_list;

char *text_format(const char *format, ...) PRINTF(1);
char *text_vformat(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
char *text_copy(const char *text);

/* *text may start as NULL. */
void text_append(char **text, const char *format, ...) PRINTF(2);

/* Adds the pieces between separators, empty ones too. NULL has no pieces. */
void text_split(text_list *pieces, const char *text, char separator);
bool text_list_has(const text_list *list, const char *text);
void text_list_free(text_list *list);

/* Takes the text, and adds it unless the list has its equal. */
void text_list_add_once(text_list *list, char *text);

/* Valid UTF-8 with no control characters: other bytes become \xNN. Safe on a terminal. */
char *text_printable(const char *text);

/* Prints each line so, after `lead`. NULL has no lines. */
void text_print_lines(FILE *out, const char *lead, const char *text);

/* A JSON string of any bytes: as they are where they are UTF-8, and otherwise printable. */
json_t *text_json(const char *text);
json_t *text_list_json(const text_list *texts);

/* One printable word for a POSIX shell, quoted only where it has to be. */
char *text_shell_word(const char *text);

/* Such words, with a space between them. */
char *text_shell_words(const text_list *texts);

/* "s", unless the count is 1. */
static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Keeps the candidate that takes the fewest edits to become `typed`. */
struct nearest {
    const char *typed;
    const char *best; /* NULL before the first candidate */
    size_t distance;
};
void text_consider(struct nearest *nearest, const char *candidate);

#endif
