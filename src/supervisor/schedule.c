#include "supervisor/schedule.h"

#include "supervisor/makers.h"

/* Which of a workload's cases: a bit each. */
enum { HOST_CASES = 1, GPU_CASES = 2, ALL_CASES = HOST_CASES | GPU_CASES };

static void add(step_list *steps, const struct selected *selected, int which)
{
    for (size_t i = 0; i < selected->variants.count; i++) {
        if (which & (selected->variants.at[i]->where == ASSAY_CUDA ? GPU_CASES : HOST_CASES))
            LIST_ADD(steps, (struct step){selected, i});
    }
}

step_list schedule_plain(const struct selection *selection)
{
    step_list steps = {0};
    LIST_EACH(selected, &selection->workloads)
        add(&steps, selected, ALL_CASES);
    return steps;
}

/* Its example is cheap enough to make again for its GPU cases. */
static bool is_small(const struct selected *selected)
{
    return selected_sampling(selected, &reference_variant) != SAMPLED_ONCE &&
           !variant_list_has(&selected->named, &reference_variant);
}

step_list schedule_around_makers(const struct selection *selection)
{
    LIST(const struct selected *) large = {0}, small = {0};
    step_list steps = {0};
    LIST_EACH(selected, &selection->workloads) {
        if (makers_serve(selected))
            LIST_ADD(&large, selected);
    }
    LIST_EACH(selected, &selection->workloads) {
        const bool is_put_off = large.count > 1 && is_small(selected);
        if (is_put_off)
            LIST_ADD(&small, selected);
        if (large.count < 2 || !makers_serve(selected))
            add(&steps, selected, is_put_off ? HOST_CASES : ALL_CASES);
    }
    for (size_t i = 0, done = 0; large.count > 1 && i < large.count; i++) {
        add(&steps, large.at[i], ALL_CASES);
        for (; done < small.count && done * (large.count - 1) < (i + 1) * small.count; done++)
            add(&steps, small.at[done], GPU_CASES);
    }
    free(large.at);
    free(small.at);
    return steps;
}
