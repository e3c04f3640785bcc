#include "worker/summary.h"

#include <sys/param.h>

#include "base/stats.h"
#include "worker/trace.h"

/* A call is far slower than the median at twice its time, plus this for the clock's jitter. */
#define JITTER_NS 1000

/* Under this share of the card's limit, a clock counts as throttled. */
#define FULL_SPEED 0.97

static void add_times(struct measurement *measurement, const struct samples *samples)
{
    const double *times = samples->series[TIMES];
    const size_t quantiles = MIN(samples->count, REPORT_MAX_SAMPLES);
    for (size_t i = 0; i < quantiles; i++) {
        double fraction = quantiles > 1 ? (double)i / (double)(quantiles - 1) : 0;
        measurement->quantiles[i] = rint(stats_quantile(times, samples->count, fraction));
    }
    double sum = 0;
    double waits = 0;
    size_t slow = 0;
    for (size_t i = 0; i < samples->count; i++) {
        sum += times[i];
        waits += samples->series[WAITS][i];
        slow += times[i] > 2 * samples->median + JITTER_NS;
    }

    /* No call takes no time, even where the timer is too coarse to see it. */
    measurement->samples = samples->count;
    measurement->time = fmax(samples->median, 1);
    measurement->interval[0] = fmax(samples->interval[0], 1);
    measurement->interval[1] = fmax(samples->interval[1], 1);
    measurement->mean_time = fmax(rint(sum / (double)samples->count), 1);
    if (slow >= MAX(samples->count / 10, 1))
        measurement_note(
            measurement,
            "%.0f%% of its calls are far slower than the median: the mean is %.1f times it",
            100. * (double)slow / (double)samples->count,
            measurement->mean_time / measurement->time);

    /* Where only some of the calls waited, the median would say that none did. */
    const double wait = rint(fmax(samples_median(samples, WAITS), waits / (double)samples->count));
    if (wait > 0.05 * measurement->time) {
        measurement->wait_time = wait;
        measurement_note(measurement, "other jobs took its cores");
    }
}

static void note_method(struct measurement *measurement, const struct samples *samples,
                        const struct conditions *conditions)
{
    if (trace_is_profiled())
        measurement_note(measurement, "timed under a profiler");
    else if (samples->count == 1)
        measurement_note(measurement, "timed once");
    else if (conditions->remembered_time)
        measurement_note(measurement,
                         "timed on new inputs: it is %.1f times as quick on one that it has seen",
                         measurement->time / conditions->remembered_time);
    else if (!samples->settled && !conditions->is_brief)
        measurement_note(measurement,
                         "sampling reached its cap before the median was known to 1%%");
    if (conditions->why_finish_is_timed)
        measurement_note(measurement, "its finish hook is timed too, as it %s",
                         conditions->why_finish_is_timed);
}

static void add_gpu_figures(struct measurement *measurement, const struct workspace *workspace,
                            const struct samples *samples, const struct conditions *conditions)
{
    const double limit = samples->device->top_megahertz;
    const double seen = samples_median(samples, CLOCKS);
    measurement->sm_clock = fmin(rint(seen ? seen : conditions->idle_megahertz), limit);
    measurement->ceiling_time = workspace->ceiling.time;
    measurement->ceiling_share = workspace->ceiling.time / measurement->time;
    measurement->peak_flops_per_second = workspace->ceiling.peak;
    if (workspace->job.flops > 0)
        measurement->memory_time = workspace->ceiling.memory_time;
    measurement->transfer_time = workspace->transfer_time;

    if (!samples->gated)
        measurement_note(
            measurement,
            "ungated: the variant waits for the GPU, so its time may hold launch latency");
    else if (measurement->host_time > measurement->time)
        measurement_note(measurement, "a call takes longer on the host (%.1f %s) than on the GPU",
                         measurement->host_time / (measurement->host_time < 1e6 ? 1e3 : 1e6),
                         measurement->host_time < 1e6 ? "µs" : "ms");
    if (measurement->sm_clock < FULL_SPEED * limit)
        measurement_note(measurement, "throttled: it ran at %.0f of %.0f MHz",
                         measurement->sm_clock, limit);
    if (measurement->ceiling_share > 1.03 &&
        measurement->ceiling_time - measurement->time > 2 * EVENTS_PRECISION_NS)
        measurement_note(measurement, "faster than its ceiling by over 3%%");
}

struct measurement summary_of(const struct runner *runner, const struct samples *samples,
                              const struct conditions *conditions)
{
    struct measurement measurement = {.threads = runner->job.threads,
                                      .checksum = conditions->checksum,
                                      .input_checksum = conditions->input_checksum,
                                      .host_time = rint(samples_median(samples, HOST_TIMES))};
    for (unsigned i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        measurement.has_input |= buffer_is_read(&runner->job.buffer[i]);
        measurement.tolerant |= match_is_tolerant(runner->example->tolerance[i]);
    }
    add_times(&measurement, samples);
    measurement.bytes_per_second =
        1e9 * (job_bytes_read(&runner->job) + job_bytes_written(&runner->job)) / measurement.time;
    measurement.items_per_second = 1e9 * (double)runner->job.items / measurement.time;
    measurement.flops_per_second = 1e9 * runner->job.flops / measurement.time;
    measurement.worst_error = runner->worst_error;
    measurement.stand_in = runner->workspace->stand_in;
    if (runner->workspace->stand_in)
        measurement_note(&measurement, "checked against %s, which stands in for the slow reference",
                         runner->workspace->stand_in->name);
    note_method(&measurement, samples, conditions);
    if (runner->device->is_gpu && !trace_is_profiled())
        add_gpu_figures(&measurement, runner->workspace, samples, conditions);
    return measurement;
}
