#include "check/specials.h"

/* Unless a suite asks for special values, it gets none if it has a `fill`, whose reference may rely
 * on what that makes. Nor does it get large ones if it has a judge, whose tolerance may suit only
 * the usual sizes. */
static bool takes(const struct suite *suite, enum special special)
{
    return suite->about->special_values || (suite->signature && !suite->has_fill &&
                                            !(suite->has_judge && special_is_large(special)));
}

workload_list specials_of(struct workload workload)
{
    const int slot = workload.suite->draw_slot;
    workload_list list = {};
    struct assay_job job;
    if (workload.input || workload_is_given(&workload, slot) || workload_plan(&workload, &job) ||
        !job_traffic(&job).read)
        return list;
    for (enum special special = SPECIAL_ZEROS; special < SPECIALS_END; special++) {
        workload.value[slot] = (struct assay_value){.word = (int)(special - SPECIAL_ZEROS)};
        if (takes(workload.suite, special))
            LIST_ADD(&list, workload);
    }
    return list;
}
