#include "worker/workspace.h"

#include <sys/param.h>

#include "worker/phase.h"

static void release(const struct workspace *workspace, enum side side, struct arena *arena)
{
    if (arena->base)
        workspace->device[side]->ops->release(workspace->device[side], arena->base);
    *arena = (struct arena){};
}

static void release_example(const struct workspace *workspace, struct example *example)
{
    for (enum side side = 0; side < SIDES; side++) {
        release(workspace, side, &example->initial[side]);
        release(workspace, side, &example->expected[side]);
    }
}

static void release_all(struct workspace *workspace)
{
    release_example(workspace, &workspace->own);
    release_example(workspace, &workspace->other);
    for (enum side side = 0; side < SIDES; side++)
        release(workspace, side, &workspace->work[side]);
}

void workspace_forget(struct workspace *workspace)
{
    free(workspace->name);
    workspace->name = NULL;
    workspace->own.made = workspace->other.made = false;
    workspace->ceiling = (struct ceiling){};
    workspace->transfer_time = 0;
}

void workspace_take(struct workspace *workspace, const struct workload *workload,
                    const struct assay_job *job, bool lean, const struct assay_variant *stand_in)
{
    char *name = case_name(workload, NULL);
    if (workspace->name && strcmp(workspace->name, name) == 0 && workspace->stand_in == stand_in) {
        free(name);
        return;
    }
    workspace_forget(workspace);
    /* The arenas have each grown to the most that any workload needed of them. */
    if (lean || workspace->lean)
        release_all(workspace);
    workspace->name = name;
    workspace->suite = workload->suite->about;
    workspace->job = *job;
    workspace->job.misuse = phase_misuse;
    workspace->special = workload_special(workload);
    workspace->is_warm = workload_is_warm(workload);
    workspace->lean = lean;
    workspace->stand_in = stand_in;

    bool any_is_judged = false;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++)
        any_is_judged |= job->buffer[i].judged && buffer_is_written(&job->buffer[i]);
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        struct assay_buffer *buffer = &workspace->job.buffer[i];
        buffer->judged = workspace->suite->judge && buffer_is_written(buffer) &&
                         (buffer->judged || !any_is_judged);
        buffer->unordered &= buffer_is_written(buffer) && !buffer->judged;
    }
}

void workspace_close(struct workspace *workspace)
{
    free(workspace->waiting.at);
    free(workspace->pageable);
    workspace_forget(workspace);
    release_all(workspace);
    for (enum side side = 0; side < SIDES; side++) {
        if (workspace->device[side])
            workspace->device[side]->close(workspace->device[side]);
    }
}

int workspace_lay_out(const struct workspace *workspace, enum side side, struct arena *arena,
                      bool (*holds)(const struct assay_buffer *buffer))
{
    const struct assay_job *job = &workspace->job;
    size_t start[ASSAY_BUFFER_SLOTS];
    size_t end = 0;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        const size_t word = assay_type_size(job->buffer[i].type);
        start[i] = end + GUARD + job->misalign / word * word;
        if (holds(&job->buffer[i]))
            end = roundup(start[i] + assay_bytes(&job->buffer[i]) + GUARD, GUARD);
    }
    if (end > arena->capacity) {
        struct device *device = workspace->device[side];
        release(workspace, side, arena);
        if (!(arena->base = device->ops->allocate(device, roundup(end, (size_t)1 << 20))))
            return -1;
        arena->capacity = roundup(end, (size_t)1 << 20);
    }
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++)
        arena->buffer[i] = holds(&job->buffer[i]) ? arena->base + start[i] : NULL;
    return 0;
}

static bool is_present(const struct assay_buffer *buffer)
{
    return buffer->use != ASSAY_ABSENT;
}

int workspace_make_room(struct workspace *workspace, enum side side)
{
    return workspace_lay_out(workspace, side, &workspace->work[side], is_present);
}

int workspace_upload(const struct workspace *workspace, enum side side, const struct arena *to,
                     pid_t process, const struct arena *from)
{
    struct device *device = workspace->device[side];
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (to->buffer[i] &&
            device->ops->upload(device, to->buffer[i], (struct origin){process, from->buffer[i]},
                                assay_bytes(&workspace->job.buffer[i])))
            return -1;
    }
    return 0;
}

struct assay_job workspace_job(const struct workspace *workspace, uint8_t *const *data,
                               uint64_t draw)
{
    struct assay_job job = workspace->job;
    job.draw = draw;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++)
        job.buffer[i].data = data[i];
    return job;
}

struct span workspace_span(const struct workspace *workspace, unsigned i, uint8_t *data)
{
    const struct assay_buffer *buffer = &workspace->job.buffer[i];
    return (struct span){
        .data = data,
        .size = assay_bytes(buffer),
        .before = GUARD,
        .after = GUARD,
        .word = (unsigned)assay_type_size(buffer->type),
        .type = buffer->type,
        .compared = assay_bytes(buffer),
        .index = i,
    };
}
