#include "case/param.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "case/special.h"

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
    .preset = "0",
    .words = SPECIAL_WORDS,
    .max = UINT64_MAX,
    .help = "which pseudo-random input, or which special one",
};

const struct assay_param param_cache = {
    .name = "cache",
    .words = "cold,warm",
    .help = "whether a GPU's L2 holds the buffers as a timed call starts",
};

char *param_describe(const struct assay_param *param)
{
    text_list words = {};
    text_split(&words, param->words, ',');
    char *text = NULL;
    if (param_is_real(param))
        text = text_format("%s from %g to %g", param->whole ? "whole numbers" : "numbers",
                           param->lowest, param->highest);
    else if (param->axis && param->max == param_size.max)
        text = text_format("%" PRIu64 " or more", param->min);
    else if (param->max == UINT64_MAX)
        text = text_format("%" PRIu64 " to 2^64-1", param->min);
    else if (param->max)
        text = text_format("%" PRIu64 " to %" PRIu64, param->min, param->max);
    if (param->step > 1)
        text_append(&text, ", in multiples of %" PRIu64, param->step);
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

/* As number_parse reads one, with a sign. */
static bool read_whole(const char *text, double *real)
{
    uint64_t whole;
    const bool is_whole = number_parse(text + (*text == '-'), &whole) == 0;
    if (is_whole)
        *real = *text == '-' ? -(double)whole : (double)whole;
    return is_whole;
}

/* A name cannot hold a point, so 0p5 is read like 0.5. */
static bool read_decimal(const char *text, double *real)
{
    char *copy = text_copy(text);
    char *end;
    if (strchr(copy, 'p'))
        *strchr(copy, 'p') = '.';
    *real = strtod(copy, &end);
    const bool is_decimal = end != copy && !*end && !copy[strspn(copy, "0123456789+-.eE")];
    free(copy);
    return is_decimal;
}

static int parse_real(const struct assay_param *param, const char *text, struct assay_value *value)
{
    double real;
    const bool is_number = read_decimal(text, &real) || read_whole(text, &real);
    if (!is_number || !(real >= param->lowest && real <= param->highest) || !isfinite(real) ||
        (param->whole && real != floor(real)))
        return refuse(param, text);
    *value = param_double(real);
    return 0;
}

/* In the fewest digits that read back as the same number. */
static char *spell_real(double real)
{
    if (real == floor(real) && fabs(real) < 1e15)
        return text_format("%.0f", real);
    char digits[32];
    snprintf(digits, sizeof digits, "%.*g", number_digits(real, 1), real);
    char *exponent = strchr(digits, 'e');
    if (strchr(digits, '.'))
        *strchr(digits, '.') = 'p';
    return exponent ? text_format("%.*se%ld", (int)(exponent - digits), digits,
                                  strtol(exponent + 1, NULL, 10))
                    : text_copy(digits);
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
    if (param_is_real(param))
        return parse_real(param, text, value);
    if (!param->max || !isdigit((unsigned char)*text))
        return refuse(param, text);

    char *low = text_copy(text);
    char *high = param->ranges ? strchr(low, '-') : NULL;
    if (high)
        *high++ = '\0';
    *value = (struct assay_value){.word = high ? ASSAY_RANGE : ASSAY_NUMBER};
    bool malformed = number_parse(low, &value->lo) || number_parse(high ? high : low, &value->hi);
    free(low);
    if (malformed)
        return fail("%s=%s: %s", param->name, text, error_text());
    if (value->lo > value->hi)
        return fail("%s=%s: a range goes from low to high", param->name, text);
    const bool is_in_step =
        value->lo % param_step(param) == 0 && value->hi % param_step(param) == 0;
    return value->lo < param->min || value->hi > param->max || !is_in_step ? refuse(param, text)
                                                                           : 0;
}

static void add_value(value_list *values, struct assay_value value)
{
    LIST_EACH(known, values) {
        if (param_equal(*known, value))
            return;
    }
    LIST_ADD(values, value);
}

static int parse_doublings(const struct assay_param *param, const char *first, const char *last,
                           value_list *values)
{
    struct assay_value value;
    struct assay_value end;
    if (param_parse(param, first, &value) || param_parse(param, last, &end))
        return -1;
    const bool is_double = value.word == ASSAY_DOUBLE && end.word == ASSAY_DOUBLE;
    if ((!is_double && (value.word != ASSAY_NUMBER || end.word != ASSAY_NUMBER)) ||
        assay_value_real(value) <= 0 || assay_value_real(value) > assay_value_real(end))
        return fail("%s=%s..%s: doubling goes from a number above 0 to one that is no smaller",
                    param->name, first, last);
    add_value(values, value);
    while (is_double ? assay_value_real(value) <= assay_value_real(end) / 2
                     : value.lo <= end.lo / 2) {
        value = is_double ? param_double(2 * assay_value_real(value)) : param_number(2 * value.lo);
        add_value(values, value);
    }
    return 0;
}

int param_parse_list(const struct assay_param *param, const char *text, value_list *values)
{
    text_list pieces = {};
    text_split(&pieces, text, ',');
    int status = 0;
    for (size_t i = 0; i < pieces.count && !status; i++) {
        struct assay_value value;
        char *dots = strstr(pieces.at[i], "..");
        if (dots) {
            *dots = '\0';
            status = parse_doublings(param, pieces.at[i], dots + 2, values);
        } else if (!(status = param_parse(param, pieces.at[i], &value))) {
            add_value(values, value);
        }
    }
    text_list_free(&pieces);
    return status;
}

uint64_t param_fit(const struct assay_param *param, uint64_t number)
{
    const uint64_t step = param_step(param);
    const uint64_t most = param->max / step * step;
    number = number < param->min ? param->min : number;
    return number >= most ? most : (number + step - 1) / step * step;
}

char *param_spell(const struct assay_param *param, struct assay_value value)
{
    if (param == &param_size)
        return text_copy(number_size(value.lo).text);
    if (value.word == ASSAY_DOUBLE)
        return spell_real(assay_value_real(value));
    if (value.word == ASSAY_NUMBER)
        return text_format("%" PRIu64, value.lo);
    if (value.word == ASSAY_RANGE)
        return text_format("%" PRIu64 "-%" PRIu64, value.lo, value.hi);
    const char *word = word_at(param, value.word);
    return must(strndup(word, strcspn(word, ",")));
}

int type_named(const char *name)
{
    for (int type = 0; type < ASSAY_TYPE_COUNT; type++) {
        if (strcmp(assay_format_of(type).name, name) == 0)
            return type;
    }
    return -1;
}
