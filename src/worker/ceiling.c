#include "worker/ceiling.h"

#include "worker/sample.h"
#include "worker/trace.h"

/* Enough to rank the shapes; the best is then measured afresh, so luck does not flatter it. */
enum { SAMPLES_A_SHAPE = 5 };

/* Kernels that move this many bytes vary far less, and get half as many samples. */
enum { STEADY_BYTES = 128 << 20 };

/* A short probe tells how many loops make a peak's kernel last this long. */
#define PEAK_NS 1e6
enum { PROBE_LOOPS = 64 };

/* A kernel that only moves bytes or, where `loops` is set, only computes. */
struct mover {
    struct device *device;
    unsigned shape; /* or the way to compute */
    const void *from;
    void *to;
    struct traffic traffic;
    struct spans warm; /* what it moves, where that is to be in the L2 */
    enum assay_math math;
    unsigned loops;
    double flops; /* a result */
};

static int move(struct mover *mover)
{
    struct device *device = mover->device;
    if (mover->loops)
        return device->ops->compute(device, mover->math, mover->shape, mover->loops, &mover->flops);
    return device->ops->move(device, mover->shape, mover->from, mover->traffic.read, mover->to,
                             mover->traffic.written);
}

static int take_round(void *context, struct round *round)
{
    struct mover *mover = context;
    struct device *device = mover->device;
    round->warm = &mover->warm;
    int status = device->ops->begin(device, round);
    for (unsigned sample = 0; sample < round->samples && !status; sample++)
        status = device->ops->mark(device, sample, MARK_START) || move(mover) ||
                 device->ops->mark(device, sample, MARK_STOP);
    return device->ops->end(device) || status ? -1 : 0;
}

static int time_mover(struct mover *mover, size_t most, double *time)
{
    struct samples samples = {
        .device = mover->device, .take = take_round, .context = mover, .most = most, .gated = true};
    if (move(mover) || samples_take(&samples))
        return -1;
    *time = samples.median;
    return 0;
}

static int time_fastest(struct mover *mover, double *time)
{
    const bool is_steady = mover->traffic.read + mover->traffic.written >= STEADY_BYTES;
    unsigned best = 0;
    double best_time = INFINITY;
    for (mover->shape = 0; mover->shape < mover->device->move_shapes; mover->shape++) {
        if (time_mover(mover, is_steady ? (SAMPLES_A_SHAPE + 1) / 2 : SAMPLES_A_SHAPE, time))
            return -1;
        if (*time < best_time) {
            best = mover->shape;
            best_time = *time;
        }
    }
    mover->shape = best;
    return time_mover(mover, is_steady ? LEAST_SAMPLES / 2 : MOST_SAMPLES, time);
}

/* A suite may state more traffic than its buffers hold. The same share of each is then moved. */
static int time_memory(const struct workspace *workspace, double *time)
{
    const struct traffic held = job_traffic(&workspace->job);
    const double read = job_bytes_read(&workspace->job);
    const double written = job_bytes_written(&workspace->job);
    const struct arena *work = &workspace->work[ON_GPU];
    const struct arena *initial =
        held.read ? &workspace->own.initial[ON_GPU] : &workspace->own.expected[ON_GPU];
    const double passes =
        fmax(1, fmax(read / fmax((double)(held.read ? held.read : held.written), 1),
                     written / fmax((double)held.buffers, 1)));
    struct mover mover = {
        .device = workspace->device[ON_GPU],
        .from = initial->base,
        .to = work->base,
        .traffic = {.read = (uint64_t)(read / passes), .written = (uint64_t)(written / passes)}};
    if (workspace->is_warm)
        mover.warm = (struct spans){2,
                                    {{.data = initial->base, .size = mover.traffic.read},
                                     {.data = work->base, .size = mover.traffic.written}}};
    double empty = 0;
    if (time_fastest(&mover, time) || (passes > 1 && ceiling_empty_kernel(mover.device, &empty)))
        return -1;
    *time = rint(empty + fmax(*time - empty, 0) * passes);
    return 0;
}

static enum assay_math math_of(const struct assay_job *job)
{
    static const enum assay_math of_type[ASSAY_TYPE_COUNT] = {
        [ASSAY_U8] = ASSAY_MATH_I8,     [ASSAY_I8] = ASSAY_MATH_I8,
        [ASSAY_F32] = ASSAY_MATH_F32,   [ASSAY_F64] = ASSAY_MATH_F64,
        [ASSAY_F16] = ASSAY_MATH_F16,   [ASSAY_BF16] = ASSAY_MATH_BF16,
        [ASSAY_F8E4M3] = ASSAY_MATH_F8, [ASSAY_F8E5M2] = ASSAY_MATH_F8};
    for (int i = 0; i < ASSAY_BUFFER_SLOTS && !job->math; i++) {
        if (job->buffer[i].use)
            return of_type[job->buffer[i].type];
    }
    return job->math;
}

/* In FLOP/s, or 0 where the card has no known way, or its driver cannot compile one. */
static double measure_peak(struct device *gpu, enum assay_math math)
{
    double best = 0;
    for (unsigned way = 0;; way++) {
        struct mover mover = {.device = gpu, .shape = way, .math = math, .loops = PROBE_LOOPS};
        double time;
        if (move(&mover))
            return 0;
        if (!mover.flops)
            return best;
        if (time_mover(&mover, SAMPLES_A_SHAPE, &time))
            return 0;
        mover.loops = (unsigned)fmax(1, PROBE_LOOPS * PEAK_NS / fmax(time, 1000));
        if (time_mover(&mover, LEAST_SAMPLES, &time))
            return 0;
        best = fmax(best, 1e9 * mover.flops / time);
    }
}

int ceiling_measure(struct workspace *workspace)
{
    const struct assay_job *job = &workspace->job;
    const enum assay_math math = math_of(job);
    struct ceiling *ceiling = &workspace->ceiling;
    trace_push("ceiling");
    const int status = time_memory(workspace, &ceiling->memory_time);
    if (!status && job->flops > 0 && !workspace->peaks[math])
        workspace->peaks[math] = measure_peak(workspace->device[ON_GPU], math);
    trace_pop();
    ceiling->peak = job->flops > 0 ? workspace->peaks[math] : 0;
    ceiling->time = job->flops <= 0 ? ceiling->memory_time
                    : ceiling->peak
                        ? fmax(ceiling->memory_time, rint(1e9 * job->flops / ceiling->peak))
                        : 0;
    return status;
}

int ceiling_empty_kernel(struct device *gpu, double *time)
{
    return time_mover(&(struct mover){.device = gpu}, LEAST_SAMPLES, time);
}
