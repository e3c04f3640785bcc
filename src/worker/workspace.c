#include "worker/workspace.h"

#include <sys/param.h>

#include "base/checksum.h"
#include "base/number.h"
#include "worker/trace.h"

/* Neither of the variants' patterns, so that an output which the reference fails to write shows. */
#define POISON_REFERENCE 0x7ff96996U

struct span workspace_span(const struct assay_buffer *buffer, uint8_t *data)
{
    return (struct span){
        .data = data,
        .size = assay_bytes(buffer),
        .before = GUARD,
        .after = GUARD,
        .word = (unsigned)assay_type_size(buffer->type),
        .is_real = buffer->type == ASSAY_F32 || buffer->type == ASSAY_F64,
        .tolerance = buffer->tolerance,
    };
}

/* Takes room for a buffer at *end of the arena, and returns where its data starts. */
static uint8_t *take_room(const struct side *side, const struct assay_job *job, int i, size_t *end)
{
    size_t word = assay_type_size(job->buffer[i].type);
    size_t start = *end + GUARD + job->misalign / word * word;
    *end = roundup(start + assay_bytes(&job->buffer[i]) + GUARD, GUARD);
    return side->arena && *end <= side->capacity ? side->arena + start : NULL;
}

/* Returns the size that the arena needs; the pointers hold only where it has that size. */
static size_t arrange(struct side *side, const struct assay_job *job, bool originals_only)
{
    size_t end = 0;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        side->initial[i] = buffer_is_read(&job->buffer[i]) ? take_room(side, job, i, &end) : NULL;
        side->expected[i] =
            buffer_is_written(&job->buffer[i]) ? take_room(side, job, i, &end) : NULL;
    }
    side->work_arena = side->arena && end <= side->capacity ? side->arena + end : NULL;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++)
        side->work[i] =
            job->buffer[i].use && !originals_only ? take_room(side, job, i, &end) : NULL;
    return end;
}

static void release_arena(struct side *side)
{
    if (side->arena)
        side->device->ops->release(side->device, side->arena);
    side->arena = NULL;
    side->capacity = 0;
}

static int lay_out(struct side *side, const struct assay_job *job, bool originals_only)
{
    size_t size = arrange(side, job, originals_only);
    if (size <= side->capacity)
        return 0;
    release_arena(side);
    size = roundup(size, (size_t)1 << 20);
    if (!(side->arena = side->device->ops->allocate(side->device, size)))
        return -1;
    side->capacity = size;
    arrange(side, job, originals_only);
    return 0;
}

struct assay_job workspace_job(const struct workspace *workspace, uint8_t *const *data)
{
    struct assay_job job = workspace->job;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++)
        job.buffer[i].data = data[i];
    return job;
}

static void fill_random(uint8_t *bytes, size_t size, uint64_t draw, unsigned stream)
{
    const size_t words = size / 8;
#pragma omp parallel for schedule(static) if (size >= PARALLEL_BYTES)
    for (size_t i = 0; i < words; i++) {
        uint64_t word = assay_random(draw, stream, i);
        memcpy(bytes + 8 * i, &word, 8);
    }
    uint64_t last = assay_random(draw, stream, words);
    memcpy(bytes + 8 * words, &last, size % 8);
}

static void generate(const struct workspace *workspace, const struct assay_job *job)
{
    for (unsigned i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        const struct assay_buffer *buffer = &job->buffer[i];
        if (buffer_is_read(buffer))
            fill_random(buffer->data, assay_bytes(buffer), job->draw, i);
    }
    if (workspace->suite->fill)
        workspace->suite->fill(job);
}

static void make_input(const struct workspace *workspace)
{
    uint8_t *data[ASSAY_MAX_BUFFERS];
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++)
        data[i] =
            workspace->host.initial[i] ? workspace->host.initial[i] : workspace->host.expected[i];
    const struct assay_job job = workspace_job(workspace, data);
    if (job.file)
        workspace->suite->load(&job);
    else
        generate(workspace, &job);
}

static void make_expected(struct workspace *workspace)
{
    const struct side *host = &workspace->host;
    uint8_t *data[ASSAY_MAX_BUFFERS];
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        data[i] = host->expected[i] ? host->expected[i] : host->initial[i];
        struct span span = workspace_span(&workspace->job.buffer[i], data[i]);
        span.poison = POISON_REFERENCE;
        if (host->expected[i])
            host->device->ops->prepare(host->device, &span, host->initial[i]);
    }
    const struct assay_job job = workspace_job(workspace, data);
    uint64_t started = number_now();
    workspace->suite->reference(&job);
    workspace->reference_time = (double)(number_now() - started);
}

int workspace_load(struct workspace *workspace, const struct workload *workload,
                   const struct assay_job *job, bool originals_only)
{
    char *name = case_name(workload, NULL);
    if (workspace->name && strcmp(workspace->name, name) == 0) {
        free(name);
        return 0;
    }
    workspace_forget(workspace);
    if (lay_out(&workspace->host, job, originals_only)) {
        free(name);
        return -1;
    }
    workspace->name = name;
    workspace->suite = workload->suite->about;
    workspace->job = *job;

    trace_push("input");
    make_input(workspace);
    trace_pop();
    trace_push("reference");
    make_expected(workspace);
    trace_pop();
    return 0;
}

/* Copies those buffers that both lists have. */
static int copy_buffers(const struct workspace *workspace, uint8_t *const *to, uint8_t *const *from)
{
    struct device *gpu = workspace->gpu.device;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        if (to[i] && from[i] &&
            gpu->ops->copy(gpu, to[i], from[i], assay_bytes(&workspace->job.buffer[i])))
            return -1;
    }
    return 0;
}

int workspace_upload(struct workspace *workspace)
{
    if (workspace->gpu.loaded)
        return 0;
    trace_push("upload");
    int status = lay_out(&workspace->gpu, &workspace->job, false) ||
                 copy_buffers(workspace, workspace->gpu.expected, workspace->host.expected);
    uint64_t started = number_now();
    status = status || copy_buffers(workspace, workspace->gpu.initial, workspace->host.initial);
    workspace->upload_time = (double)(number_now() - started);
    trace_pop();
    workspace->gpu.loaded = !status;
    return status ? -1 : 0;
}

int workspace_put_decoy(struct workspace *workspace, struct side *side)
{
    if (!workspace->holds_decoy) {
        struct assay_job job = workspace_job(workspace, workspace->host.work);
        job.draw = ~job.draw;
        generate(workspace, &job);
        workspace->holds_decoy = true;
    }
    if (side == &workspace->host)
        return 0;
    uint8_t *inputs[ASSAY_MAX_BUFFERS];
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++)
        inputs[i] = side->initial[i] ? side->work[i] : NULL;
    return copy_buffers(workspace, inputs, workspace->host.work);
}

uint64_t workspace_checksum(const struct workspace *workspace, uint8_t *const *data)
{
    enum { PIECE = 1 << 20 };
    uint64_t whole = 0;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        const struct assay_buffer *buffer = &workspace->job.buffer[i];
        if (!buffer_is_written(buffer))
            continue;
        const size_t size = assay_bytes(buffer);
        uint64_t sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum) if (size >= PARALLEL_BYTES)
        for (size_t begin = 0; begin < size; begin += PIECE)
            sum += checksum_share(data[i], begin, MIN(begin + PIECE, size));
        whole = 3 * whole + sum;
    }
    return whole;
}

void workspace_forget(struct workspace *workspace)
{
    free(workspace->name);
    *workspace = (struct workspace){.host = workspace->host, .gpu = workspace->gpu};
    workspace->gpu.loaded = false;
}

static void close_side(struct side *side)
{
    release_arena(side);
    if (side->device)
        side->device->close(side->device);
}

void workspace_close(struct workspace *workspace)
{
    workspace_forget(workspace);
    close_side(&workspace->host);
    close_side(&workspace->gpu);
}
