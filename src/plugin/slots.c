#include "plugin/slots.h"

#include <math.h>

#include "case/param.h"
#include "plugin/signature.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

int slots_check_name(const char *kind, const char *name)
{
    if (name && *name && !name[strspn(name, NAME_LETTERS)])
        return 0;
    return fail("the %s name '%s' must be letters, digits, '_' and '-'", kind, name ? name : "");
}

/* Each value must have a spelling of its own, since a case travels by its name. */
static int check_values(const struct assay_param *param)
{
    if (!param->words && !param->max && !param_is_real(param))
        return fail("%s needs a max, a lowest and highest, or words", param->name);
    if (param_is_real(param) && (param->max || param->axis))
        return fail("%s has lowest and highest, so it can be no axis and have no max", param->name);
    if (param->axis && (param->words || param->ranges))
        return fail("%s is an axis, so it takes only numbers", param->name);
    if (param->max && param_fit(param, param->min) < param->min && param->min <= param->max)
        return fail("%s has no multiple of its step between its min and max", param->name);
    if (param->min > param->max)
        return fail("%s has a min above its max", param->name);
    text_list words = {};
    text_split(&words, param->words, ',');
    int status = 0;
    for (size_t i = 0; i < words.count && !status; i++) {
        const char *word = words.at[i];
        status = slots_check_name("value", word);
        if (!status && ((param->max && !word[strspn(word, "0123456789-")]) ||
                        (param_is_real(param) && strchr("0123456789-", *word))))
            status =
                fail("%s has the word '%s', which could be taken for a number", param->name, word);
    }
    text_list_free(&words);
    return status;
}

static int add_param(struct suite *suite, const struct assay_param *param)
{
    if (slots_check_name("parameter", param->name))
        return -1;
    if (suite_slot(suite, param->name) >= 0 || strcmp(param->name, "input") == 0)
        return fail("the parameter name '%s' is taken", param->name);
    if (param->axis && strcmp(param->name, param_size.name) == 0)
        return fail("`size` counts bytes in other suites, so an axis needs another name");
    if (check_values(param))
        return -1;

    struct assay_value *preset = &suite->preset[suite->slots];
    suite->param[suite->slots++] = param;
    *preset = param->words ? (struct assay_value){.word = 0} : param_number(param_fit(param, 0));
    if (!param->words && param_is_real(param))
        *preset = param_double(fmin(fmax(0, param->lowest), param->highest));
    suite->axes |= (unsigned)param->axis << (suite->slots - 1);

    value_list others = {};
    bool malformed = (param->preset && param_parse(param, param->preset, preset)) ||
                     param_parse_list(param, param->awkward, &others) ||
                     param_parse_list(param, param->with_input, &others);
    free(others.at);
    return malformed ? -1 : 0;
}

/* The suite's own parameters, as the job has them. */
struct own {
    struct assay_param *at;
    unsigned count;
};

static void take_axes(struct own *own, const struct signature *signature)
{
    for (; own->count < signature->variables.count; own->count++)
        own->at[own->count].name = signature->variables.name[own->count];
    for (unsigned i = 0; i < own->count; i++) {
        const struct limits *limits = &signature->limits[i];
        struct assay_param *param = &own->at[i];
        if (!(signature->axes >> i & 1))
            continue;
        param->axis = true;
        /* A parameter with a range of its own, such as padding, may start at 0. */
        if (limits->has_min)
            param->min = limits->min;
        else if (!param->min && !param->max)
            param->min = 1;
        param->max = limits->max ? limits->max : param->max;
        param->step = limits->step ? limits->step : param->step;
        param->help = param->help ? param->help : "an axis";
    }
}

static int take_types(struct own *own, const char *types)
{
    text_list names = {};
    text_split(&names, types, ',');
    int status = own->count < ASSAY_MAX_PARAMS
                     ? 0
                     : fail("it has over %d axes and parameters", ASSAY_MAX_PARAMS);
    LIST_EACH(name, &names) {
        if (type_named(*name) < 0)
            status = fail("types: '%s' is none of" TYPE_NAMES, *name);
    }
    text_list_free(&names);
    if (!status)
        own->at[own->count++] =
            (struct assay_param){.name = "type", .words = types, .help = "what T is"};
    return status;
}

static bool has_slot(const struct suite *suite, const struct assay_param *param)
{
    for (int slot = SLOT_OWN; slot < suite->slots; slot++) {
        if (suite->param[slot] == param)
            return true;
    }
    return false;
}

/* The outputs' axes come first, so that a matrix product is named by m, n and k. */
static int add_axes(struct suite *suite, const struct own *own)
{
    const struct signature *signature = suite->signature;
    for (unsigned i = 0; signature && i < signature->count; i++) {
        const struct operand *operand = &signature->operand[i];
        for (unsigned d = 0; operand->use != ASSAY_IN && d < operand->rank; d++) {
            const unsigned used = formula_variables(&operand->shape[d]);
            for (unsigned k = 0; k < own->count; k++) {
                if (used >> k & 1 && !has_slot(suite, &own->at[k]) && add_param(suite, &own->at[k]))
                    return -1;
            }
        }
    }
    for (unsigned k = 0; k < own->count; k++) {
        if (own->at[k].axis && !has_slot(suite, &own->at[k]) && add_param(suite, &own->at[k]))
            return -1;
    }
    return 0;
}

static int gather_own(struct suite *suite, struct own *own)
{
    const struct assay_suite *about = suite->about;
    for (; own->count < ASSAY_MAX_PARAMS && about->params[own->count].name; own->count++)
        own->at[own->count] = about->params[own->count];
    if (!about->signature && (about->flops || about->bytes_read || about->bytes_written))
        return fail("a formula needs a signature; without one, plan sets job->flops and the rest");
    if (about->signature) {
        if (!(suite->signature = signature_read(about)))
            return -1;
        if (!suite->signature->axes)
            return fail("its signature has no axis; name a length, as in f32[n]");
        suite->plan_signature = signature_plan;
        take_axes(own, suite->signature);
    }
    for (unsigned i = 0; i < own->count; i++) {
        if (own->at[i].axis && !own->at[i].max)
            own->at[i].max = param_size.max;
        suite->first_slot = own->at[i].axis ? SLOT_OWN : suite->first_slot;
    }
    if (about->shapes && suite->first_slot == SLOT_SIZE)
        return fail("it has shapes, but no axis");
    return about->types ? take_types(own, about->types) : 0;
}

int slots_make(struct suite *suite)
{
    struct own own = {.at = suite->own = must(calloc(ASSAY_MAX_PARAMS, sizeof *suite->own))};
    if (gather_own(suite, &own) || add_param(suite, &param_size) || add_axes(suite, &own))
        return -1;
    if (suite->about->types) {
        suite->type_slot = suite->slots;
        if (add_param(suite, &own.at[own.count - 1]))
            return -1;
    }
    for (unsigned i = 0; i < own.count; i++) {
        if (!has_slot(suite, &own.at[i]) && add_param(suite, &own.at[i]))
            return -1;
    }
    suite->misalign_slot = suite->slots;
    suite->draw_slot = suite->slots + 1;
    if (add_param(suite, &param_misalign) || add_param(suite, &param_draw))
        return -1;
    if (suite_slot(suite, param_cache.name) >= 0)
        return 0;
    suite->cache_slot = suite->slots;
    return add_param(suite, &param_cache);
}
