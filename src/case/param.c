#include "case/param.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

const struct assay_param param_size = {
    .name = "size",
    .max = ((uint64_t)1 << 48) - 1,
    .help = "bytes of the main input, or of the output where there is none",
};

const struct assay_param param_misalign = {
    .name = "misalign",
    .max = 255,
    .awkward = "1,4,8,15",
    .help = "bytes added to each buffer's aligned start, rounded down to its word",
};

const struct assay_param param_draw = {
    .name = "draw",
    .max = UINT64_MAX,
    .help = "which pseudo-random input",
};

char *param_describe(const struct assay_param *param)
{
    text_list words = {0};
    text_split(&words, param->words, ',');
    char *text = NULL;
    if (param->max == UINT64_MAX)
        text = text_format("%" PRIu64 " to 2^64-1", param->min);
    else if (param->max)
        text = text_format("%" PRIu64 " to %" PRIu64, param->min, param->max);
    if (param->max && param->ranges)
        text_append(&text, ", a range A-B");
    LIST_EACH(word, &words)
        text_append(&text, "%s%s", text ? ", " : "", *word);
    text_list_free(&words);
    return text ? text : text_copy("nothing");
}

/* Word number `index`, which ends at a comma; NULL past the last. */
static const char *word_at(const struct assay_param *param, int index)
{
    const char *word = param->words;
    for (; word && index > 0; index--) {
        word = strchr(word, ',');
        word = word ? word + 1 : NULL;
    }
    return word;
}

static int refuse(const struct assay_param *param, const char *text)
{
    char *takes = param_describe(param);
    error_set("%s cannot be '%s'; it takes %s", param->name, text, takes);
    free(takes);
    return -1;
}

int param_parse(const struct assay_param *param, const char *text, struct assay_value *value)
{
    const char *word;
    for (int index = 0; (word = word_at(param, index)); index++) {
        if (strcspn(word, ",") == strlen(text) && strncmp(word, text, strlen(text)) == 0) {
            *value = (struct assay_value){.word = index};
            return 0;
        }
    }
    if (!param->max || !isdigit((unsigned char)*text))
        return refuse(param, text);

    char *low = text_copy(text);
    char *high = param->ranges ? strchr(low, '-') : NULL;
    if (high)
        *high++ = '\0';
    value->word = high ? ASSAY_RANGE : ASSAY_NUMBER;
    bool malformed = number_parse(low, &value->lo) || number_parse(high ? high : low, &value->hi);
    free(low);
    if (malformed)
        return fail("%s=%s: %s", param->name, text, error_text());
    if (value->lo > value->hi)
        return fail("%s=%s: a range goes from low to high", param->name, text);
    return value->lo < param->min || value->hi > param->max ? refuse(param, text) : 0;
}

int param_parse_list(const struct assay_param *param, const char *text, value_list *values)
{
    text_list pieces = {0};
    text_split(&pieces, text, ',');
    int status = 0;
    LIST_EACH(piece, &pieces) {
        struct assay_value value;
        if ((status = param_parse(param, *piece, &value)))
            break;
        size_t seen = 0;
        while (seen < values->count && !param_equal(values->at[seen], value))
            seen++;
        if (seen == values->count)
            LIST_ADD(values, value);
    }
    text_list_free(&pieces);
    return status;
}

char *param_spell(const struct assay_param *param, struct assay_value value)
{
    if (param == &param_size)
        return text_copy(number_size(value.lo).text);
    if (value.word == ASSAY_NUMBER)
        return text_format("%" PRIu64, value.lo);
    if (value.word == ASSAY_RANGE)
        return text_format("%" PRIu64 "-%" PRIu64, value.lo, value.hi);
    const char *word = word_at(param, value.word);
    return must(strndup(word, strcspn(word, ",")));
}
