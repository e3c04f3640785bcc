#include "supervisor/standing.h"

#include <math.h>

/* The reference keeps its place where it would take no longer than this. */
#define SLOW_SECONDS 3

/* A smaller workload is tried only where the reference should take no longer than this on it. */
#define TRIAL_SECONDS 0.15

/* No reference is slow below the first cost. The smaller workloads start at about the second. */
enum { LEAST_COST = 1 << 22, FIRST_COST = 1 << 16, MOST_HALVINGS = 48 };

struct trial {
    struct session *session;
    const struct assay_variant *stand_in;
    double cost, seconds; /* of the costliest workload that was right, and of its reference */
    int status;
};

bool standing_may_be_needed(const struct selected *selected)
{
    return selected->workload.suite->about->stand_in && !selected->skip &&
           selected->traffic.cost > LEAST_COST;
}

/* Each axis, or the size, halved so many times, but for the slot that is `kept`. With `is_ragged`
 * each is then a step longer, since whole tiles hide faults. */
static struct workload fraction_of(struct workload workload, unsigned halvings, int kept,
                                   bool is_ragged)
{
    const struct suite *suite = workload.suite;
    for (int slot = suite->first_slot; slot < suite->slots; slot++) {
        const uint64_t whole = workload.value[slot].lo;
        const uint64_t part = param_fit(suite->param[slot],
                                        (whole >> halvings) + (is_ragged || !(whole >> halvings)));
        if (slot != kept && (slot == SLOT_SIZE || suite_has_axis(suite, slot)) && part < whole)
            workload.value[slot] = param_number(part);
    }
    /* A size that is not given is rounded down to whole units. */
    workload.given &= workload.input ? ~0U : ~(1U << SLOT_SIZE);
    workload.given |= workload.input && !suite->axes ? 1U << SLOT_SIZE : 0;
    return workload;
}

static double estimate(const struct trial *trial, uint64_t cost)
{
    return trial->cost ? trial->seconds * (double)cost / trial->cost : 0;
}

static void blame_suite(struct trial *trial, const struct workload *workload,
                        const struct answer *answer)
{
    char *name =
        case_name(workload, answer->blame == BLAME_VARIANT ? trial->stand_in : &reference_variant);
    trial->session->standing.failure =
        answer_of(answer->result, answer->blame == BLAME_MACHINE ? BLAME_MACHINE : BLAME_SUITE,
                  text_format("%s cannot stand in for the slow reference, since %s fails: %s",
                              trial->stand_in->name, name, answer->message));
    free(name);
}

/* Returns whether the workload is too costly to try. */
static bool try_on(struct trial *trial, struct workload workload)
{
    struct selected selected = selected_plan(workload);
    struct answer answer = {};
    const uint64_t cost = selected.traffic.cost;
    const bool is_too_costly = estimate(trial, cost) > TRIAL_SECONDS;
    LIST_ADD(&selected.variants, trial->stand_in);
    if (!is_too_costly && !trial->status && !answer_failed(&trial->session->standing.failure)) {
        trial->status = session_ask_plainly(trial->session, &selected, trial->stand_in,
                                            (struct order){.mode = MODE_CHECK}, &answer);
        if (answer_failed(&answer))
            blame_suite(trial, &selected.workload, &answer);
        if (!trial->status && answer.result == RIGHT_ANSWER && !answer.weakness &&
            (double)cost > trial->cost) {
            trial->cost = (double)cost;
            trial->seconds = answer.reference_time / 1e9;
        }
    }
    answer_free(&answer);
    selected_free(&selected);
    return is_too_costly;
}

static unsigned halvings_to_start(const struct workload *whole)
{
    unsigned halvings = 1;
    for (; halvings < MOST_HALVINGS; halvings++) {
        struct workload part = fraction_of(*whole, halvings, -1, false);
        struct assay_job job;
        if (workload_plan(&part, &job) == PLAN_MADE && job_traffic(&job).cost <= FIRST_COST)
            break;
    }
    return halvings;
}

int standing_decide(struct session *session, const struct selected *selected)
{
    const struct workload *whole = &selected->workload;
    const struct suite *suite = whole->suite;
    struct standing *standing = &session->standing;
    if (standing->workload && strcmp(standing->workload, selected->name) == 0)
        return 0;
    standing_forget(standing);

    struct trial trial = {.session = session,
                          .stand_in = suite_variant(suite, suite->about->stand_in)};
    const unsigned most = halvings_to_start(whole);
    for (unsigned halvings = most; halvings; halvings--) {
        /* A quick reference is known for one as soon as its time means something. */
        const bool is_quick =
            trial.seconds > 1e-3 && estimate(&trial, selected->traffic.cost) < SLOW_SECONDS / 10.;
        if (is_quick || try_on(&trial, fraction_of(*whole, halvings, -1, false)))
            break;
    }
    const double seconds = estimate(&trial, selected->traffic.cost);
    if (seconds > SLOW_SECONDS) {
        /* Each axis also at its whole length: a long sum goes wrong in ways that a short one
         * cannot. */
        try_on(&trial, fraction_of(*whole, most, -1, true));
        for (int slot = SLOT_OWN; slot < suite->slots; slot++) {
            if (suite_has_axis(suite, slot))
                try_on(&trial, fraction_of(*whole, most, slot, true));
        }
        standing->reference_seconds = seconds;
    }
    standing->workload = trial.status ? NULL : text_copy(selected->name);
    return trial.status;
}

void standing_forget(struct standing *standing)
{
    free(standing->workload);
    answer_free(&standing->failure);
    *standing = (struct standing){};
}
