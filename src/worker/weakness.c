#include "worker/weakness.h"

static uint64_t word_at(const struct span *span, const uint8_t *data, size_t at)
{
    return data ? match_load(data + at, span->word) : 0;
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
        if (!match_tolerates(expected, want, got))
            return false;
        differs |= match_real(want, expected->word) != match_real(got, expected->word);
    }
    return differs;
}

static bool is_all_nan(const struct span *expected)
{
    for (size_t at = 0; at < expected->size; at += expected->word) {
        if (!isnan(match_real(word_at(expected, expected->data, at), expected->word)))
            return false;
    }
    return true;
}

static char *weakness_in(const struct span *expected, const uint8_t *initial, const char *name)
{
    if (!expected->is_real || !expected->size)
        return NULL;
    if (is_all_nan(expected))
        return text_format("the reference's %s is all NaN; give the suite valid inputs", name);
    if (would_pass(expected, NULL))
        return text_format("zeros would pass for all of %s; tighten its tolerance", name);
    if (initial && would_pass(expected, initial))
        return text_format("%s would pass if it were left as it is; tighten its tolerance", name);
    return NULL;
}

char *weakness_of(const struct workspace *workspace, const struct example *example)
{
    char *first = NULL;
    uint64_t weak_bytes = 0;
    for (unsigned i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        if (!buffer_is_written(&workspace->job.buffer[i]))
            continue;
        const struct span expected =
            workspace_span(workspace, i, example->expected[ON_HOST].buffer[i]);
        char *why = weakness_in(&expected, example->initial[ON_HOST].buffer[i],
                                workspace->job.buffer[i].name);
        weak_bytes += why ? expected.size : 0;
        if (why && !first)
            first = text_format("the check proves nothing: %s", why);
        free(why);
    }
    if (2 * weak_bytes >= job_traffic(&workspace->job).written)
        return first;
    free(first);
    return NULL;
}
