#include "worker/worker.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/fp_mode.h"
#include "plugin/description.h"
#include "plugin/python.h"
#include "plugin/registry.h"
#include "worker/ceiling.h"
#include "worker/leftovers.h"
#include "worker/phase.h"
#include "worker/serve_case.h"
#include "worker/trace.h"

static struct answer load(struct worker *worker, const struct order *order)
{
    phase_during(BLAME_SUITE, "while the plug-in was loaded");
    struct loaded loaded = {};
    const struct answer answer =
        registry_load(worker->registry, order->name, &order->words, &loaded)
            ? answer_of_error(HOOK_ERROR, BLAME_MACHINE)
            : (struct answer){.payload = description_write(&loaded)};
    json_decref(loaded.record);
    leftovers_save();
    return answer;
}

/* A refusal is answered as skipped. */
static struct answer plan(const struct worker *worker, const struct suite *suite,
                          const struct assay_job *given)
{
    /* A plan that indexes job->buffer itself, and too far, writes on what follows the buffers. */
    struct {
        struct assay_job job;
        struct assay_buffer spare[ASSAY_BUFFER_SLOTS];
    } room, untouched;
    const size_t rest = offsetof(struct assay_job, buffer) + sizeof room.job.buffer;
    memset(&room, 0, sizeof room);
    memcpy(&room.job, given, sizeof room.job);
    room.job.file = given->file ? worker->input->bytes : NULL;
    room.job.misuse = phase_misuse;
    room.job.suite = suite->about;
    memcpy(&untouched, &room, sizeof room);

    phase_during(BLAME_SUITE, "in the suite's plan hook");
    if (suite_plan(suite, &room.job))
        return answer_of_error(SKIPPED_CASE, BLAME_SUITE);
    /* Of what follows them, these are the plan's to set. */
    struct assay_job planned = room.job;
    room.job.flops = room.job.bytes_read = room.job.bytes_written = room.job.math = 0;
    memcpy(room.job.param_name, untouched.job.param_name, sizeof room.job.param_name);
    for (size_t at = rest; at < sizeof room; at++) {
        if (((const char *)&room)[at] != ((const char *)&untouched)[at])
            assay_buffer_at(&untouched.job,
                            ASSAY_BUFFER_SLOTS + (long long)((at - rest) / sizeof *room.spare));
    }
    struct answer answer = {};
    packet_job(&answer.payload, &planned);
    return answer;
}

static struct answer vouch(const struct suite *suite)
{
    phase_during(BLAME_SUITE, "while the reference was held to known answers");
    const char *differs = suite->about->vouch();
    return differs ? answer_of(WRONG_ANSWER, BLAME_SUITE, text_copy(differs)) : (struct answer){};
}

static struct answer dispatch(struct worker *worker, const struct order *order)
{
    if (order->mode == MODE_LOAD)
        return load(worker, order);
    if (order->mode == MODE_PLAN || order->mode == MODE_VOUCH) {
        const struct suite *suite = registry_suite(worker->registry, order->name);
        if (!suite)
            return answer_of_error(HOOK_ERROR, BLAME_MACHINE);
        return order->mode == MODE_PLAN ? plan(worker, suite, &order->job) : vouch(suite);
    }
    if (order->mode == MODE_PROFILE)
        return serve_case(worker, order);
    trace_push(order->name);
    struct answer answer = serve_case(worker, order);
    trace_pop();
    return answer;
}

struct answer worker_serve(struct worker *worker, const struct order *order)
{
    struct answer answer = dispatch(worker, order);
    char *traceback = python_take_traceback();
    if (answer.result == HOOK_ERROR || answer.result == CRASH)
        answer.traceback = traceback;
    else
        free(traceback);
    fp_mode_reset();
    leftovers_restore();
    return answer;
}

int worker_set_output_aside(void)
{
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return output;
}

int worker_open(struct worker *worker, int gpu, json_t *about)
{
    struct device **device = worker->workspace.device;
    if (!device[ON_HOST])
        device[ON_HOST] = device_open_host();
    int status = gpu < 0 ? 0 : device_open_gpu(gpu, &device[ON_GPU], about);

    double empty;
    if (!status && device[ON_GPU] && !trace_is_profiled() &&
        !(status = ceiling_empty_kernel(device[ON_GPU], &empty)))
        json_object_set_new(about, "empty_kernel_time", json_real(empty));
    python_use_gpu(device[ON_GPU] ? gpu : -1);
    leftovers_save();
    return status;
}

void worker_close(struct worker *worker)
{
    workspace_close(&worker->workspace);
    free(worker->set_up.at);
}
