#include "case/name.h"

#include <float.h>
#include <fnmatch.h>
#include <string.h>

#include "base/checksum.h"
#include "base/number.h"
#include "case/param.h"

static char *first_part(const char *text)
{
    return must(strndup(text, strcspn(text, ".")));
}

static const char *next_part(const char *text)
{
    const char *dot = strchrnul(text, '.');
    return *dot ? dot + 1 : dot;
}

char *name_suite(const char *name)
{
    return first_part(name);
}

const char *name_settings(const char *name)
{
    return next_part(next_part(name));
}

text_list name_keys(const char *name)
{
    text_list keys = {};
    for (const char *setting = name_settings(name); *setting; setting = next_part(setting))
        if (setting[strcspn(setting, ".=")] == '=')
            LIST_ADD(&keys, must(strndup(setting, strcspn(setting, "="))));
    return keys;
}

char *name_value(const char *name, const char *key)
{
    const size_t length = strlen(key);
    for (const char *setting = name_settings(name); *setting; setting = next_part(setting))
        if (strncmp(setting, key, length) == 0 && setting[length] == '=')
            return first_part(setting + length + 1);
    return NULL;
}

bool name_sets(const char *name, const char *key)
{
    char *value = name_value(name, key);
    const bool sets = value;
    free(value);
    return sets;
}

/* Together these accept any number that a suite's parameter could. They parse with no suite at
 * hand. */
static const struct assay_param any_number[] = {
    {.name = "value", .max = UINT64_MAX, .ranges = true},
    {.name = "value", .lowest = -DBL_MAX, .highest = DBL_MAX},
};

char *name_decimal(const char *value)
{
    for (size_t i = 0; i < COUNT_OF(any_number); i++) {
        struct assay_value number;
        if (param_parse(&any_number[i], value, &number) || number.word == ASSAY_RANGE)
            continue;
        char *spelling = param_spell(&any_number[i], number);
        if (strcmp(value, spelling) == 0 ||
            (number.word == ASSAY_NUMBER && strcmp(value, number_size(number.lo).text) == 0)) {
            char *point = strchr(spelling, 'p');
            if (point)
                *point = '.';
            return spelling;
        }
        free(spelling);
    }
    return NULL;
}

void name_expand_values(text_list *values, const char *list)
{
    text_list pieces = {};
    text_split(&pieces, list, ',');
    LIST_EACH(piece, &pieces) {
        const size_t before = values->count;
        for (size_t i = 0; i < COUNT_OF(any_number) && values->count == before; i++) {
            value_list numbers = {};
            if (!param_parse_list(&any_number[i], *piece, &numbers))
                LIST_EACH(number, &numbers)
                    LIST_ADD(values, param_spell(&any_number[i], *number));
            free(numbers.at);
        }
        if (values->count == before)
            LIST_ADD(values, text_copy(*piece));
    }
    text_list_free(&pieces);
}

char *name_workload(const char *name)
{
    return text_format("%.*s%s", (int)strcspn(name, "."), name, strchrnul(next_part(name), '.'));
}

char *name_case(const char *workload, const char *variant)
{
    return text_format("%.*s.%s%s", (int)strcspn(workload, "."), workload, variant,
                       strchrnul(workload, '.'));
}

uint64_t name_shard(const char *workload, uint64_t count)
{
    return checksum_of(workload, strlen(workload)) % count;
}

bool name_has_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?[");
}

bool name_filter_picks(const char *filter, const char *name)
{
    char *part = text_copy(name);
    bool picks = fnmatch(filter, name, 0) == 0;
    char *dot = strchr(part, '.');
    for (int parts = 1; parts <= 2 && dot && !picks; parts++) {
        *dot = '\0';
        picks = fnmatch(filter, part, 0) == 0;
        *dot = '.';
        dot = strchr(dot + 1, '.');
    }
    free(part);
    return picks;
}

bool name_glob_picks(const char *glob, const char *name)
{
    char *variant = first_part(next_part(name));
    bool picks = fnmatch(glob, variant, 0) == 0;
    free(variant);
    return picks;
}

enum pick name_pick(const text_list *filters, const text_list *globs, const char *name)
{
    bool by_filter = !filters->count;
    bool by_glob = !globs->count;
    bool named = false;
    LIST_EACH(filter, filters) {
        if (!name_filter_picks(*filter, name))
            continue;
        by_filter = true;
        named |= !name_has_wildcard(*filter) && strchr(*filter, '.');
    }
    LIST_EACH(glob, globs) {
        if (!name_glob_picks(*glob, name))
            continue;
        by_glob = true;
        named |= !name_has_wildcard(*glob);
    }
    return !by_filter || !by_glob ? PICK_NONE : named ? PICK_NAMED : PICK_MATCHED;
}
