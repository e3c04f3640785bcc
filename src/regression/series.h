/* One case's times from run to run. Its level is its usual time, its noise is how much that varies,
 * and a step is a lasting change of level. */
#ifndef REGRESSION_SERIES_H
#define REGRESSION_SERIES_H

#include <stddef.h>

/* The least change that counts. A change must exceed both floors. */
struct floors {
    double relative; /* a fraction */
    double absolute; /* nanoseconds */
};

/* A level is the median of this many runs, so two odd ones do not move it. */
enum { SERIES_WINDOW = 5 };

/* The device's floors, each replaced by that of `chosen` where it is above 0. One step of the timer
 * never passes them. */
struct floors series_floors(bool on_gpu, struct floors chosen, double timer_step);

/* The median of the last SERIES_WINDOW of at least one value. */
double series_level(const double *values, size_t count);

/* The standard deviation from run to run, as a fraction; 0 where the runs are too few to say.
 * Gains, steps, stray runs and a slow creep hardly raise it. */
double series_noise(const double *times, size_t count);

/* How far a time must lie from `level` to differ from it. */
double series_margin(double level, double noise, struct floors floors);

/* A level, and the time above which a run counts as slower than it. */
struct bound {
    double level, limit;
};

/* The bound for the next run's time, `newest`. It is that of the recent level where `newest`
 * exceeds that, and otherwise the tightest of the recent level's and the best earlier times'. */
struct bound series_bound(const double *times, size_t count, struct floors floors, double newest);

/* Sets steps[i] to the new level over the old where a step began at run i, and otherwise to 0. */
void series_steps(const double *times, size_t count, struct floors floors, double *steps);

#endif
