#include "worker/kernel_times.h"

#include <sys/param.h>

#include "base/stats.h"
#include "config.h"
#include "worker/trace.h"

/* Short kernels need many calls, since the timer is coarse beside them. */
#define RECORDED_NS 500e3
enum { FEWEST_CALLS = 3, MOST_CALLS = 64, MOST_LISTED = 64 };

/* Events wander by less than this, so a recorded call that is so much longer was slowed. */
#define SLOWED_NS 500

/* Events add less than this to a call's launches. The rest is a wait, as for the host. */
#define MOST_EVENTS_NS 5e3

/* The C++ runtime's, which comes with CUDA's. */
#ifdef HAVE_CUDA
char *demangle(const char *name, char *to, size_t *size, int *status) __asm__("__cxa_demangle");
#else
#define demangle(...) NULL
#endif

static json_t *name_json(const char *mangled)
{
    char *plain = strncmp(mangled, "_Z", 2) ? NULL : demangle(mangled, NULL, NULL, NULL);
    json_t *name = text_json(plain ? plain : mangled);
    free(plain);
    return name;
}

/* Of launch i of the typical call, over the calls that have the same one in that place. */
static double launch_time(const call_list *calls, const launch_list *typical, size_t i)
{
    double times[MOST_CALLS];
    size_t count = 0;
    LIST_EACH(call, calls) {
        if (call->count == typical->count && call->at[i].name &&
            strcmp(call->at[i].name, typical->at[i].name) == 0)
            times[count++] = (double)(call->at[i].end - call->at[i].start);
    }
    return stats_middle(times, count).mean;
}

/* The call whose time is nearest to that one. */
static const launch_list *typical_call(const call_list *calls, double time)
{
    const launch_list *typical = calls->at;
    LIST_EACH(call, calls) {
        if (fabs(launches_time(call) - time) < fabs(launches_time(typical) - time))
            typical = call;
    }
    return typical;
}

/* What recording added is taken from the gaps and memsets first, and then from the kernels. */
static void list_kernels(struct measurement *measurement, const call_list *calls, double recorded)
{
    const launch_list *typical = typical_call(calls, recorded);
    double busy = 0;
    for (size_t i = 0; i < typical->count; i++)
        busy += typical->at[i].name ? launch_time(calls, typical, i) : 0;
    const double scale = fmin(measurement->kernel_time / fmax(fmin(busy, recorded), 1), 1);
    json_t *kernels = json_array();
    unsigned local_memory = 0;
    size_t all = 0;
    LIST_EACH(launch, typical) {
        local_memory = MAX(local_memory, (unsigned)launch->local_memory);
        if (!launch->name || ++all > MOST_LISTED)
            continue;
        json_array_append_new(
            kernels,
            json_pack("{so sf s[iii] s[iii] si si si}", "name", name_json(launch->name), "time",
                      rint(scale * launch_time(calls, typical, (size_t)(launch - typical->at))),
                      "grid", launch->grid[0], launch->grid[1], launch->grid[2], "block",
                      launch->block[0], launch->block[1], launch->block[2], "registers",
                      launch->registers, "shared_memory", launch->shared_memory, "local_memory",
                      (int)launch->local_memory));
    }
    measurement->kernels = must(json_dumps(kernels, JSON_COMPACT));
    json_decref(kernels);
    if (local_memory)
        measurement_note(measurement,
                         "a kernel keeps %u bytes a thread in local memory: spilled registers, or "
                         "an array",
                         local_memory);
    if (all > MOST_LISTED)
        measurement_note(measurement, "of its %zu kernels, the first %d are listed", all,
                         MOST_LISTED);
}

/* `events` is the time of the same calls between their events. */
static void summarise(struct measurement *measurement, const call_list *calls, double events,
                      double step)
{
    double times[MOST_CALLS];
    for (size_t i = 0; i < calls->count; i++)
        times[i] = launches_time(&calls->at[i]);
    const struct middle middle = stats_middle(times, calls->count);
    if (middle.mean <= 0)
        return;
    /* Recording adds code to each block, and lengthens a memset. */
    const double cost = rint(events - measurement->time);
    if (cost > SLOWED_NS && cost < middle.mean && events - middle.mean < MOST_EVENTS_NS)
        measurement->recording_cost = cost;
    const double own = fmin(middle.mean - measurement->recording_cost, measurement->time);
    const double margin =
        stats_margin(middle, step, 1.96) + (measurement->recording_cost ? SLOWED_NS / 2. : 0);
    measurement->kernel_time = fmax(rint(own), 1);
    measurement->kernel_interval[0] = fmax(floor(own - margin), 1);
    measurement->kernel_interval[1] = fmax(ceil(own + margin), 1);
    list_kernels(measurement, calls, middle.mean);
}

int kernel_times_add(struct runner *runner, bool gated, struct measurement *measurement)
{
    struct device *gpu = runner->device;
    if (trace_is_profiled() ? fail("a profiler has CUPTI") : gpu->ops->record(gpu, true)) {
        measurement_note(measurement, "no kernel times: %s", error_text());
        return 0;
    }
    const size_t count = (size_t)fmin(FEWEST_CALLS + RECORDED_NS / measurement->time, MOST_CALLS);
    double events[MOST_CALLS];
    int status = 0;
    trace_push("kernel times");
    for (size_t i = 0; i < count && !status; i++) {
        struct round round = {.samples = 1, .timed = true, .gate = gated ? GATE_FULL : GATE_NONE};
        status = runner_round(runner, &round);
        events[i] = round.sample[0].time;
    }
    call_list calls = gpu->ops->take_calls(gpu);
    gpu->ops->record(gpu, false);
    trace_pop();
    if (!status && calls.at && calls.count == count)
        summarise(measurement, &calls, stats_middle(events, count).mean, gpu->resolution);
    else if (!status)
        measurement_note(measurement, "no kernel times: CUPTI's records are incomplete");
    calls_free(&calls);
    return status;
}
