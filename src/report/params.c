#include "report/params.h"

#include <string.h>

#include "case/name.h"
#include "case/param.h"

/* Far more than any suite has. It keeps a damaged report from taking quadratic time. */
enum { MOST_PARAMS = 64 };

/* NULL for what no parameter can be. */
static char *spelling_of(const json_t *value)
{
    static const struct assay_param any;
    if (json_is_integer(value))
        return text_format("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return param_spell(&any, param_double(json_real_value(value)));
    return json_is_string(value) ? text_printable(json_string_value(value)) : NULL;
}

/* A line for each key and for each value, as printable text holds no line break. */
char *params_pack(const json_t *object)
{
    char *packed = text_copy("");
    size_t count = 0;
    const char *raw_key;
    json_t *value;
    json_object_foreach((json_t *)object, raw_key, value) {
        char *key = text_printable(raw_key);
        char *spelling = spelling_of(value);
        if (spelling && count++ < MOST_PARAMS)
            text_append(&packed, "%s\n%s\n", key, spelling);
        free(key);
        free(spelling);
    }
    return packed;
}

const struct param *params_find(const param_list *params, const char *key)
{
    LIST_EACH(param, params)
        if (strcmp(param->key, key) == 0)
            return param;
    return NULL;
}

static void add(param_list *params, const char *key, const char *spelling, bool is_named)
{
    /* The digest of an --input file is text, even where it happens to read as a number. */
    if (*key && !params_find(params, key))
        LIST_ADD(params, (struct param){text_copy(key), text_copy(spelling),
                                        strcmp(key, "input") == 0 ? NULL : name_decimal(spelling),
                                        is_named});
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct param *)a)->key, ((const struct param *)b)->key);
}

param_list params_of(const char *name, const char *packed)
{
    param_list params = {};
    text_list keys = name_keys(name);
    for (size_t i = 0; i < keys.count && i < MOST_PARAMS; i++) {
        char *spelling = name_value(name, keys.at[i]);
        add(&params, keys.at[i], spelling, true);
        free(spelling);
    }
    text_list_free(&keys);

    const size_t named = params.count;
    text_list lines = {};
    text_split(&lines, packed, '\n');
    for (size_t i = 0; i + 1 < lines.count; i += 2)
        add(&params, lines.at[i], lines.at[i + 1], false);
    text_list_free(&lines);
    if (params.count > named)
        qsort(params.at + named, params.count - named, sizeof *params.at, by_key);
    return params;
}

void params_free(param_list *params)
{
    LIST_EACH(param, params) {
        free(param->key);
        free(param->spelling);
        free(param->decimal);
    }
    free(params->at);
    *params = (param_list){};
}
