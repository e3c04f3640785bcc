/* Takes the place of the GPU in the program assay-simulated, so that the worker's logic for GPUs is
 * tested where there is none.
 *
 * Its memory and comparisons are the host's. Its clock moves only when something is launched, so
 * its times are the same on any machine. Their noise is like an H100's: the timer has a step of
 * 32 ns, and events add 2.4 µs and up to 0.4 µs more. $SEED picks the noise. Recording slows a
 * kernel named "large_grid". */
#include "simulated_gpu.h"

#include <math.h>

#include "device/device.h"

enum {
    STEP_NS = 32,
    KERNEL_NOISE_NS = 60,
    GAP_NS = 1000, /* between two launches */
    EVENTS_NS = 2400,
    EVENTS_WANDER_NS = 400, /* from one process to the next */
    RECORDING_NS = 1500,
    MEGAHERTZ = 1980,
    BYTES_PER_NS = 3000, /* twice as many from a warm cache */
    FLOPS_PER_NS = 50000,
};

static struct {
    uint64_t seed, draws;
    double now, started;
    bool is_recorded, in_call;
    call_list calls;
} gpu;

/* From 0 up to 1. */
static double noise(uint64_t i)
{
    return (double)(assay_random(gpu.seed, 0, i) >> 11) * 0x1p-53;
}

static uint64_t read_timer(void)
{
    return (uint64_t)(gpu.now / STEP_NS) * STEP_NS;
}

static void launch(const char *name, double time, unsigned local_memory)
{
    struct launch record = {.name = name, .start = read_timer(), .local_memory = local_memory};
    gpu.now += time + KERNEL_NOISE_NS * (noise(++gpu.draws) - 0.5);
    if (gpu.is_recorded && name && strcmp(name, "large_grid") == 0)
        gpu.now += RECORDING_NS;
    record.end = read_timer();
    gpu.now += GAP_NS;
    if (gpu.in_call)
        LIST_ADD(&gpu.calls.at[gpu.calls.count - 1], record);
}

static int mark(struct device *device, unsigned index, enum mark which)
{
    struct sample *sample = &device->round->sample[index];
    gpu.in_call = gpu.is_recorded && device->round->timed && which == MARK_START;
    if (gpu.in_call)
        LIST_ADD(&gpu.calls, (launch_list){});
    if (which == MARK_START || which == MARK_FINISH_START) {
        gpu.started = (double)read_timer();
        return 0;
    }
    gpu.now += EVENTS_NS - GAP_NS + EVENTS_WANDER_NS * noise(0);
    *(which == MARK_STOP ? &sample->time : &sample->finish_time) =
        (double)read_timer() - gpu.started;
    sample->megahertz = MEGAHERTZ;
    return 0;
}

static int record(struct device *, bool on)
{
    gpu.is_recorded = on;
    return 0;
}

static call_list take_calls(struct device *)
{
    const call_list calls = gpu.calls;
    gpu.calls = (call_list){};
    return calls;
}

static bool saw_one_stream(void)
{
    calls_free(&gpu.calls);
    gpu.calls = (call_list){};
    return true;
}

/* Shape 1 is the fastest. */
static int move(struct device *device, unsigned shape, const void *, size_t read, void *,
                size_t written)
{
    const struct round *round = device->round;
    const double rate =
        round && round->warm && round->warm->count ? 2 * BYTES_PER_NS : BYTES_PER_NS;
    launch("move", (shape == 1 ? 1000 : 1500) + (double)(read + written) / rate, 0);
    return 0;
}

static int compute(struct device *, enum assay_math, unsigned way, unsigned loops, double *flops)
{
    *flops = way ? 0 : 1e3 * loops * FLOPS_PER_NS;
    if (!way)
        launch("compute", 1e3 * loops, 0);
    return 0;
}

static int read_clock(struct device *, double *megahertz)
{
    *megahertz = MEGAHERTZ;
    return 0;
}

static int end(struct device *device)
{
    device->round = NULL;
    return 0;
}

static int fill_shared(struct device *, enum shared_fill, unsigned)
{
    return 0;
}

static int start_hog(struct device *, unsigned, unsigned, double)
{
    return 0;
}

static int stop_hog(struct device *, unsigned)
{
    return 0;
}

int device_open_gpu(int index, struct device **opened, json_t *about)
{
    static struct CUstream_st stream = {launch};
    static struct device_ops ops;
    const char *seed = getenv("SEED");
    gpu.seed = seed ? strtoull(seed, NULL, 10) : 0;

    struct device *device = *opened = device_open_host();
    ops = *device->ops;
    ops.mark = mark;
    ops.end = end;
    ops.clock = read_clock;
    ops.fill_shared = fill_shared;
    ops.start_hog = start_hog;
    ops.stop_hog = stop_hog;
    ops.record = record;
    ops.take_calls = take_calls;
    ops.saw_one_stream = saw_one_stream;
    ops.move = move;
    ops.compute = compute;
    device->ops = &ops;
    device->is_gpu = true;
    device->stream = &stream;
    device->resolution = STEP_NS;
    device->patience = INFINITY;
    device->top_megahertz = MEGAHERTZ;
    device->move_shapes = 3;
    json_object_update_new(about,
                           json_pack("{si s{si ss ss si} sI}", "count", 1, "device", "index", index,
                                     "name", "Simulated GPU", "uuid", "GPU-0", "timer_step",
                                     STEP_NS, "free_memory", (json_int_t)1 << 32));
    return 0;
}
