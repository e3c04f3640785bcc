#include "worker/sample.h"

#include <sys/param.h>

#include "base/number.h"
#include "base/stats.h"

/* Even a slow case gets enough samples for a median. */
enum { FEWEST_SAMPLES = 3 };

/* A GPU call whose precision is EVENTS_PRECISION_NS rather than 1% gets no more samples than this.
 * If they do not settle, its times fall in two groups, and more would not help. */
enum { MOST_SHORT_SAMPLES = 128 };

/* The gate may give up once merely because the host was busy. */
enum { GATE_TRIES = 2 };

void samples_add(struct samples *samples, const struct sample *sample)
{
    const double values[SERIES] = {[TIMES] = sample->time,
                                   [FINISH_TIMES] = sample->finish_time,
                                   [HOST_TIMES] = sample->host_time,
                                   [WAITS] = sample->wait,
                                   [CLOCKS] = sample->megahertz};
    for (int i = 0; i < SERIES; i++)
        samples->series[i][samples->count] = values[i];
    samples->count++;
}

double samples_median(const struct samples *samples, enum series series)
{
    const double *values = samples->series[series];
    size_t unseen = 0;
    while (series == CLOCKS && unseen < samples->count && values[unseen] == 0)
        unseen++;
    return unseen < samples->count ? stats_quantile(values + unseen, samples->count - unseen, 0.5)
                                   : 0;
}

void samples_summarise(struct samples *samples)
{
    for (int i = 0; i < SERIES; i++)
        stats_sort(samples->series[i], samples->count);
    stats_interval(samples->series[TIMES], samples->count, samples->interval);
    samples->median = samples_median(samples, TIMES);
    double spread =
        fmax(samples->median - samples->interval[0], samples->interval[1] - samples->median);
    const double precision =
        fmax(samples->device->resolution, samples->device->is_gpu ? EVENTS_PRECISION_NS : 0);
    samples->settled =
        samples->count >= LEAST_SAMPLES && spread <= fmax(0.01 * samples->median, precision);
}

/* 0 ends the sampling. The first round is one sample, which tells what the next will cost. */
static size_t next_round_size(const struct samples *samples, double spent)
{
    if (!samples->count)
        return 1;
    double count = (double)samples->count;
    double affordable = (samples->device->patience - spent) / (spent / count);
    double size = fmax(affordable, FEWEST_SAMPLES - count);
    const bool has_enough = samples->device->is_gpu && samples->count >= MOST_SHORT_SAMPLES &&
                            0.01 * samples->median < EVENTS_PRECISION_NS;
    if (samples->settled || has_enough || size < 1)
        return 0;
    /* Launches queued behind a sample add up to 1.5 µs to it, by its place in the queue; and a
     * GPU's settings are restored only between rounds. */
    size_t most = samples->device->is_gpu ? 1 : ROUND_SAMPLES - samples->count % ROUND_SAMPLES;
    return (size_t)fmin(size, (double)MIN(most, samples->most - samples->count));
}

int samples_take(struct samples *samples)
{
    struct round round = {.timed = true};
    double spent = 0;
    int gate_failures = 0;
    samples->count = 0;
    samples->settled = false;
    while ((round.samples = (unsigned)next_round_size(samples, spent))) {
        round.gate = samples->gated ? GATE_FULL : GATE_NONE;
        uint64_t started = number_now();
        int status = samples->take(samples->context, &round);
        if (status)
            return status;
        if (round.gate_failed) {
            samples->gated = ++gate_failures < GATE_TRIES;
            continue;
        }
        spent += (double)(number_now() - started);
        for (unsigned i = 0; i < round.samples; i++)
            samples_add(samples, &round.sample[i]);
        if (samples->count % ROUND_SAMPLES == 0)
            samples_summarise(samples);
    }
    samples_summarise(samples);
    return 0;
}
