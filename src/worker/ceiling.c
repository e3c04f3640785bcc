#include "worker/ceiling.h"

#include "worker/sample.h"
#include "worker/trace.h"

/* Enough to rank the shapes; the best is then measured afresh, so luck does not flatter it. */
enum { SAMPLES_A_SHAPE = 5 };

struct mover {
    struct device *device;
    unsigned shape;
    const void *from;
    void *to;
    struct traffic traffic;
};

static int move(const struct mover *mover)
{
    return mover->device->ops->move(mover->device, mover->shape, mover->from, mover->traffic.read,
                                    mover->to, mover->traffic.written);
}

static int take_round(void *context, struct round *round)
{
    const struct mover *mover = context;
    struct device *device = mover->device;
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
    unsigned best = 0;
    double best_time = INFINITY;
    for (mover->shape = 0; mover->shape < mover->device->move_shapes; mover->shape++) {
        if (time_mover(mover, SAMPLES_A_SHAPE, time))
            return -1;
        if (*time < best_time) {
            best = mover->shape;
            best_time = *time;
        }
    }
    mover->shape = best;
    return time_mover(mover, MOST_SAMPLES, time);
}

int ceiling_measure(const struct workspace *workspace, double *time)
{
    struct mover mover = {.device = workspace->device[ON_GPU],
                          .from = workspace->own.initial[ON_GPU].base,
                          .to = workspace->work[ON_GPU].base,
                          .traffic = job_traffic(&workspace->job)};
    trace_push("ceiling");
    int status = time_fastest(&mover, time);
    trace_pop();
    return status;
}

int ceiling_empty_kernel(struct device *gpu, double *time)
{
    return time_mover(&(struct mover){.device = gpu}, LEAST_SAMPLES, time);
}
