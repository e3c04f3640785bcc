#include "base/contest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"

/* The chance of any false difference, which is shared among all pairs and all looks. */
#define RISK 0.05
enum { LOOKS = 7 };

/* A ratio is known well enough at this half-width. */
#define PRECISE 0.003

/* A candidate is out before that where its ratio is surely past the first, and its loss is known to
 * within the second, as a share of that loss. */
#define CLEAR_LOSS 1.02
#define LOSS_PRECISION 0.25

/* Events in turn can set equal kernels this far apart, however many rounds are taken. */
#define EVENTS_BIAS_NS 60

/* How many deviations of a normal distribution leave that risk to each comparison. */
static double deviations(const struct contest *contest)
{
    const double pairs = fmax(1, (double)contest->count * ((double)contest->count - 1) / 2);
    double z = 2;
    while (erfc(z / M_SQRT2) > RISK / LOOKS / pairs)
        z += 1. / 64;
    return z;
}

/* Of a over b, in the rounds that both have. */
static struct place compare(const struct contest *contest, const struct entrant *a,
                            const struct entrant *b)
{
    struct place place = {.rounds = MIN(a->rounds, b->rounds),
                          .by_kernel_time =
                              a->kernel_rounds == a->rounds && b->kernel_rounds == b->rounds};
    const double *of_a = place.by_kernel_time ? a->kernel_times : a->times;
    const double *of_b = place.by_kernel_time ? b->kernel_times : b->times;
    double logs[CONTEST_ROUNDS];
    double shortest = INFINITY;
    for (size_t i = 0; i < place.rounds; i++) {
        logs[i] = log(fmax(of_a[i], 1) / fmax(of_b[i], 1));
        shortest = fmin(shortest, fmax(fmax(of_a[i], of_b[i]), contest->step));
    }
    const struct middle middle = stats_middle(logs, place.rounds);
    const double margin =
        a == b ? 0 : stats_margin(middle, M_SQRT2 * contest->step / shortest, deviations(contest));
    place.ratio = exp(middle.mean);
    place.interval[0] = exp(middle.mean - margin);
    place.interval[1] = exp(middle.mean + margin);
    return place;
}

static const struct entrant *leader(const struct contest *contest)
{
    const struct entrant *best = NULL;
    for (const struct entrant *each = contest->entrants; each < contest->entrants + contest->count;
         each++) {
        if (!each->beaten_by && (!best || compare(contest, each, best).ratio < 1))
            best = each;
    }
    return best;
}

bool contest_look(const struct contest *contest)
{
    const struct entrant *best = leader(contest);
    bool is_settled = true;
    for (size_t i = 0; i < contest->count; i++) {
        struct entrant *each = &contest->entrants[i];
        if (each->beaten_by)
            continue;
        const struct place place = compare(contest, each, best);
        const bool is_precise = place.interval[1] <= place.ratio * (1 + PRECISE);
        const bool is_clear = place.interval[0] > CLEAR_LOSS &&
                              place.ratio - place.interval[0] <= LOSS_PRECISION * (place.ratio - 1);
        if (is_clear || (is_precise && place.interval[0] > 1))
            each->beaten_by = best;
        is_settled &= is_clear || is_precise;
    }
    return is_settled;
}

struct middle contest_time(const struct entrant *entrant)
{
    double times[CONTEST_ROUNDS];
    memcpy(times, entrant->times, entrant->rounds * sizeof *times);
    return stats_middle(times, entrant->rounds);
}

bool contest_is_slowed_alike(const struct contest *plain, const struct contest *recorded)
{
    /* One is surely slowed by `most` or more, and one by `least` or less. */
    double most = -INFINITY;
    double least = INFINITY;
    for (size_t i = 0; i < plain->count; i++) {
        if (!recorded->entrants[i].kernel_rounds)
            continue;
        const struct middle without = contest_time(&plain->entrants[i]);
        const struct middle with = contest_time(&recorded->entrants[i]);
        const double margin =
            hypot(stats_margin(without, plain->step, 1.96), stats_margin(with, plain->step, 1.96));
        most = fmax(most, with.mean - without.mean - margin);
        least = fmin(least, with.mean - without.mean + margin);
    }
    return most - least <= EVENTS_BIAS_NS;
}

/* One that went out early has too few rounds for a second comparison to be as clear as the one that
 * it lost. So its ratio goes by way of the one that beat it. */
static struct place place_of(const struct contest *contest, const struct entrant *each,
                             const struct entrant *best)
{
    const struct entrant *next = each->beaten_by ? each->beaten_by : best;
    struct place place = compare(contest, each, next);
    for (each = next; each != best; each = next) {
        next = each->beaten_by ? each->beaten_by : best;
        const struct place step = compare(contest, each, next);
        place.ratio *= step.ratio;
        place.interval[0] *= step.interval[0];
        place.interval[1] *= step.interval[1];
    }
    return place;
}

/* Those that may be as fast as the best come first, whatever their ratios. */
static int by_standing(const void *a, const void *b)
{
    const struct place *x = *(struct place *const *)a;
    const struct place *y = *(struct place *const *)b;
    const int beaten = (x->interval[0] > 1) - (y->interval[0] > 1);
    return beaten ? beaten : (x->ratio > y->ratio) - (x->ratio < y->ratio);
}

void contest_conclude(const struct contest *contest, struct place *places)
{
    const struct entrant *best = leader(contest);
    struct place **order = must(calloc(contest->count, sizeof(struct place *)));
    for (size_t i = 0; i < contest->count; i++) {
        places[i] = place_of(contest, &contest->entrants[i], best);
        /* Trimmed means of pairs need not agree on one order, and the leader must come first. */
        if (&contest->entrants[i] != best)
            places[i].ratio = fmax(places[i].ratio, 1 + 1e-6);
        places[i].interval[1] = fmax(places[i].interval[1], places[i].ratio);
        order[i] = &places[i];
    }
    qsort(order, contest->count, sizeof(struct place *), by_standing);

    unsigned rank = 1;
    for (size_t i = 0; i < contest->count; i++) {
        const struct entrant *each = &contest->entrants[order[i] - places];
        const struct entrant *first = &contest->entrants[order[rank - 1] - places];
        if (order[i]->interval[0] > order[rank - 1]->interval[1] ||
            (rank > 1 && compare(contest, each, first).interval[0] > 1))
            rank = (unsigned)i + 1;
        order[i]->rank = rank;
    }
    free(order);
}
