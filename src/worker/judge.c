#include "worker/judge.h"

#include "base/fp_mode.h"
#include "worker/phase.h"
#include "worker/unordered.h"

bool judge_is_needed(const struct assay_job *job)
{
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (job->buffer[i].unordered || job->buffer[i].judged)
            return true;
    }
    return false;
}

static struct assay_job job_with(const struct workspace *workspace, const struct example *example,
                                 const struct arena *outputs)
{
    uint8_t *data[ASSAY_BUFFER_SLOTS];
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++)
        data[i] =
            (buffer_is_written(&workspace->job.buffer[i]) ? outputs : &example->initial[ON_HOST])
                ->buffer[i];
    return workspace_job(workspace, data, example->draw);
}

char *judge_outputs(const struct workspace *workspace, const struct example *example, float *worst)
{
    char *wrong = unordered_compare(workspace, example, workspace->work[ON_HOST].buffer, worst);
    if (wrong || !workspace->suite->judge)
        return wrong;

    /* The hook has passed the reference's answer, so a crash now comes of the variant's. */
    const struct assay_job got = job_with(workspace, example, &workspace->work[ON_HOST]);
    const struct assay_job expected = job_with(workspace, example, &example->expected[ON_HOST]);
    const struct phase before =
        phase_during(phase_current().blame, "while the suite's judge hook read its output");
    const char *why = workspace->suite->judge(&got, &expected);
    fp_mode_reset();
    phase_enter(before);
    return why ? text_format("the suite's judge says: %s", why) : NULL;
}
