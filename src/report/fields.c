#include "report/fields.h"

#include <string.h>
#include <sys/param.h>

#include "base/stats.h"

/* The largest number that is read: far past any real figure, yet no product or ratio of two
 * overflows. */
#define MAX_AMOUNT 1e24
#define MIN_AMOUNT 1e-24

struct fields fields_of(const json_t *object)
{
    return (struct fields){object, json_is_object(object) ? 0 : fail("it is not an object")};
}

void fields_fault(struct fields *fields, const char *key, const char *what)
{
    if (!fields->status)
        fields->status = fail("'%s' is %s", key, what);
}

void fields_need(struct fields *fields, const char *key)
{
    const json_t *value = json_object_get(fields->object, key);
    if (!value || json_is_null(value) || (json_is_string(value) && !json_string_length(value)))
        fields_fault(fields, key, "missing");
}

const json_t *fields_get(struct fields *fields, const char *key, json_type type)
{
    static const char *const faults[] = {
        [JSON_OBJECT] = "not an object",   [JSON_ARRAY] = "not an array",
        [JSON_STRING] = "not a string",    [JSON_REAL] = "not a number",
        [JSON_TRUE] = "not true or false",
    };
    const json_t *value = json_object_get(fields->object, key);
    if (!value || json_is_null(value))
        return NULL;
    json_type found = json_is_boolean(value)  ? JSON_TRUE
                      : json_is_number(value) ? JSON_REAL
                                              : json_typeof(value);
    if (found == type)
        return value;
    fields_fault(fields, key, faults[type]);
    return NULL;
}

char *fields_text(struct fields *fields, const char *key, const char *otherwise)
{
    const json_t *value = fields_get(fields, key, JSON_STRING);
    return text_printable(value ? json_string_value(value) : otherwise);
}

text_list fields_texts(struct fields *fields, const char *key)
{
    const json_t *array = fields_get(fields, key, JSON_ARRAY);
    text_list texts = {};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text)
            LIST_ADD(&texts, text_printable(text));
        else
            fields_fault(fields, key, "not an array of strings");
    }
    return texts;
}

bool fields_flag(struct fields *fields, const char *key)
{
    const json_t *value = fields_get(fields, key, JSON_TRUE);
    return json_is_true(value);
}

static double amount_of(struct fields *fields, const char *key, const json_t *value)
{
    double amount = json_number_value(value);
    if (value && (!json_is_number(value) || amount < 0 || amount > MAX_AMOUNT)) {
        fields_fault(fields, key, "not a number from 0 to 1e24");
        return 0;
    }
    return amount < MIN_AMOUNT ? 0 : amount;
}

double fields_amount(struct fields *fields, const char *key)
{
    return amount_of(fields, key, fields_get(fields, key, JSON_REAL));
}

size_t fields_amounts(struct fields *fields, const char *key, double *amounts, size_t room)
{
    const json_t *array = fields_get(fields, key, JSON_ARRAY);
    size_t all = json_array_size(array);
    size_t count = MIN(all, room);
    for (size_t i = 0; i < count; i++)
        amounts[i] =
            amount_of(fields, key, json_array_get(array, i ? i * (all - 1) / (count - 1) : 0));
    stats_sort(amounts, count);
    return count;
}

unsigned fields_choice(struct fields *fields, const char *key, const char *const *words,
                       unsigned count)
{
    const char *word = json_string_value(fields_get(fields, key, JSON_STRING));
    for (unsigned i = 0; i < count; i++)
        if (!word || strcmp(word, words[i]) == 0)
            return i;
    fields_fault(fields, key, "not one of its known values");
    return 0;
}

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double member_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool member_same(const json_t *a, const json_t *b, const char *key)
{
    a = json_object_get(a, key);
    b = json_object_get(b, key);
    return a == b || json_equal(a, b);
}
