#include "worker/diagnose.h"

#include "worker/causes.h"
#include "worker/leftovers.h"
#include "worker/phase.h"

/* Takes the message. */
static struct answer wrong(enum cause cause, char *message)
{
    struct answer answer = answer_of(WRONG_ANSWER, BLAME_VARIANT, message);
    answer.cause = cause;
    return answer;
}

/* Takes the message, which says what is wrong with an output. */
static struct answer find_cause(struct runner *runner, char *message)
{
    const enum cause cause = causes_find(runner, &message);
    return wrong(cause, message);
}

static struct answer describe(struct runner *runner)
{
    const struct finding *finding = &runner->finding;
    const struct mismatch *mismatch = &finding->mismatch;
    const unsigned i = finding->index;
    if (finding->fp_mode)
        return wrong(CAUSE_FP_MODE, leftovers_word_fp_mode(finding->fp_mode));
    if (mismatch->before || mismatch->after)
        return wrong(mismatch->before ? CAUSE_WRITES_BEFORE : CAUSE_WRITES_AFTER,
                     finding_stray_write(mismatch, i == SCRATCH ? "the scratch"
                                                                : runner->job.buffer[i].name));
    if (!mismatch->wrong)
        return find_cause(runner, text_copy(*finding->verdict
                                                ? finding->verdict
                                                : "its output changed after the call had ended"));

    const struct assay_buffer *buffer = &runner->job.buffer[i];
    const struct example *example = runner->example;
    struct assay_buffer counted = *buffer;
    counted.count = buffer->use == ASSAY_IN ? buffer->count : example->valid[i];
    const struct arena *right = buffer->use == ASSAY_IN ? example->initial : example->expected;
    char *message = finding_wrong_words(mismatch, &counted, right[ON_HOST].buffer[i]);
    return buffer->use == ASSAY_IN ? wrong(CAUSE_CHANGES_INPUT, message)
                                   : find_cause(runner, message);
}

struct answer diagnose(struct runner *runner)
{
    struct answer answer = describe(runner);
    /* A stray write or a changed input needs no further calls, but its replay needs the hog. */
    if (runner->hog_limit > 0)
        text_append(&answer.message, "; it showed under contention");
    runner->hog_limit = 0;
    return answer;
}

/* An error that took the GPU with it comes of a variant's kernel, whichever call reported it. Any
 * other is the variant's only where its hook returned it. */
struct answer diagnose_error(struct device *device, int status)
{
    char *message = text_copy(error_text());
    if (device->ops->drain(device))
        return phase_failure(CRASH, message);
    return status == HOOK_FAILED ? phase_failure(HOOK_ERROR, message)
                                 : answer_of(HOOK_ERROR, BLAME_MACHINE, message);
}
