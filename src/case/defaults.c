#include "case/defaults.h"

/* Where a suite names no shapes, its axes are equal and multiply to about this power of two. */
enum { SHAPE_BITS = 24 };

static int add_sizes(const struct workload *base, workload_list *workloads)
{
    value_list sizes = {};
    const int status = param_parse_list(&param_size, DEFAULT_SIZES, &sizes);
    const bool has_size = base->input || workload_is_sized(base);
    for (size_t i = 0; i < (has_size ? 1 : sizes.count); i++) {
        LIST_ADD(workloads, *base);
        if (!has_size)
            workloads->at[i].value[SLOT_SIZE] = sizes.at[i];
    }
    free(sizes.at);
    return status;
}

static struct workload even_shape(const struct workload *base)
{
    const struct suite *suite = base->suite;
    const uint64_t length = (uint64_t)1 << SHAPE_BITS / __builtin_popcount(suite->axes);
    struct workload shape = *base;
    for (int slot = SLOT_OWN; slot < suite->slots; slot++) {
        if (suite_has_axis(suite, slot) && !workload_is_given(base, slot) &&
            !suite->param[slot]->preset)
            shape.value[slot] = param_number(param_fit(suite->param[slot], length));
    }
    return shape;
}

int defaults_shapes(const struct workload *base, workload_list *shapes)
{
    const size_t before = shapes->count;
    text_list entries = {};
    text_split(&entries, base->suite->about->shapes, ' ');
    int status = 0;
    for (size_t i = 0; i < entries.count && !status; i++) {
        struct workload shape = even_shape(base);
        if (!*entries.at[i])
            continue;
        if (workload_set(&shape, entries.at[i]))
            status = fail("suite %s: shapes: %s", base->suite->about->name, error_text());
        for (int slot = 0; slot < base->suite->slots; slot++) {
            if (workload_is_given(base, slot))
                shape.value[slot] = base->value[slot];
        }
        /* A shape that names its type is for that type alone. */
        shape.given = base->given | (shape.given & (1U << base->suite->type_slot));
        LIST_ADD(shapes, shape);
    }
    if (shapes->count == before)
        LIST_ADD(shapes, even_shape(base));
    text_list_free(&entries);
    return status;
}

static int add_types(struct selection *selection, struct workload workload, const char *sweep)
{
    const int slot = workload.suite->type_slot;
    value_list types = {};
    int status = 0;
    if (slot && !workload_is_given(&workload, slot))
        status =
            param_parse_list(workload.suite->param[slot], workload.suite->about->types, &types);
    else
        LIST_ADD(&types, workload.value[slot]);
    for (size_t i = 0; i < types.count && !status; i++) {
        workload.value[slot] = types.at[i];
        status =
            selection_add(selection, workload) || selection_add_each(selection, &workload, sweep);
    }
    free(types.at);
    return status;
}

int defaults_expand(struct selection *selection, const struct workload *base, const void *)
{
    const struct suite *suite = base->suite;
    const unsigned own_slots = ((1U << suite->misalign_slot) - (1U << SLOT_OWN)) & ~suite->axes &
                               ~(1U << suite->type_slot);
    const char *sweep = base->input || base->given & own_slots ? NULL : suite->about->sweep;
    workload_list workloads = {};
    int status = suite->axes ? defaults_shapes(base, &workloads) : add_sizes(base, &workloads);
    for (size_t i = 0; i < workloads.count && !(i && selection->request->quick) && !status; i++) {
        selection->in_first_shape = suite->axes && !i;
        status = add_types(selection, workloads.at[i], sweep);
    }
    selection->in_first_shape = false;
    free(workloads.at);
    return status ? -1 : 0;
}
