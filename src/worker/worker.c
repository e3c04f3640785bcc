#include "worker/worker.h"

#include "base/machine.h"
#include "report/fields.h"
#include "worker/ceiling.h"
#include "worker/diagnose.h"
#include "worker/emit.h"
#include "worker/measure.h"
#include "worker/trace.h"

#ifdef _OPENMP
#include <omp.h>
#endif

/* Past the first, check makes one call, with no warm-up or second poison. So it does past the
 * second on the host, where such cases are most of its time, unless it is to repeat them. Past the
 * third it leaves out exact allocations, which are slow to make. */
#define HUGE_BYTES ((uint64_t)1 << 30)
#define LARGE_BYTES ((uint64_t)16 << 20)
#define EXACT_BYTES ((uint64_t)256 << 10)

static void announce(struct worker *worker, const char *phase, bool waits)
{
    worker->phase = phase;
    if (worker->announce)
        worker->announce(worker->context, phase, waits);
}

static json_t *answer(const char *outcome, const char *message)
{
    return json_pack("{ss so*}", "outcome", outcome, "message",
                     message ? text_json(message) : NULL);
}

static json_t *machine_error(void)
{
    json_t *reply = answer("error", error_text());
    json_object_set_new(reply, "machine", json_true());
    return reply;
}

/* Tells a call that failed from one that took the GPU with it. */
static json_t *variant_error(struct worker *worker, struct device *device)
{
    char *message = text_format("%s%s%s", error_text(), *worker->phase ? " " : "", worker->phase);
    json_t *reply = answer(device->ops->drain(device) ? "crash" : "error", message);
    free(message);
    return reply;
}

static int check_guarded(struct worker *worker, struct runner *runner, unsigned repeats)
{
    struct round first = {.samples = 1,
                          .gated = !trace_is_profiled() &&
                                   !variant_list_has(&worker->ungated, runner->variant)};
    const bool spared = runner->side == &runner->workspace->host && !repeats;
    const bool once = runner->job.size > (spared ? LARGE_BYTES : HUGE_BYTES);
    int status = once ? 0 : runner_warm(runner);
    if (status || (status = runner_place(runner, GUARDED, POISON_A)) ||
        (status = runner_round(runner, &first)))
        return status;
    if (first.gate_failed)
        LIST_ADD(&worker->ungated, runner->variant);
    if (once || (status = runner_place(runner, GUARDED, POISON_B)))
        return status;
    return runner_round(
        runner, &(struct round){.samples = repeats < ROUND_SAMPLES ? repeats + 1 : ROUND_SAMPLES});
}

static int check_placed(struct worker *worker, struct runner *runner, enum placement placement,
                        const char *phase)
{
    announce(worker, phase, false);
    int status = runner_place(runner, placement, POISON_A);
    return status ? status : runner_call(runner);
}

static int check(struct worker *worker, struct runner *runner, unsigned repeats)
{
    const struct traffic traffic = job_traffic(&runner->job);
    bool has_input = false;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++)
        has_input |= buffer_is_read(&runner->job.buffer[i]);

    int status = check_guarded(worker, runner, repeats);
    if (!status && has_input && runner->job.size < FENCED_SIZE) {
        status =
            check_placed(worker, runner, FENCE_AFTER,
                         "only where an unmapped page follows the input: it reads past the input");
        if (!status)
            status = check_placed(
                worker, runner, FENCE_BEFORE,
                "only where an unmapped page precedes the input: it reads before the input");
    }
    if (!status && traffic.buffers <= EXACT_BYTES)
        status = check_placed(worker, runner, EXACT,
                              "only where each buffer is an allocation of its exact size");
    return status;
}

/* A wrong answer in the warm-up must not keep the case from being profiled. */
static int profile(struct runner *runner, const char *name)
{
    if (runner_warm(runner) < 0 || runner_place(runner, GUARDED, POISON_A))
        return -1;
    runner->isolated = true;
    runner->range = name;
    return runner_call(runner);
}

static bool has_mode(const json_t *order, const char *mode)
{
    return strcmp(member_text(order, "mode"), mode) == 0;
}

static int call_variant(struct worker *worker, struct runner *runner, const json_t *order,
                        json_t *row)
{
    if (has_mode(order, "time"))
        return measure(runner, json_is_true(json_object_get(order, "once")), row);
    if (has_mode(order, "check"))
        return check(worker, runner,
                     (unsigned)json_integer_value(json_object_get(order, "repeats")));
    if (has_mode(order, "profile"))
        return profile(runner, member_text(order, "case"));

    int status = runner_place(runner, GUARDED, POISON_A) ? -1 : runner_call(runner);
    return status < 0 || runner_fetch(runner) ? -1 : status;
}

static int emit(struct worker *worker, uint8_t *const *data, const json_t *order)
{
    const struct assay_job job = workspace_job(&worker->workspace, data);
    announce(worker, "while its output was written", true);
    return emit_outputs(worker->output, &job, json_is_true(json_object_get(order, "hex")));
}

static json_t *wrong_answer(struct worker *worker, struct runner *runner)
{
    struct device *device = runner->side->device;
    announce(worker, "while a wrong answer was examined", false);
    struct diagnosis diagnosis = diagnose(runner);
    json_t *reply = answer(device->ops->drain(device) ? "crash" : "wrong", diagnosis.message);
    json_object_set_new(reply, "cause", json_string(diagnosis.cause));
    free(diagnosis.message);
    return reply;
}

static json_t *try_variant(struct worker *worker, const struct assay_variant *variant,
                           const json_t *order)
{
    struct runner runner;
    json_t *row = json_object();
    json_t *reply;
    int status = runner_open(&runner, &worker->workspace, variant);
    struct device *device = runner.side->device;
    if (!status)
        status = call_variant(worker, &runner, order, row);

    if (status < 0 || device->ops->drain(device))
        reply = variant_error(worker, device);
    else if (has_mode(order, "emit") && emit(worker, worker->workspace.host.work, order))
        reply = machine_error();
    else if (status == WRONG)
        reply = wrong_answer(worker, &runner);
    else
        reply = json_pack("{ss sO}", "outcome", "right", "row", row);

    runner_close(&runner);
    json_decref(row);
    if (status)
        workspace_forget(&worker->workspace);
    return reply;
}

static json_t *serve_case(struct worker *worker, const json_t *order)
{
    struct workspace *workspace = &worker->workspace;
    struct workload workload;
    struct assay_job job;
    const struct assay_variant *variant =
        case_parse(worker->registry, worker->input, member_text(order, "case"), &workload);
    if (!variant || workload_plan(&workload, &job))
        return machine_error();
    job.arg = variant->arg;
    const char *declined = variant->declines ? variant->declines(&job) : NULL;
    struct device *device =
        variant->where == ASSAY_CUDA ? workspace->gpu.device : workspace->host.device;
    if (declined || !device)
        return answer("skipped", declined ? declined : "there is no GPU");
    job.arg = 0;

    const bool reference_only = has_mode(order, "emit") && variant == &reference_variant;
    announce(worker, "while the input and the reference's answer were made", false);
    if (workspace_load(workspace, &workload, &job, reference_only) ||
        (variant->where == ASSAY_CUDA && workspace_upload(workspace)))
        return machine_error();
    if (reference_only)
        return emit(worker, workspace->host.expected, order) ? machine_error()
                                                             : answer("right", NULL);

    announce(worker, "", false);
    if (variant->setup && !variant_list_has(&worker->set_up, variant)) {
        int status = variant->setup();
        if (status ? device->ops->explain("setup", status) : device->ops->drain(device))
            return variant_error(worker, device);
        LIST_ADD(&worker->set_up, variant);
    }
    return try_variant(worker, variant, order);
}

static json_t *vouch(struct worker *worker, const char *name)
{
    const struct suite *suite = registry_suite(worker->registry, name);
    if (!suite)
        return machine_error();
    announce(worker, "while the reference was held to known answers", false);
    const char *differs = suite->about->vouch ? suite->about->vouch() : NULL;
    return answer(differs ? "wrong" : "right", differs);
}

json_t *worker_serve(struct worker *worker, const json_t *order)
{
    const char *name = member_text(order, "case");
    if (has_mode(order, "vouch"))
        return vouch(worker, name);
    if (has_mode(order, "profile"))
        return serve_case(worker, order);
    trace_push(name);
    json_t *reply = serve_case(worker, order);
    trace_pop();
    return reply;
}

int worker_open(struct worker *worker, int gpu, json_t *about)
{
#ifdef _OPENMP
    omp_set_num_threads(machine_cores());
#endif
    struct workspace *workspace = &worker->workspace;
    workspace->host.device = device_open_host();
    int status = gpu < 0 ? 0 : device_open_gpu(gpu, &workspace->gpu.device, about);

    double empty;
    if (!status && workspace->gpu.device && !trace_is_profiled() &&
        !(status = ceiling_empty_kernel(workspace->gpu.device, &empty)))
        json_object_set_new(about, "empty_kernel_time", json_real(empty));
    return status;
}

void worker_close(struct worker *worker)
{
    workspace_close(&worker->workspace);
    free(worker->set_up.at);
    free(worker->ungated.at);
}
