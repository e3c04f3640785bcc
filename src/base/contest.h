/* Which of several candidates is fastest, from times that were taken in turn. Each round has one
 * time of every candidate that is still in, so two are compared round by round and drift cancels.
 */
#ifndef BASE_CONTEST_H
#define BASE_CONTEST_H

#include <stddef.h>

#include "base/stats.h"

enum { CONTEST_FIRST_LOOK = 8, CONTEST_ROUNDS = 512 }; /* rounds; it looks at each doubling */

/* A candidate's result. The interval holds the true ratio for all candidates at once, 19 times in
 * 20. */
struct place {
    unsigned rank; /* from 1; those that cannot be told from the first of a rank share it */
    double ratio, interval[2]; /* of its time to the best one's */
    size_t rounds;
    bool by_kernel_time;
};

struct entrant {
    double times[CONTEST_ROUNDS];
    double kernel_times[CONTEST_ROUNDS]; /* used where both of a pair have all of them */
    size_t rounds, kernel_rounds;
    const struct entrant *beaten_by; /* NULL while it is in */
};

struct contest {
    struct entrant *entrants;
    size_t count;
    double step; /* of the timer, in ns */
};

/* Puts the clear losers out, and returns whether the others' ratios are known well enough. */
bool contest_look(const struct contest *contest);

/* Of the entrant's `times`, of which it has one or more. */
struct middle contest_time(const struct entrant *entrant);

/* Whether the entrants that have kernel times in the second contest all took as much longer there
 * than in the first, as far as those times can tell. */
bool contest_is_slowed_alike(const struct contest *plain, const struct contest *recorded);

/* Sets a place for each entrant. */
void contest_conclude(const struct contest *contest, struct place *places);

#endif
