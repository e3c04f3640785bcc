/* How many samples to take, and how to gate them. */
#ifndef WORKER_SAMPLE_H
#define WORKER_SAMPLE_H

#include "device/device.h"

enum { LEAST_SAMPLES = 32, MOST_SAMPLES = 1024 };

/* A time between two events moves by twice this from one process to the next, so there is no use in
 * knowing it better. */
#define EVENTS_PRECISION_NS 200

/* What is kept of each sample. struct sample describes them. */
enum series { TIMES, FINISH_TIMES, HOST_TIMES, WAITS, CLOCKS, SERIES };

struct samples {
    /* Set by the caller. `take` fills a round; anything but 0 from it ends the sampling. */
    struct device *device;
    int (*take)(void *context, struct round *round);
    void *context;
    size_t most;
    bool gated; /* also a result: false once the gate has given up twice */

    double series[SERIES][MOST_SAMPLES]; /* each sorted on its own */
    size_t count;
    double median, interval[2]; /* of the times */
    bool settled;               /* the interval is narrow enough */
};

/* Samples until the median is known to within 1% or the timer's precision, or until `most`
 * samples or the device's patience run out. Returns what `take` last did. */
int samples_take(struct samples *samples);

void samples_add(struct samples *samples, const struct sample *sample);

/* Sorts the series, and sets the results that follow from them. */
void samples_summarise(struct samples *samples);

/* Of summarised samples, less those that are 0 in CLOCKS; 0 where none is left. */
double samples_median(const struct samples *samples, enum series series);

#endif
