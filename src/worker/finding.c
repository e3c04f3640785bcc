#include "worker/finding.h"

#include <inttypes.h>

#include "base/text.h"

char *finding_stray_write(const struct mismatch *mismatch, const char *name)
{
    const uint64_t bytes = mismatch->before ? mismatch->before : mismatch->after;
    return text_format("wrote %" PRIu64 " byte%s %s of %s", bytes, text_plural(bytes),
                       mismatch->before ? "before the start" : "past the end", name);
}

/* An unsigned word in hex, a signed one in decimal, and a float as its bits and its value. */
static char *spell_word(enum assay_type type, uint64_t bits)
{
    const struct assay_format format = assay_format_of(type);
    const unsigned unused = 64 - 8 * format.size;
    if (format.is_signed && !format.exponent)
        return text_format("%" PRId64, (int64_t)(bits << unused) >> unused);
    char *text = text_format("0x%0*" PRIx64, 2 * (int)format.size, bits);
    if (format.exponent)
        text_append(&text, " (%.*g)", 2 + (int)((format.fraction + 1) * 0.30103),
                    assay_decode(type, bits));
    return text;
}

static void append_place(char **text, const struct assay_buffer *buffer, uint64_t element)
{
    uint64_t place[ASSAY_MAX_RANK];
    const unsigned rank = buffer->rank < ASSAY_MAX_RANK ? buffer->rank : ASSAY_MAX_RANK;
    for (unsigned d = rank; d--; element /= buffer->shape[d] + !buffer->shape[d])
        place[d] = element % (buffer->shape[d] + !buffer->shape[d]);
    for (unsigned d = 0; d < rank; d++)
        text_append(text, "%s%" PRIu64, d ? ", " : " (at ", place[d]);
    text_append(text, ")");
}

char *finding_wrong_words(const struct mismatch *mismatch, const struct assay_buffer *buffer,
                          const uint8_t *expected)
{
    const bool is_input = buffer->use == ASSAY_IN;
    const size_t word = assay_type_size(buffer->type);
    char *want = spell_word(buffer->type, assay_load_bits(expected + mismatch->first * word, word));
    char *got = spell_word(buffer->type, mismatch->got);
    char *text = text_format("%s%s[%" PRIu64 "]", is_input ? "changed an input: " : "",
                             buffer->name, mismatch->first);
    if (buffer->rank > 1 && !buffer->unordered)
        append_place(&text, buffer, mismatch->first);
    else if (buffer->per_item > 1)
        text_append(&text, " (item %" PRIu64 ")", mismatch->first / buffer->per_item);
    text_append(&text, ": expected %s, got %s; %" PRIu64 " of %zu wrong", want, got,
                mismatch->wrong, buffer->count);
    free(want);
    free(got);

    if (!is_input && mismatch->unwritten == mismatch->wrong)
        text_append(&text, ", never written");
    else if (!is_input && mismatch->unwritten)
        text_append(&text, ", %" PRIu64 " of them never written", mismatch->unwritten);
    if (mismatch->worst > 1)
        text_append(&text, "; the worst error is %.3g, and its bound %.3g",
                    (double)mismatch->worst * mismatch->worst_bound, (double)mismatch->worst_bound);
    return text;
}
