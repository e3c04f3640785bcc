/* A growing array of any type. All zero is empty; free `at` when done. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

#define LIST(type)    \
    struct {          \
        type *at;     \
        size_t count; \
    }

/* The capacity is implied: the count, rounded up to a power of two. */
static inline void *list_make_room(void *at, size_t count, size_t item_size)
{
    return count & (count - 1) ? at : must(realloc(at, (count ? 2 * count : 1) * item_size));
}

/* Moves the items, so pointers into the list do not survive it. */
#define LIST_ADD(list, ...)                                                                  \
    do {                                                                                     \
        (list)->at = list_make_room((list)->at, (list)->count, sizeof(typeof(*(list)->at))); \
        (list)->at[(list)->count] = (__VA_ARGS__);                                           \
        (list)->count++;                                                                     \
    } while (0)

/* `item` points to each in turn. */
#define LIST_EACH(item, list)                                                                     \
    for (typeof((list)->at + 0) item = (list)->at; (item) && (item) < (list)->at + (list)->count; \
         (item)++)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
