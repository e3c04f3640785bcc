#include "check/shapes.h"

#include "case/defaults.h"
#include "check/awkward.h"
#include "check/specials.h"

enum { RANDOM_SHAPES = 48 };

/* The most that a workload may cost (see struct traffic): small for most, large for a few. */
#define SMALL_BUDGET ((uint64_t)1 << 20)
#define LARGE_BUDGET ((uint64_t)1 << 25)

/* Lengths for an axis: the shortest, odd ones, and each side of the usual sizes of warps, vectors,
 * tiles and blocks. */
static const uint64_t lengths[] = {0,    1,    2,    3,    4,    5,    7,    8,   9,   15,
                                   16,   17,   31,   32,   33,   47,   63,   64,  65,  96,
                                   127,  128,  129,  255,  256,  257,  511,  512, 513, 769,
                                   1023, 1024, 1025, 2049, 4095, 4096, 4097, 8193};

/* One length past 65,535, the limit of gridDim.y, and one as long as the budget allows. */
static const uint64_t long_lengths[] = {65536 + 7, (1 << 24) + 1031};

struct shapes {
    struct selection *selection;
    struct awkward awkward;
    unsigned free_axes; /* a bit for each slot */
    int status;
};

static bool is_free(const struct shapes *shapes, int slot)
{
    return shapes->free_axes >> slot & 1;
}

static void set(struct workload *workload, int slot, uint64_t length)
{
    workload->value[slot] = param_number(param_fit(workload->suite->param[slot], length));
}

/* Halves the longest of `axes` that can still be halved, and returns whether there was one. */
static bool halve(struct workload *workload, unsigned axes)
{
    int longest = 0;
    for (int slot = SLOT_OWN; slot < workload->suite->slots; slot++) {
        const uint64_t length = workload->value[slot].lo;
        if (axes >> slot & 1 && length > 1 &&
            param_fit(workload->suite->param[slot], length / 2) < length &&
            (!longest || length > workload->value[longest].lo))
            longest = slot;
    }
    if (longest)
        set(workload, longest, workload->value[longest].lo / 2);
    return longest;
}

/* Adds the workload, after halving axes until it is within the budget. The axis in slot `spared` is
 * halved last; 0 spares none. */
static void add(struct shapes *shapes, struct workload workload, uint64_t budget, int spared)
{
    struct assay_job job;
    while (workload_plan(&workload, &job) == PLAN_MADE && job_traffic(&job).cost > budget &&
           (halve(&workload, shapes->free_axes & ~(1U << spared)) ||
            halve(&workload, shapes->free_axes)))
        continue;
    if (!shapes->status)
        shapes->status = selection_add(shapes->selection, workload);
}

static struct workload all_equal(const struct shapes *shapes, struct workload workload,
                                 uint64_t length)
{
    for (int slot = SLOT_OWN; slot < workload.suite->slots; slot++) {
        if (is_free(shapes, slot))
            set(&workload, slot, length);
    }
    return workload;
}

/* Tries one axis at every length. Each length comes twice: with the other axes awkward, and with
 * them whole tiles, for which a kernel often has a fast path. */
static void add_axis(struct shapes *shapes, int slot, bool full)
{
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct workload pair[] = {awkward_next(&shapes->awkward),
                                  all_equal(shapes, awkward_next(&shapes->awkward), 64)};
        pair[1].value[pair[1].suite->misalign_slot] =
            shapes->awkward.base.value[pair[1].suite->misalign_slot];
        for (size_t k = 0; k < COUNT_OF(pair); k++) {
            set(&pair[k], slot, lengths[i]);
            add(shapes, pair[k], SMALL_BUDGET, slot);
        }
    }
    for (size_t i = 0; i < COUNT_OF(long_lengths); i++) {
        struct workload lopsided = all_equal(shapes, awkward_next(&shapes->awkward), i ? 1 : 3);
        set(&lopsided, slot, long_lengths[i]);
        add(shapes, lopsided, LARGE_BUDGET, slot);
    }
    for (unsigned power = 31; full && power <= 32; power++) {
        struct workload huge = all_equal(shapes, shapes->awkward.base, 1);
        set(&huge, slot, ((uint64_t)1 << power) + 1031);
        add(shapes, huge, UINT64_MAX, slot);
    }
}

/* Shapes in which two axes are each short, but their product is past 2^31 or 2^32. */
static void add_huge_planes(struct shapes *shapes, int slot)
{
    static const uint64_t sides[] = {46400 + 3, 65600 + 3};
    for (int other = SLOT_OWN; other < slot; other++) {
        for (size_t i = 0; i < COUNT_OF(sides) && is_free(shapes, other); i++) {
            struct workload plane = all_equal(shapes, shapes->awkward.base, 1);
            set(&plane, slot, sides[i]);
            set(&plane, other, sides[i]);
            add(shapes, plane, UINT64_MAX, 0);
        }
    }
}

static void add_specials(struct shapes *shapes, struct workload workload)
{
    workload_list specials = specials_of(workload);
    LIST_EACH(special, &specials)
        add(shapes, *special, SMALL_BUDGET, 0);
    free(specials.at);
}

/* Special values are tried in each type, since each overflows in its own way. */
static void add_all_specials(struct shapes *shapes)
{
    struct workload workload = shapes->awkward.base;
    const int slot = workload.suite->type_slot;
    const value_list *types = &shapes->awkward.values[slot];
    for (size_t i = 0; i < (slot ? types->count : 1); i++) {
        if (slot)
            workload.value[slot] = types->at[i];
        add_specials(shapes, all_equal(shapes, workload, 64));
        add_specials(shapes, all_equal(shapes, workload, 1031));
    }
    add_specials(shapes, awkward_next(&shapes->awkward));
}

static void add_defaults(struct shapes *shapes, bool full)
{
    const struct workload *base = &shapes->awkward.base;
    workload_list defaults = {};
    if (!shapes->status)
        shapes->status = defaults_shapes(base, &defaults);
    LIST_EACH(shape, &defaults) {
        shape->given = base->given;
        add(shapes, *shape, full ? UINT64_MAX : LARGE_BUDGET, 0);
    }
    if (full && !shapes->status)
        shapes->status =
            selection_add_each(shapes->selection, defaults.at, base->suite->about->huge);
    free(defaults.at);
}

int shapes_expand(struct selection *selection, const struct workload *base,
                  const struct sweep_options *options)
{
    struct shapes shapes = {.selection = selection,
                            .awkward = awkward_of(base),
                            .free_axes = base->suite->axes & ~base->given};
    for (size_t i = 0; shapes.free_axes && i < COUNT_OF(lengths); i++)
        add(&shapes, all_equal(&shapes, *base, lengths[i]), 4 * SMALL_BUDGET, 0);
    for (size_t row = 0; row < shapes.awkward.rows.count; row++)
        add(&shapes, awkward_row(&shapes.awkward, row), 4 * SMALL_BUDGET, 0);
    for (int slot = SLOT_OWN; slot < base->suite->slots; slot++) {
        if (is_free(&shapes, slot))
            add_axis(&shapes, slot, options->full);
        if (is_free(&shapes, slot) && options->full)
            add_huge_planes(&shapes, slot);
    }
    for (uint64_t i = 0; shapes.free_axes && i < RANDOM_SHAPES; i++)
        add(&shapes, awkward_random(&shapes.awkward, options->seed, i), SMALL_BUDGET, 0);
    add_defaults(&shapes, options->full);
    add_all_specials(&shapes);
    awkward_free(&shapes.awkward);
    return shapes.status;
}
