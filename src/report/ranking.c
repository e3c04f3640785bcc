#include "report/ranking.h"

#include <math.h>
#include <string.h>

#include "case/name.h"

bool ranking_is_in(const struct report *report)
{
    LIST_EACH(row, &report->rows) {
        if (row->rank > 0)
            return true;
    }
    return false;
}

static int by_place(const void *a, const void *b)
{
    const struct row *x = *(const struct row *const *)a;
    const struct row *y = *(const struct row *const *)b;
    return x->rank != y->rank ? (x->rank > y->rank) - (x->rank < y->rank)
                              : (x->rank_ratio > y->rank_ratio) - (x->rank_ratio < y->rank_ratio);
}

struct groups ranking_workloads(const struct report *report, const char *suite)
{
    struct groups workloads = {};
    LIST_EACH(row, &report->rows) {
        if (row->rank <= 0 || strcmp(row->suite, suite) != 0)
            continue;
        char *workload = name_workload(row->name);
        groups_add(&workloads, workload, row);
        free(workload);
    }
    LIST_EACH(workload, &workloads)
        qsort(workload->members.at, workload->members.count, sizeof(void *), by_place);
    return workloads;
}

const struct row *ranking_overall(const struct groups *workloads, double *mean)
{
    struct groups variants = {};
    LIST_EACH(workload, workloads) {
        LIST_EACH(row, &workload->members)
            groups_add(&variants, ((const struct row *)*row)->variant, *row);
    }
    const struct row *best = NULL;
    *mean = INFINITY;
    LIST_EACH(variant, &variants) {
        double logs = 0;
        LIST_EACH(row, &variant->members)
            logs += log(fmax(((const struct row *)*row)->rank_ratio, 1));
        const double own = exp(logs / (double)workloads->count);
        if (variant->members.count == workloads->count && own < *mean) {
            *mean = own;
            best = variant->members.at[0];
        }
    }
    groups_free(&variants);
    return best;
}
