/* A file of keys, one a line. A line ends in LF, in CRLF, or with the file. */
#include "kernels/murmur/rounds.h"
#include "suites/murmur/keys.h"

struct span {
    const uint8_t *at;
    size_t size;
};

static bool starts_with(const struct assay_job *job, const char *mark, size_t size)
{
    return job->file_size >= size && memcmp(job->file, mark, size) == 0;
}

/* The file, less a UTF-8 byte-order mark. */
static struct span text_of(const struct assay_job *job)
{
    size_t mark = starts_with(job, "\xef\xbb\xbf", 3) ? 3 : 0;
    return (struct span){job->file + mark, job->file_size - mark};
}

/* Takes the first line off a text that is not empty, and returns it without its ending. */
static inline struct span take_line(struct span *text)
{
    const uint8_t *newline = memchr(text->at, '\n', text->size);
    struct span line = {text->at, newline ? (size_t)(newline - text->at) : text->size};
    size_t taken = line.size + (newline != NULL);
    *text = (struct span){text->at + taken, text->size - taken};
    if (newline && line.size && newline[-1] == '\r')
        line.size--;
    return line;
}

/* The first lines, while there is room left and they fit in it. */
static struct column lines_within(struct span text, size_t room)
{
    struct column column = {0, 0};
    while (text.size && column.bytes < room) {
        size_t length = take_line(&text).size;
        if (length > room - column.bytes)
            break;
        column.count++;
        column.bytes += length;
    }
    return column;
}

const char *lines_fit(const struct assay_job *job, struct column *column)
{
    if (starts_with(job, "\xff\xfe\0\0", 4) || starts_with(job, "\0\0\xfe\xff", 4))
        return "the file of keys is UTF-32 text; save it as UTF-8";
    if (starts_with(job, "\xff\xfe", 2) || starts_with(job, "\xfe\xff", 2))
        return "the file of keys is UTF-16 text; save it as UTF-8";
    if (job->file_size && !memchr(job->file, '\n', job->file_size) &&
        memchr(job->file, '\r', job->file_size - 1))
        return "the file's lines end in CR alone; save it with LF or CRLF";

    const struct column pass = lines_within(text_of(job), SIZE_MAX);
    *column = pass;
    if (job->whole_file || job->size == pass.bytes)
        return NULL;
    if (!pass.bytes)
        return "the file's keys hold no bytes, so they cannot fill a size";

    const size_t passes = job->size / pass.bytes;
    if (passes > (UINT64_C(1) << 48) / pass.count)
        return "filling this size from the file would take more keys than fit in memory";
    *column = lines_within(text_of(job), job->size % pass.bytes);
    column->count += passes * pass.count;
    column->bytes += passes * pass.bytes;
    return NULL;
}

/* Fills the rest of the column with copies of the first pass over the file. */
static void repeat_pass(const struct assay_job *job, struct column pass, bool with_keys)
{
    const struct assay_buffer offsets = job->buffer[MURMUR_OFFSETS];
    const struct assay_keys keys = murmur_keys(job);
    SUITE_PARALLEL_FOR(assay_bytes(&offsets))
    for (size_t first = pass.count; first < offsets.count; first += pass.count) {
        const size_t start = first / pass.count * pass.bytes;
        for (size_t j = 0; j < pass.count && first + j < offsets.count; j++)
            keys_set_offset(&offsets, first + j, start + murmur_offset(&keys, j));
    }
    if (with_keys) {
        struct assay_job rest = {.file = keys.bytes, .file_size = pass.bytes};
        assay_declare(&rest, 0, NULL, ASSAY_IN, ASSAY_U8, keys.size - pass.bytes)->data =
            ASSAY_DATA(job, MURMUR_KEYS, uint8_t) + pass.bytes;
        assay_load_bytes(&rest);
    }
}

void lines_write(const struct assay_job *job, bool with_keys)
{
    const struct assay_buffer *offsets = &job->buffer[MURMUR_OFFSETS];
    const size_t room = job->buffer[MURMUR_KEYS].count;
    struct span text = text_of(job);
    struct column done = {0, 0};

    while (text.size && done.count < job->items) {
        struct span line = take_line(&text);
        if (line.size > room - done.bytes) /* the file has changed since it was planned */
            line.size = room - done.bytes;
        if (with_keys)
            memcpy(ASSAY_DATA(job, MURMUR_KEYS, uint8_t) + done.bytes, line.at, line.size);
        keys_set_offset(offsets, done.count++, done.bytes);
        done.bytes += line.size;
    }
    keys_set_offset(offsets, done.count, done.bytes);
    if (done.count && done.count < job->items)
        repeat_pass(job, done, with_keys);
}
