#include "worker/emit.h"

#include <errno.h>

#include "base/file.h"
#include "case/workload.h"
#include "device/match.h"

/* printf would be ten times slower than the rest of the command together. */
static int write_hex(int fd, const struct assay_buffer *buffer)
{
    const unsigned word = (unsigned)assay_type_size(buffer->type);
    const unsigned per_item = buffer->per_item ? buffer->per_item : 1;
    char text[1 << 16];
    size_t length = 0;
    for (size_t i = 0, in_item = 0; i < buffer->count; i++) {
        uint64_t bits = match_load((const uint8_t *)buffer->data + i * word, word);
        for (unsigned digit = 2 * word; digit--;)
            text[length++] = "0123456789abcdef"[bits >> 4 * digit & 15];
        bool is_last = i + 1 == buffer->count;
        in_item = in_item + 1 == per_item || is_last ? 0 : in_item + 1;
        text[length++] = in_item ? ' ' : '\n';
        if (length + 32 < sizeof text && !is_last)
            continue;
        if (file_write_all(fd, text, length))
            return -1;
        length = 0;
    }
    return 0;
}

int emit_outputs(int fd, const struct assay_job *job, bool hex)
{
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        const struct assay_buffer *buffer = &job->buffer[i];
        if (buffer_is_written(buffer) &&
            (hex ? write_hex(fd, buffer) : file_write_all(fd, buffer->data, assay_bytes(buffer))))
            return errno == EPIPE ? 0 : fail("cannot write the output: %s", strerror(errno));
    }
    return 0;
}
