#include "case/settings.h"

struct settings {
    value_list values[MAX_SLOTS];
    unsigned together[MAX_SLOTS]; /* a bit for each slot that moves with this one, itself too */
};

int settings_too_many(size_t most)
{
    return fail("that is more than %zu cases; select fewer", most);
}

text_list settings_keys(const char *option)
{
    text_list keys = {};
    char *list = must(strndup(option, strcspn(option, "=")));
    text_split(&keys, list, ',');
    free(list);
    return keys;
}

static unsigned slots_of(const struct suite *suite, const char *option)
{
    text_list keys = settings_keys(option);
    unsigned slots = 0;
    LIST_EACH(key, &keys) {
        const int slot = suite_slot(suite, *key);
        slots |= slot < 0 ? 0 : 1U << slot;
    }
    text_list_free(&keys);
    return slots;
}

static int add_option(struct settings *settings, const struct suite *suite, const char *option)
{
    const unsigned slots = slots_of(suite, option);
    const value_list *first = NULL;
    for (int slot = 0; slot < suite->slots; slot++) {
        value_list *values = &settings->values[slot];
        if (!(slots >> slot & 1))
            continue;
        if (settings->together[slot] && settings->together[slot] != slots)
            return fail("-p %s: %s is also set by a -p with other keys", option,
                        suite->param[slot]->name);
        settings->together[slot] = slots;
        if (param_parse_list(suite->param[slot], strchr(option, '=') + 1, values))
            return -1;
        if (first && first->count != values->count)
            return fail("-p %s: its keys read those values differently", option);
        first = values;
    }
    return 0;
}

/* Of parameters that move together, the one in the lowest slot stands for them all. */
static bool leads(const struct settings *settings, int slot)
{
    return settings->together[slot] && __builtin_ctz(settings->together[slot]) == slot;
}

static struct workload combination(const struct settings *settings, const struct suite *suite,
                                   size_t digits)
{
    struct workload base = workload_default(suite);
    for (int slot = suite->slots - 1; slot >= 0; slot--) {
        const size_t count = settings->values[slot].count;
        if (!count || !leads(settings, slot))
            continue;
        for (int other = slot; other < suite->slots; other++) {
            if (settings->together[slot] >> other & 1)
                base.value[other] = settings->values[other].at[digits % count];
        }
        base.given |= settings->together[slot];
        digits /= count;
    }
    return base;
}

int settings_each(const struct suite *suite, const text_list *options, size_t most,
                  int (*each)(void *context, const struct workload *base), void *context)
{
    struct settings settings = {};
    int status = 0;
    for (size_t i = 0; i < options->count && !status; i++)
        status = add_option(&settings, suite, options->at[i]);
    size_t combinations = 1;
    for (int slot = 0; slot < suite->slots && !status; slot++) {
        combinations *= leads(&settings, slot) ? settings.values[slot].count : 1;
        status = combinations > most ? settings_too_many(most) : 0;
    }
    for (size_t i = 0; i < combinations && !status; i++) {
        const struct workload base = combination(&settings, suite, i);
        status = each(context, &base);
    }
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        free(settings.values[slot].at);
    return status;
}
