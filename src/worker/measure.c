#include "worker/measure.h"

#include <sys/param.h>

#include "base/number.h"
#include "plugin/python.h"
#include "worker/ceiling.h"
#include "worker/kernel_times.h"
#include "worker/summary.h"
#include "worker/trace.h"
#include "worker/unseen.h"

enum { MOST_PROBES = 1000, PROFILED_SAMPLES = 3, QUEUED_CALLS = 8 };

/* How long a brief sampling goes on. */
#define BRIEF_NS 5e6

/* Of a larger buffer only so much is copied for the transfer time, which is then scaled up. */
enum { MOST_TRANSFERRED = 16 << 20 };

/* A conversion takes at most twice as long as the work that it converts, plus this. */
#define CONVERSION_SLACK_NS 2000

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

/* Work on another stream could end during a sample's flush, between its poison and its check. These
 * calls have no flush: short work is over before the first poison, and long work cannot keep step
 * with them. */
static int call_back_to_back(struct runner *runner, bool gated)
{
    struct round round = {.samples = gated ? QUEUED_CALLS : 1,
                          .gate = gated ? GATE_FULL : GATE_NONE};
    return runner_round(runner, &round);
}

/* Sets `finish` apart from the time, unless the answer is then wrong. It has to be so twice, with
 * right answers in between, or a fault that strikes now and then would be forgiven. */
static int set_finish_apart(struct runner *runner, bool gated)
{
    runner->finish_apart = true;
    int status = call_back_to_back(runner, gated);
    if (status != WRONG)
        return status;
    const struct finding first = runner->finding;
    runner->finish_apart = false;
    if ((status = call_back_to_back(runner, gated)))
        return status;

    runner->finish_apart = true;
    status = call_back_to_back(runner, gated);
    runner->finish_apart = false;
    if (status)
        return status == WRONG ? 0 : status;
    runner->finding = first;
    runner->finding.superseded = true;
    return WRONG;
}

static int warm_up(struct runner *runner, bool gated)
{
    trace_push("warm-up");
    int status = runner_call_alone(runner);
    if (!status && runner->variant->finish)
        status = set_finish_apart(runner, gated);
    else if (!status && gated)
        status = call_back_to_back(runner, gated);
    trace_pop();
    return status;
}

static int take_samples(struct samples *samples)
{
    trace_push("samples");
    const int status = samples_take(samples);
    trace_pop();
    return status;
}

static bool finish_does_the_work(const struct samples *samples)
{
    return samples_median(samples, FINISH_TIMES) > 2 * samples->median + CONVERSION_SLACK_NS;
}

static int time_copy(struct workspace *workspace, void *to, const void *from, size_t size)
{
    struct device *gpu = workspace->device[ON_GPU];
    const size_t part = MIN(size, MOST_TRANSFERRED);
    const uint64_t started = number_now();
    if (gpu->ops->copy(gpu, to, from, part))
        return -1;
    workspace->transfer_time +=
        rint((double)(number_now() - started) * (double)size / (double)part);
    return 0;
}

/* Overwrites the GPU's work buffers, as the ceiling does. */
static int time_transfers(struct workspace *workspace)
{
    if (!workspace->pageable) {
        if (!(workspace->pageable = host_allocate(NULL, MOST_TRANSFERRED)))
            return -1;
        memset(workspace->pageable, 1, MOST_TRANSFERRED); /* so that its pages are there */
    }
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        const struct assay_buffer *buffer = &workspace->job.buffer[i];
        uint8_t *on_gpu = workspace->work[ON_GPU].buffer[i];
        const size_t size = on_gpu ? assay_bytes(buffer) : 0;
        if (size &&
            ((buffer_is_read(buffer) && time_copy(workspace, on_gpu, workspace->pageable, size)) ||
             (buffer_is_written(buffer) &&
              time_copy(workspace, workspace->pageable, on_gpu, size))))
            return -1;
    }
    return 0;
}

static int measure_yardsticks(struct workspace *workspace)
{
    if (workspace->ceiling.memory_time)
        return 0;
    return time_transfers(workspace) ? -1 : ceiling_measure(workspace);
}

static int sample_fully(struct runner *runner, struct samples *samples,
                        struct conditions *conditions)
{
    const bool tests_memory = example_can_vary(runner->workspace) && !trace_is_profiled() &&
                              runner->variant != &reference_variant;
    const bool has_yardsticks = samples->gated;
    int status = tests_memory ? unseen_prepare(runner) : 0;
    if (status || (status = warm_up(runner, samples->gated)))
        return status;
    if (has_yardsticks && settle_clock(runner->device, &conditions->idle_megahertz))
        return -1;
    if ((status = take_samples(samples)))
        return status;

    if (runner->variant->finish && !runner->finish_apart) {
        conditions->why_finish_is_timed = "needs the inputs, or waits for the work";
    } else if (runner->variant->finish && finish_does_the_work(samples)) {
        conditions->why_finish_is_timed = "takes over twice as long as run";
        runner->finish_apart = false;
        status = take_samples(samples);
    }
    if (!status && tests_memory)
        status = unseen_test(runner, samples, &conditions->remembered_time);
    return !status && has_yardsticks ? measure_yardsticks(runner->workspace) : status;
}

/* A first call in Python may compile, so it is never the one that is timed. Nor is a reference in
 * Python a yardstick that is worth many calls. */
static enum sampling sampling_for(const struct runner *runner, enum sampling ordered)
{
    if (python_runs(runner->workspace->suite, runner->variant))
        return runner->variant == &reference_variant ? SAMPLED_ONCE : SAMPLED_FULLY;
    return runner->variant->finish ? SAMPLED_FULLY : ordered;
}

static size_t most_samples(const struct runner *runner, enum sampling sampling)
{
    if (sampling == SAMPLED_ONCE)
        return 1;
    if (trace_is_profiled())
        return PROFILED_SAMPLES;
    return sampling == SAMPLED_FULLY
               ? MOST_SAMPLES
               : (size_t)fmin(1 + BRIEF_NS / runner->example->reference_time, MOST_SAMPLES);
}

static struct conditions conditions_of(const struct runner *runner, enum sampling sampling)
{
    return (struct conditions){.checksum = example_own_checksum(runner->workspace),
                               .input_checksum = runner->example->input_checksum,
                               .is_brief = sampling == SAMPLED_BRIEFLY};
}

bool measure_by_example(struct workspace *workspace, enum sampling sampling,
                        struct measurement *measurement)
{
    struct runner runner;
    runner_describe(&runner, workspace, &reference_variant);
    runner.example = &workspace->own;
    if (most_samples(&runner, sampling) > 1 || runner.example->is_untimed ||
        python_runs(workspace->suite, &reference_variant))
        return false;
    const struct conditions conditions = conditions_of(&runner, sampling);
    struct samples samples = {.device = runner.device};
    samples_add(&samples, &(struct sample){.time = runner.example->reference_time});
    samples_summarise(&samples);
    *measurement = summary_of(&runner, &samples, &conditions);
    return true;
}

int measure(struct runner *runner, enum sampling sampling, struct measurement *measurement)
{
    sampling = sampling_for(runner, sampling);
    struct conditions conditions = conditions_of(runner, sampling);
    struct samples samples = {
        .device = runner->device,
        .take = take_round,
        .context = runner,
        .most = most_samples(runner, sampling),
        .gated = runner->device->is_gpu && !trace_is_profiled(),
    };
    /* A brief sampling needs no warm-up: the reference has just made the expected output. */
    const int status = sampling == SAMPLED_FULLY ? sample_fully(runner, &samples, &conditions)
                                                 : take_samples(&samples);
    if (status)
        return status;
    *measurement = summary_of(runner, &samples, &conditions);
    measurement->remembers = conditions.remembered_time > 0;
    measurement->finish_apart = runner->finish_apart;
    /* More calls of a variant that remembers would show only what it takes to look an answer up. */
    return runner->device->is_gpu && !measurement->remembers
               ? kernel_times_add(runner, samples.gated, measurement)
               : 0;
}
