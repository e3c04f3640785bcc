#include "worker/finding.h"

#include <inttypes.h>

#include "base/text.h"

char *finding_stray_write(const struct mismatch *mismatch, const char *name)
{
    const uint64_t bytes = mismatch->before ? mismatch->before : mismatch->after;
    return text_format("wrote %" PRIu64 " byte%s %s of %s", bytes, bytes == 1 ? "" : "s",
                       mismatch->before ? "before the start" : "past the end", name);
}

static char *spell_word(const struct span *span, uint64_t bits)
{
    char *text = text_format("0x%0*" PRIx64, 2 * (int)span->word, bits);
    if (span->is_real)
        text_append(&text, " (%.*g)", span->word == 4 ? 9 : 17, match_real(bits, span->word));
    return text;
}

char *finding_wrong_words(const struct mismatch *mismatch, const struct assay_buffer *buffer,
                          const struct span *span, const uint8_t *expected)
{
    const bool is_input = buffer->use == ASSAY_IN;
    char *want = spell_word(span, match_load(expected + mismatch->first * span->word, span->word));
    char *got = spell_word(span, mismatch->got);
    char *text = text_format("%s%s[%" PRIu64 "]", is_input ? "changed an input: " : "",
                             buffer->name, mismatch->first);
    if (buffer->per_item > 1)
        text_append(&text, " (item %" PRIu64 ")", mismatch->first / buffer->per_item);
    text_append(&text, ": expected %s, got %s; %" PRIu64 " of %zu wrong", want, got,
                mismatch->wrong, buffer->count);
    free(want);
    free(got);

    if (!is_input && mismatch->unwritten == mismatch->wrong)
        text_append(&text, ", never written");
    else if (!is_input && mismatch->unwritten)
        text_append(&text, ", %" PRIu64 " of them never written", mismatch->unwritten);
    return text;
}
