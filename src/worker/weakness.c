#include "worker/weakness.h"

static uint64_t word_at(const struct span *span, const uint8_t *data, size_t at)
{
    return data ? assay_load_bits(data + at, span->word) : 0;
}

/* Whether `idle`, or zeros where that is NULL, would pass for an answer that is something else. */
static bool would_pass(const struct span *expected, const uint8_t *idle)
{
    bool differs = false;
    for (size_t at = 0; at < expected->size; at += expected->word) {
        const uint64_t want = word_at(expected, expected->data, at);
        const uint64_t got = word_at(expected, idle, at);
        if (want == got)
            continue;
        if (!match_tolerates(expected, want, got, &(struct mismatch){}))
            return false;
        differs |= assay_decode(expected->type, want) != assay_decode(expected->type, got);
    }
    return differs;
}

static bool is_all_nan(const struct span *expected)
{
    for (size_t at = 0; at < expected->size; at += expected->word) {
        if (!isnan(assay_decode(expected->type, word_at(expected, expected->data, at))))
            return false;
    }
    return true;
}

static char *weakness_in(const struct span *expected, const char *name, bool cancels)
{
    if (!expected->size)
        return NULL;
    if (is_all_nan(expected))
        return text_format("the reference's %s is all NaN; give the suite valid inputs", name);
    /* A sum that has cancelled is zero, to within the rounding of its terms. */
    if (cancels || !match_is_tolerant(expected->tolerance))
        return NULL;
    if (would_pass(expected, NULL))
        return text_format("zeros would pass for all of %s; tighten its tolerance", name);
    return NULL;
}

char *weakness_of(const struct workspace *workspace, const struct example *example)
{
    /* Its maker has found none. */
    if (example->is_only_on_gpu)
        return NULL;
    char *first = NULL;
    uint64_t weak_bytes = 0;
    uint64_t all_bytes = 0;
    for (unsigned i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (!buffer_is_written(&workspace->job.buffer[i]) || workspace->job.buffer[i].judged)
            continue;
        struct span expected = workspace_span(workspace, i, example->expected[ON_HOST].buffer[i]);
        expected.size = example->valid[i] * expected.word;
        expected.tolerance = example->tolerance[i];
        all_bytes += expected.size;
        const char *name = workspace->job.buffer[i].name;
        const uint8_t *initial = example->initial[ON_HOST].buffer[i];
        /* However small a share of the bytes it is, a kernel could leave this update out. */
        if (initial && !example->cancels[i] && match_is_tolerant(expected.tolerance) &&
            !is_all_nan(&expected) && would_pass(&expected, initial)) {
            free(first);
            return text_format("the check proves nothing: %s would pass if it were left as it is; "
                               "tighten its tolerance",
                               name);
        }
        char *why = weakness_in(&expected, name, example->cancels[i]);
        weak_bytes += why ? expected.size : 0;
        if (why && !first)
            first = text_format("the check proves nothing: %s", why);
        free(why);
    }
    if (2 * weak_bytes >= all_bytes)
        return first;
    free(first);
    return NULL;
}
