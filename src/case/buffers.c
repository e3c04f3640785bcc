#include "case/buffers.h"

#include <math.h>

#include "case/workload.h"

/* The most elements in a buffer: more than any machine holds, yet few enough that sums of sizes
 * cannot overflow. */
#define MOST_WORDS ((size_t)1 << 54)

static int check_stock(const struct assay_buffer *buffer)
{
    const struct assay_stock stock = buffer->stock;
    const bool is_ordered = stock.spread == ASSAY_NORMAL  ? stock.b >= 0
                            : stock.spread == ASSAY_WHOLE ? ceil(stock.a) <= floor(stock.b)
                                                          : stock.a <= stock.b;
    if (!buffer->count || !stock.spread ||
        ((unsigned)stock.spread <= ASSAY_WHOLE && is_ordered && isfinite(stock.b - stock.a)))
        return 0;
    return fail("%s cannot be drawn with the bounds %g and %g", buffer->name, stock.a, stock.b);
}

static int check_output(const struct assay_job *job, const struct assay_buffer *buffer)
{
    const int slot = buffer->length ? job_slot(job, buffer->length) : -1;
    const struct assay_buffer *length = slot < 0 ? NULL : &job->buffer[slot];
    if (buffer->length &&
        (!length || !buffer_is_written(length) || length->count != 1 || length->length ||
         length->unordered || assay_format_of(length->type).exponent))
        return fail("the length of %s must be an output of one integer", buffer->name);
    if ((buffer->length || buffer->unordered) && buffer->count % buffer_item(buffer))
        return fail("%s is not whole items of %u", buffer->name, buffer->per_item);
    return buffer->constant ? fail("%s is constant, so it cannot be an output", buffer->name) : 0;
}

static bool is_amount(double amount)
{
    return amount >= 0 && amount < 1e24;
}

int buffers_settle(struct assay_job *job, bool has_signature)
{
    unsigned outputs = 0;
    unsigned constants = 0;
    unsigned varying = 0;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        struct assay_buffer *buffer = &job->buffer[i];
        if (buffer->use == ASSAY_ABSENT)
            continue;
        if (!buffer->name || (unsigned)buffer->use > ASSAY_INOUT ||
            (unsigned)buffer->type >= ASSAY_TYPE_COUNT)
            return fail("its plan gives buffer %d no name, or an unknown use or type", i);
        if (buffer->count > MOST_WORDS)
            return fail("buffer '%s' cannot fit in memory", buffer->name);
        if ((buffer_is_read(buffer) && check_stock(buffer)) ||
            (buffer_is_written(buffer) && check_output(job, buffer)))
            return -1;
        if (!buffer_is_written(buffer) ||
            (!has_signature && !assay_format_of(buffer->type).is_signed))
            buffer->tolerance = (struct assay_tolerance){};
        outputs += buffer_is_written(buffer);
        constants += buffer->constant;
        varying += buffer_is_read(buffer) && !buffer->constant;
    }
    if (!is_amount(job->flops) || !is_amount(job->bytes_read) || !is_amount(job->bytes_written) ||
        (unsigned)job->math > ASSAY_MATH_I8)
        return fail("its FLOPs or its traffic are no possible amount, or its `math` is unknown");
    if (constants && !varying)
        return fail("all of its inputs are constant, so `prepare` could do the whole work");
    return outputs ? 0 : fail("its plan has no output to check");
}
