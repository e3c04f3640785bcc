/* How many samples to take, and how to gate them. */
#ifndef WORKER_SAMPLE_H
#define WORKER_SAMPLE_H

#include "device/device.h"

enum { LEAST_SAMPLES = 32, MOST_SAMPLES = 1024 };

struct samples {
    /* Set by the caller. `take` fills a round; anything but 0 from it ends the sampling. */
    struct device *device;
    int (*take)(void *context, struct round *round);
    void *context;
    size_t most;
    bool gated; /* also a result: false once the gate has given up twice */

    double time[MOST_SAMPLES]; /* ns, sorted */
    double wait[MOST_SAMPLES]; /* likewise */
    size_t count;
    double median, interval[2];
    bool settled; /* the interval is narrow enough */
};

/* Samples until the median is known to within 1% or the timer's resolution, or until `most`
 * samples or the device's patience run out. Returns what `take` last did. */
int samples_take(struct samples *samples);

/* Sorts the times and sets the results that follow from them. */
void samples_summarise(struct samples *samples);

#endif
