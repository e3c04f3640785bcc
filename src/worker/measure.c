#include "worker/measure.h"

#include <sys/param.h>

#include "base/checksum.h"
#include "base/number.h"
#include "base/stats.h"
#include "worker/ceiling.h"
#include "worker/sample.h"
#include "worker/trace.h"

enum { QUANTILES = 16, MOST_PROBES = 1000, PROFILED_SAMPLES = 3, QUEUED_CALLS = 8 };

static int take_round(void *context, struct round *round)
{
    return runner_round(context, round);
}

/* Each probe keeps the GPU busy, so an idle card comes up to speed meanwhile. */
static int settle_clock(struct device *gpu, double *megahertz)
{
    *megahertz = 0;
    for (int probes = 0, steady = 0; probes < MOST_PROBES && steady < 3; probes++) {
        double before = *megahertz;
        if (gpu->ops->clock(gpu, megahertz))
            return -1;
        steady = fabs(*megahertz - before) <= 0.01 * before ? steady + 1 : 0;
    }
    return 0;
}

static int take_samples(struct runner *runner, struct samples *samples, bool once, double clocks[2])
{
    struct device *device = samples->device;
    if (once && runner->variant == &reference_variant) {
        samples->time[samples->count++] = runner->workspace->reference_time;
        samples_summarise(samples);
        return 0;
    }
    int status = once ? 0 : runner_warm(runner);
    if (status || (status = runner_place(runner, GUARDED, POISON_A)))
        return status;
    /* Work on another stream could end during a sample's flush, between its poison and its check.
     * These calls have no flush: short work is over before the first poison, and long work cannot
     * keep step with them. */
    struct round queued = {.samples = QUEUED_CALLS, .gated = true};
    if (samples->gated && (status = runner_round(runner, &queued)))
        return status;
    bool has_clock = device->ops->clock && !trace_is_profiled();
    if (has_clock && settle_clock(device, &clocks[0]))
        return -1;
    trace_push("samples");
    status = samples_take(samples);
    trace_pop();
    return !status && has_clock ? device->ops->clock(device, &clocks[1]) : status;
}

static void note(json_t *row, json_t *text)
{
    json_array_append_new(json_object_get(row, "notes"), text);
}

static void add_times(json_t *row, const struct runner *runner, const struct samples *samples)
{
    json_t *quantiles = json_array();
    const size_t count = MIN(samples->count, QUANTILES);
    for (size_t i = 0; i < count; i++) {
        double fraction = count > 1 ? (double)i / (double)(count - 1) : 0;
        json_array_append_new(
            quantiles, json_real(rint(stats_quantile(samples->time, samples->count, fraction))));
    }

    /* No call takes no time, even where the timer is too coarse to see it. */
    const double time = fmax(samples->median, 1);
    const struct traffic traffic = job_traffic(&runner->job);
    json_object_update_new(
        row, json_pack("{sf sf ss sI si s[ff] so sf sf ss s[]}", "real_time", time, "cpu_time",
                       time, "time_unit", "ns", "iterations", (json_int_t)samples->count, "threads",
                       runner->job.threads, "interval", fmax(samples->interval[0], 1),
                       fmax(samples->interval[1], 1), "samples", quantiles, "bytes_per_second",
                       1e9 * (double)(traffic.read + traffic.written) / time, "items_per_second",
                       1e9 * (double)runner->job.items / time, "checksum",
                       checksum_text(runner->workspace->checksum).text, "notes"));

    const double wait = rint(stats_quantile(samples->wait, samples->count, 0.5));
    if (wait > 0.05 * time) {
        json_object_set_new(row, "wait_time", json_real(wait));
        note(row, json_string("other jobs took its cores"));
    }
    if (trace_is_profiled())
        note(row, json_string("timed under a profiler"));
    else if (samples->count == 1)
        note(row, json_string("timed once"));
    else if (!samples->settled)
        note(row, json_string("sampling reached its cap before the median was known to 1%"));
}

/* The output's way down is timed into pages that are already there, as the input's way up was. */
static int time_transfer(struct runner *runner)
{
    struct workspace *workspace = runner->workspace;
    struct device *host = workspace->host.device;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        const struct span span = workspace_span(&runner->job.buffer[i], workspace->host.work[i]);
        if (runner->job.buffer[i].use == ASSAY_OUT)
            host->ops->prepare(host, &span, NULL);
    }
    uint64_t started = number_now();
    if (runner_fetch(runner))
        return -1;
    workspace->transfer_time = workspace->upload_time + (double)(number_now() - started);
    return 0;
}

static int add_gpu_figures(json_t *row, struct runner *runner, const struct samples *samples,
                           const double clocks[2])
{
    struct workspace *workspace = runner->workspace;
    if (!workspace->ceiling_time &&
        (time_transfer(runner) || ceiling_measure(workspace, &workspace->ceiling_time)))
        return -1;
    double share = workspace->ceiling_time / fmax(samples->median, 1);
    json_object_update_new(row, json_pack("{sf sf sf sf}", "sm_clock", rint(clocks[1]),
                                          "ceiling_time", workspace->ceiling_time, "ceiling_share",
                                          share, "transfer_time", workspace->transfer_time));

    if (!samples->gated)
        note(row,
             json_string(
                 "ungated: the variant waits for the GPU, so its time may hold launch latency"));
    if (fabs(clocks[1] - clocks[0]) > 0.05 * clocks[0])
        note(row, json_sprintf("the clock drifted from %.0f to %.0f MHz", clocks[0], clocks[1]));
    if (share > 1.03)
        note(row, json_string("faster than its ceiling by over 3%"));
    return 0;
}

int measure(struct runner *runner, bool once, json_t *row)
{
    struct workspace *workspace = runner->workspace;
    const bool profiled = trace_is_profiled();
    struct samples samples = {
        .device = runner->side->device,
        .take = take_round,
        .context = runner,
        .most = once       ? 1
                : profiled ? PROFILED_SAMPLES
                           : MOST_SAMPLES,
        .gated = runner->side == &workspace->gpu && !profiled,
    };
    if (!workspace->checksum)
        workspace->checksum = workspace_checksum(workspace, workspace->host.expected);

    double clocks[2] = {0};
    int status = take_samples(runner, &samples, once, clocks);
    if (status)
        return status;
    add_times(row, runner, &samples);
    return runner->side == &workspace->gpu && !profiled
               ? add_gpu_figures(row, runner, &samples, clocks)
               : 0;
}
