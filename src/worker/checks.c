#include "worker/checks.h"

#include <sys/param.h>

#include "base/number.h"
#include "worker/phase.h"
#include "worker/trace.h"

/* A larger case gets a single call. */
#define ONE_CALL_ABOVE ((uint64_t)1 << 30)

/* So does a larger one on the host, unless it is to be repeated: these are most of a sweep's time.
 */
#define ONE_HOST_CALL_ABOVE ((uint64_t)16 << 20)

/* Larger buffers get no allocations of their exact size, which are slow to make. */
#define MOST_EXACT_BYTES ((uint64_t)256 << 10)

static int call_behind_gate(struct runner *runner, unsigned calls, variant_list *ungated)
{
    const bool waits = variant_list_has(ungated, runner->variant);
    struct round round = {.samples = calls,
                          .gate = trace_is_profiled() ? GATE_NONE
                                  : waits             ? GATE_BRIEF
                                                      : GATE_FULL};
    const int status = runner_round(runner, &round);
    if (round.gate_failed)
        variant_list_add(ungated, runner->variant);
    return status;
}

static int repeat(struct runner *runner, unsigned calls, variant_list *ungated)
{
    const uint64_t started = number_now();
    int status = 0;
    do {
        const unsigned now = MIN(calls, ROUND_SAMPLES);
        status = call_behind_gate(runner, now, ungated);
        calls -= now;
    } while (!status && calls && (double)(number_now() - started) < runner->device->patience);
    return status;
}

/* A kept answer is wrong here. The input follows from the case's own, so a failure repeats. */
static int call_on_other_input(struct runner *runner, variant_list *ungated)
{
    const uint64_t own = runner->workspace->job.draw;
    int status = runner_use(runner, ~own);
    if (!status)
        status = call_behind_gate(runner, 1, ungated);
    return status ? status : runner_use(runner, own);
}

static int call_placed(struct runner *runner, enum placement placement, const char *phase)
{
    phase_during(phase_current().blame, phase);
    const int status = runner_place(runner, placement, POISON_A);
    return status ? status : runner_call(runner);
}

bool checks_want_fences(const struct assay_job *job)
{
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        if (buffer_is_read(&job->buffer[i]))
            return job->size < FENCED_SIZE;
    }
    return false;
}

static int call_in_other_places(struct runner *runner)
{
    int status = 0;
    if (runner->device->can_fence && checks_want_fences(&runner->job)) {
        status =
            call_placed(runner, FENCE_AFTER,
                        "only where an unmapped page follows the input: it reads past the input");
        if (!status)
            status = call_placed(
                runner, FENCE_BEFORE,
                "only where an unmapped page precedes the input: it reads before the input");
    }
    if (!status && job_traffic(&runner->job).buffers <= MOST_EXACT_BYTES)
        status =
            call_placed(runner, EXACT, "only where each buffer is an allocation of its exact size");
    return status;
}

int checks_run(struct runner *runner, unsigned repeats, variant_list *ungated)
{
    const bool is_spared = runner->side == ON_HOST && !repeats;
    if (runner->job.size > (is_spared ? ONE_HOST_CALL_ABOVE : ONE_CALL_ABOVE))
        return runner_call(runner);

    int status = runner_call_alone(runner);
    if (status || (status = runner_place(runner, GUARDED, POISON_B)) ||
        (status = repeat(runner, repeats + 1, ungated)))
        return status;
    if (example_can_vary(runner->workspace) && (status = call_on_other_input(runner, ungated)))
        return status;
    return call_in_other_places(runner);
}
