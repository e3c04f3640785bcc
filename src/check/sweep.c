#include "check/sweep.h"

#include <sys/param.h>

#include "check/pairwise.h"

enum {
    SMALL_UNITS = 132, /* past four warps of items, and two of the widest vectors of bytes */
    SMALL_ITEMS = 66,
    RANDOM_WORKLOADS = 64,
    LARGEST_POWER = 22,
    LARGE_ROWS = 3,
};

/* Nothing, less than a warp, a few blocks, and more than any small-input path takes. */
#define PAIRED_SIZES "0,104,5003,300007"

struct sweep {
    struct selection *selection;
    struct workload base;
    value_list values[MAX_SLOTS]; /* the awkward ones of each slot */
    combination_list rows;
    size_t turn;
    size_t unit, item_size; /* bytes, at the base's parameters */
    int status;
};

/* A file fixes the size as the user would. */
static bool is_fixed(const struct workload *workload, int slot)
{
    return workload_is_given(workload, slot) || (slot == SLOT_SIZE && workload->input);
}

static struct workload with(struct workload workload, int slot, uint64_t number)
{
    if (!is_fixed(&workload, slot))
        workload.value[slot] = param_number(number);
    return workload;
}

static void add(struct sweep *sweep, struct workload workload, uint64_t size)
{
    if (!sweep->status)
        sweep->status = selection_add(sweep->selection, with(workload, SLOT_SIZE, size));
}

static void add_each(struct sweep *sweep, const char *list, uint64_t size)
{
    const struct workload base = with(sweep->base, SLOT_SIZE, size);
    if (!sweep->status)
        sweep->status = selection_add_each(sweep->selection, &base, list);
}

static struct workload row_workload(const struct sweep *sweep, size_t row)
{
    struct workload workload = sweep->base;
    for (int slot = 0; slot < workload.suite->slots; slot++)
        workload.value[slot] = sweep->values[slot].at[sweep->rows.at[row].at[slot]];
    return workload;
}

/* The pairwise rows in turn, in steps that do not stay with one value for long. */
static struct workload next_awkward(struct sweep *sweep)
{
    return row_workload(sweep, sweep->turn++ * 7919 % MAX(sweep->rows.count, 1));
}

static void gather_values(struct sweep *sweep)
{
    const struct suite *suite = sweep->base.suite;
    size_t counts[MAX_SLOTS];
    for (int slot = 0; slot < suite->slots; slot++) {
        const struct assay_param *param = suite->param[slot];
        LIST_ADD(&sweep->values[slot], sweep->base.value[slot]);
        if (!is_fixed(&sweep->base, slot)) {
            /* The registry has parsed these already. */
            param_parse_list(param, param->words, &sweep->values[slot]);
            param_parse_list(param, slot == SLOT_SIZE ? PAIRED_SIZES : param->awkward,
                             &sweep->values[slot]);
        }
        counts[slot] = sweep->values[slot].count;
    }
    sweep->rows = pairwise(counts, suite->slots);

    struct workload sample = with(sweep->base, SLOT_SIZE, 1 << 16);
    struct assay_job job;
    bool planned = workload_plan(&sample, &job) == 0;
    sweep->unit = planned ? job.unit : 1;
    sweep->item_size = planned && job.items ? MAX(job.size / job.items, job.unit) : sweep->unit;
}

static void add_small_sizes(struct sweep *sweep)
{
    for (size_t n = 0; n <= SMALL_UNITS; n++)
        add(sweep, sweep->base, n * sweep->unit);
    for (size_t n = 0; n <= SMALL_ITEMS; n++) {
        add(sweep, sweep->base, n * sweep->item_size);
        add(sweep, next_awkward(sweep), n * sweep->unit * (n % 2 ? 1 : 7));
    }
}

/* One size at each misalignment ends the input at a multiple of 64, right against a fence. */
static void add_misalignments(struct sweep *sweep)
{
    const int slot = sweep->base.suite->misalign_slot;
    for (unsigned bytes = 1; bytes < 16; bytes++) {
        add(sweep, with(sweep->base, slot, bytes), 256 - bytes / sweep->unit * sweep->unit);
        add(sweep, with(sweep->base, slot, bytes), 4096 + 3 * sweep->item_size);
        add(sweep, with(next_awkward(sweep), slot, bytes), 1024 - bytes);
    }
}

static void add_powers(struct sweep *sweep)
{
    for (unsigned power = 8; power <= LARGEST_POWER; power++) {
        const uint64_t size = (uint64_t)1 << power;
        add(sweep, sweep->base, size - 1);
        add(sweep, sweep->base, size);
        add(sweep, sweep->base, size + sweep->item_size);
        add(sweep, next_awkward(sweep), size + 8);
    }
}

/* Each bit length up to `bits` is as likely as another. */
static uint64_t log_uniform(uint64_t random, unsigned bits)
{
    return (random >> 8) & (((uint64_t)2 << random % 256 % bits) - 1);
}

/* Parameters as wide as a seed also get wide values; others may count work, and stay small. */
static struct assay_value random_value(const struct assay_param *param, uint64_t random,
                                       uint64_t more)
{
    const uint64_t span = param->max - param->min;
    const uint64_t offset = span >= UINT32_MAX && random % 2 ? more : log_uniform(random / 4, 11);
    struct assay_value value =
        param_number(param->min + (span == UINT64_MAX ? offset : offset % (span + 1)));
    if (param->ranges && random & 2) {
        value.word = ASSAY_RANGE;
        value.hi += MIN(log_uniform(more, 11), param->max - value.lo);
    }
    return value;
}

static void add_random(struct sweep *sweep, uint64_t seed)
{
    const struct suite *suite = sweep->base.suite;
    for (uint64_t i = 0; i < RANDOM_WORKLOADS; i++) {
        struct workload workload = next_awkward(sweep);
        for (int slot = SLOT_OWN; slot < suite->slots; slot++) {
            uint64_t random = assay_random(seed, (unsigned)slot, 2 * i);
            if (suite->param[slot]->max && !is_fixed(&workload, slot) && random % 4)
                workload.value[slot] = random_value(suite->param[slot], random / 4,
                                                    assay_random(seed, (unsigned)slot, 2 * i + 1));
        }
        add(sweep, workload, log_uniform(assay_random(seed, SLOT_SIZE, i), 21));
    }
}

/* Past 2^24, where a float stops counting, and past the last threshold of a kernel's tiling. */
static void add_large(struct sweep *sweep)
{
    const uint64_t size = (1 << 24) + 1031 * sweep->unit;
    add(sweep, sweep->base, size);
    add_each(sweep, sweep->base.suite->about->sweep, size);
    for (int i = 0; i < LARGE_ROWS; i++)
        add(sweep, next_awkward(sweep), size);
}

static void add_huge(struct sweep *sweep)
{
    for (unsigned power = 31; power <= 32; power++)
        add(sweep, sweep->base, ((uint64_t)1 << power) + 1031 * sweep->item_size);
    add_each(sweep, sweep->base.suite->about->huge, 0);
}

int sweep_expand(struct selection *selection, const struct workload *base, const void *context)
{
    const struct sweep_options *options = context;
    struct sweep sweep = {.selection = selection, .base = *base};
    gather_values(&sweep);

    add(&sweep, sweep.base, 0);
    if (!is_fixed(base, SLOT_SIZE)) {
        add_small_sizes(&sweep);
        add_misalignments(&sweep);
    }
    for (size_t row = 0; row < sweep.rows.count; row++) {
        const struct workload workload = row_workload(&sweep, row);
        add(&sweep, workload, workload_size(&workload));
    }
    if (!is_fixed(base, SLOT_SIZE)) {
        add_random(&sweep, options->seed);
        add_powers(&sweep);
        add_large(&sweep);
        if (options->full)
            add_huge(&sweep);
    }

    for (int slot = 0; slot < MAX_SLOTS; slot++)
        free(sweep.values[slot].at);
    free(sweep.rows.at);
    return sweep.status;
}
