#include "check/shrink.h"

#include <sys/param.h>

#include "base/number.h"

/* Shrinking is limited, since each crash costs a new worker and each hang a whole timeout. */
#define MOST_NS 20000000000U

/* So many of the smallest values are tried one by one: among those, a bisection would miss
 * failures. */
enum { SMALL_STEPS = 16 };

struct shrinker {
    shrink_check *check;
    void *context;
    struct failure *failure;
    uint64_t deadline;
    bool has_shrunk;
};

/* Keeps the change where the case still fails in the same way. */
static bool still_fails(struct shrinker *shrinker, int slot, struct assay_value value)
{
    struct failure *failure = shrinker->failure;
    struct workload workload = failure->workload;
    struct failure smaller;
    workload.value[slot] = value;
    if (number_now() > shrinker->deadline || workload_plan(&workload, &(struct assay_job){}) ||
        param_equal(workload.value[slot], failure->workload.value[slot]) ||
        !shrinker->check(shrinker->context, &workload, failure->variant, &smaller))
        return false;
    const bool is_alike = answers_fail_alike(&smaller.answer, &failure->answer);
    answer_free(is_alike ? &failure->answer : &smaller.answer);
    if (is_alike)
        *failure = smaller;
    shrinker->has_shrunk |= is_alike;
    return is_alike;
}

/* Lowers a number in multiples of `step`: the smallest values first, then by halving the gap. */
static void lower(struct shrinker *shrinker, int slot, uint64_t step)
{
    const struct workload *workload = &shrinker->failure->workload;
    const struct assay_value *value = &workload->value[slot];
    uint64_t passes = param_fit(workload->suite->param[slot], 0);
    for (int i = 0; i < SMALL_STEPS && passes < value->lo; i++, passes += step) {
        if (still_fails(shrinker, slot, param_number(passes)))
            return;
    }
    for (uint64_t stride = step; passes < value->lo; stride = MIN(stride, UINT64_MAX / 2) * 2) {
        uint64_t next = passes + MIN(stride, (value->lo - passes) / step / 2 * step);
        if (!still_fails(shrinker, slot, param_number(next)))
            passes = next + step;
    }
}

static void shrink_slot(struct shrinker *shrinker, int slot)
{
    struct workload workload = shrinker->failure->workload;
    const struct assay_value preset = workload.suite->preset[slot];
    struct assay_job job;
    if (workload_is_given(&workload, slot))
        return;
    if (slot == SLOT_SIZE) {
        if (!workload.input && workload_plan(&workload, &job) == 0)
            lower(shrinker, slot, job.unit);
    } else if (suite_has_axis(workload.suite, slot) ||
               (!param_equal(workload.value[slot], preset) &&
                !still_fails(shrinker, slot, preset) &&
                workload.value[slot].word == ASSAY_NUMBER)) {
        lower(shrinker, slot, param_step(workload.suite->param[slot]));
    }
}

void shrink(struct failure *failure, shrink_check *check, void *context)
{
    struct shrinker shrinker = {
        .check = check, .context = context, .failure = failure, .deadline = number_now() + MOST_NS};
    do {
        shrinker.has_shrunk = false;
        for (int slot = failure->workload.suite->first_slot; slot < failure->workload.suite->slots;
             slot++)
            shrink_slot(&shrinker, slot);
    } while (shrinker.has_shrunk);
}
