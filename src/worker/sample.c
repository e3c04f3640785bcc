#include "worker/sample.h"

#include <sys/param.h>

#include "base/number.h"
#include "base/stats.h"

/* Even a slow case gets enough samples for a median. */
enum { FEWEST_SAMPLES = 3 };

/* The gate may give up once merely because the host was busy. */
enum { GATE_TRIES = 2 };

void samples_summarise(struct samples *samples)
{
    stats_sort(samples->time, samples->count);
    stats_sort(samples->wait, samples->count);
    stats_interval(samples->time, samples->count, samples->interval);
    samples->median = stats_quantile(samples->time, samples->count, 0.5);
    double spread =
        fmax(samples->median - samples->interval[0], samples->interval[1] - samples->median);
    samples->settled = samples->count >= LEAST_SAMPLES &&
                       spread <= fmax(0.01 * samples->median, samples->device->resolution);
}

/* 0 ends the sampling. The first round is one sample, which tells what the next will cost. */
static size_t next_round_size(const struct samples *samples, double spent)
{
    if (!samples->count)
        return 1;
    double count = (double)samples->count;
    double affordable = (samples->device->patience - spent) / (spent / count);
    double size = fmax(affordable, FEWEST_SAMPLES - count);
    if (samples->settled || size < 1)
        return 0;
    /* Launches queued behind a sample add up to 1.5 µs to it, by its place in the queue. */
    size_t most = samples->gated ? 1 : ROUND_SAMPLES - samples->count % ROUND_SAMPLES;
    return (size_t)fmin(size, (double)MIN(most, samples->most - samples->count));
}

int samples_take(struct samples *samples)
{
    struct round round = {.flushed = true};
    double spent = 0;
    int gate_failures = 0;
    samples->count = 0;
    samples->settled = false;
    while ((round.samples = (unsigned)next_round_size(samples, spent))) {
        round.gated = samples->gated;
        uint64_t started = number_now();
        int status = samples->take(samples->context, &round);
        if (status)
            return status;
        if (round.gate_failed) {
            samples->gated = ++gate_failures < GATE_TRIES;
            continue;
        }
        spent += (double)(number_now() - started);
        memcpy(samples->time + samples->count, round.time, round.samples * sizeof *round.time);
        memcpy(samples->wait + samples->count, round.wait, round.samples * sizeof *round.wait);
        samples->count += round.samples;
        if (samples->count % ROUND_SAMPLES == 0)
            samples_summarise(samples);
    }
    samples_summarise(samples);
    return 0;
}
