/* What a signature stands for in one workload. */
#include <math.h>

#include "plugin/signature.h"

/* No machine holds so many elements, and a double counts them exactly. */
#define MOST_ELEMENTS 0x1p52

/* Where no stock is named. Integers stay small, so that sums and products of them do not wrap. */
static struct assay_stock usual_stock(enum assay_type type)
{
    const struct assay_format format = assay_format_of(type);
    if (format.exponent)
        return (struct assay_stock){ASSAY_NORMAL, 0, 1};
    return (struct assay_stock){ASSAY_WHOLE, format.is_signed ? -100 : 0, 100};
}

static unsigned axes_of(const struct operand *operand)
{
    unsigned axes = 0;
    for (unsigned d = 0; d < operand->rank; d++)
        axes |= formula_variables(&operand->shape[d]);
    return axes;
}

/* An axis alone is 0 only where its range says so. But a formula such as n/2 can come to 0 unasked,
 * and may only where one of its axes has the limit ">= 0". */
static bool may_be_empty(const struct signature *signature, const struct formula *dimension)
{
    bool may = dimension->count == 1;
    for (unsigned i = 0; i < signature->variables.count; i++)
        may |= formula_variables(dimension) >> i & 1 && signature->limits[i].has_min &&
               !signature->limits[i].min;
    return may;
}

static int declare(const struct signature *signature, const struct operand *operand,
                   const double *values, struct assay_job *job, struct assay_buffer *buffer)
{
    const size_t type_size = assay_type_size(job->type);
    *buffer = (struct assay_buffer){.name = operand->name,
                                    .use = operand->use,
                                    .type = operand->is_generic ? job->type : operand->type,
                                    .rank = operand->rank,
                                    .constant = operand->constant,
                                    .length = *operand->length ? operand->length : NULL,
                                    .unordered = operand->unordered,
                                    .judged = operand->judged};
    double count = 1;
    double per_item = 1;
    for (unsigned d = 0; d < operand->rank; d++) {
        const double length = formula_value(&operand->shape[d], values, type_size, true);
        if (!(length >= !may_be_empty(signature, &operand->shape[d]) && length == floor(length)))
            return fail("dimension %u of %s would be %g", d, operand->name, length);
        count *= length;
        per_item *= d ? length : 1;
        if (length > MOST_ELEMENTS || count > MOST_ELEMENTS)
            return fail("%s cannot fit in memory", operand->name);
        buffer->shape[d] = (size_t)length;
    }
    buffer->count = (size_t)count;
    if (operand->unordered || *operand->length) {
        if (per_item > UINT32_MAX)
            return fail("an item of %s has too many elements", operand->name);
        buffer->per_item = (unsigned)per_item;
    }
    if (operand->use != ASSAY_OUT)
        buffer->stock =
            !operand->has_stock
                ? usual_stock(buffer->type)
                : (struct assay_stock){operand->spread,
                                       formula_value(&operand->stock[0], values, type_size, false),
                                       formula_value(&operand->stock[1], values, type_size, false)};
    return 0;
}

/* An input's dimensions that share no axis with the output are summed over, as k is in a matrix
 * product; and so are its elements where it has more than the output along the same axes. */
static uint64_t count_terms(const struct signature *signature, const struct assay_job *job,
                            unsigned output)
{
    const unsigned kept = axes_of(&signature->operand[output]);
    const size_t outputs = job->buffer[output].count;
    double most = 1;
    for (unsigned i = 0; i < signature->count; i++) {
        const struct operand *input = &signature->operand[i];
        double terms = 1;
        if (input->use == ASSAY_OUT || i == output)
            continue;
        for (unsigned d = 0; d < input->rank; d++) {
            const unsigned axes = formula_variables(&input->shape[d]);
            terms *= axes && !(axes & kept) ? (double)job->buffer[i].shape[d] : 1;
        }
        most = fmax(
            most, fmax(terms, outputs ? floor((double)job->buffer[i].count / (double)outputs) : 1));
    }
    return (uint64_t)most;
}

int signature_plan(const struct signature *signature, const struct assay_suite *about,
                   struct assay_job *job)
{
    const struct assay_tolerance given = about->tolerance;
    double values[ASSAY_MAX_PARAMS];
    for (unsigned i = 0; i < signature->variables.count; i++)
        values[i] = assay_value_real(job->param[i]);
    for (unsigned i = 0; i < signature->count; i++) {
        if (declare(signature, &signature->operand[i], values, job, &job->buffer[i]))
            return -1;
    }

    /* A tolerance is for the floats, where there are any: an index beside them must be exact. */
    bool has_floats = false;
    for (unsigned i = 0; i < signature->count; i++)
        has_floats |=
            job->buffer[i].use != ASSAY_IN && assay_format_of(job->buffer[i].type).exponent;
    for (unsigned i = 0; i < signature->count; i++) {
        struct assay_buffer *buffer = &job->buffer[i];
        job->items = buffer->count > job->items ? buffer->count : job->items;
        buffer->terms = buffer->use == ASSAY_IN ? 0 : count_terms(signature, job, i);
        if (buffer->use == ASSAY_IN || signature->operand[i].exact ||
            (has_floats && !assay_format_of(buffer->type).exponent))
            continue;
        buffer->tolerance = given;
        buffer->automatic = true;
    }

    const size_t type_size = assay_type_size(job->type);
    job->flops = formula_value(&signature->flops, values, type_size, false);
    job->math = about->math;
    job->bytes_read = formula_value(&signature->bytes_read, values, type_size, false);
    job->bytes_written = formula_value(&signature->bytes_written, values, type_size, false);
    return 0;
}
