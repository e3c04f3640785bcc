/* Checked reading of one JSON object's members. The first fault is kept and reading goes on, so a
 * caller reads every member and asks once. A member that is null counts as absent. */
#ifndef REPORT_FIELDS_H
#define REPORT_FIELDS_H

#include <jansson.h>

#include "base/text.h"

struct fields {
    const json_t *object;
    int status; /* -1 after a fault, which error_text() words */
};

struct fields fields_of(const json_t *object);

/* Notes that the member `key` is `what`: "missing", "not a number". */
void fields_fault(struct fields *fields, const char *key, const char *what);

/* Notes a fault where the member is absent or an empty string. */
void fields_need(struct fields *fields, const char *key);

/* The member, or NULL where it is absent or of another type. JSON_TRUE stands for either truth
 * value, and JSON_REAL for any number. */
const json_t *fields_get(struct fields *fields, const char *key, json_type type);

/* A printable copy of a string, or of `otherwise`. */
char *fields_text(struct fields *fields, const char *key, const char *otherwise);
text_list fields_texts(struct fields *fields, const char *key);

bool fields_flag(struct fields *fields, const char *key);

/* A number from 0 to 10^24; 0 where absent. */
double fields_amount(struct fields *fields, const char *key);

/* Such numbers in ascending order, evenly thinned to at most `room`; returns how many. */
size_t fields_amounts(struct fields *fields, const char *key, double *amounts, size_t room);

/* The index of a string among `count` words; 0 where absent. */
unsigned fields_choice(struct fields *fields, const char *key, const char *const *words,
                       unsigned count);

/* A string member as it stands, or "". Checks nothing. */
const char *member_text(const json_t *object, const char *key);

/* A number member, or 0. Checks nothing. */
double member_number(const json_t *object, const char *key);

/* Whether two objects have equal members of this name, or neither has one. */
bool member_same(const json_t *a, const json_t *b, const char *key);

#endif
