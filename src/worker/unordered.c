#include "worker/unordered.h"

#include "base/checksum.h"
#include "case/buffers.h"
#include "worker/finding.h"

/* Buffers whose items move together, like the columns of a table. The exact ones come first, so
 * that rounding decides the order only among rows that are otherwise alike. */
struct table {
    const struct assay_job *job;
    uint8_t *const *data;
    size_t rows;
    unsigned columns;
    unsigned slot[ASSAY_BUFFER_SLOTS];
};

static size_t item_bytes(const struct assay_buffer *buffer)
{
    return buffer_item(buffer) * assay_type_size(buffer->type);
}

/* The same for any order of the rows. */
static uint64_t hash_rows(const struct table *table)
{
    uint64_t sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum) if (table->rows >= PARALLEL_BYTES / 32)
    for (size_t row = 0; row < table->rows; row++) {
        uint64_t hash = 0;
        for (unsigned c = 0; c < table->columns; c++) {
            const size_t size = item_bytes(&table->job->buffer[table->slot[c]]);
            hash =
                assay_random(hash, 0, checksum_of(table->data[table->slot[c]] + row * size, size));
        }
        sum += hash;
    }
    return sum;
}

static int compare_elements(enum assay_type type, uint64_t a, uint64_t b)
{
    const double x = assay_decode(type, a);
    const double y = assay_decode(type, b);
    if (isnan(x) != isnan(y))
        return isnan(x) ? 1 : -1;
    return x < y ? -1 : x > y ? 1 : (a > b) - (a < b);
}

static int compare_rows(const void *first, const void *second, void *context)
{
    const struct table *table = context;
    int order = 0;
    for (unsigned c = 0; c < table->columns && !order; c++) {
        const struct assay_buffer *buffer = &table->job->buffer[table->slot[c]];
        const size_t word = assay_type_size(buffer->type);
        const uint8_t *a =
            table->data[table->slot[c]] + *(const size_t *)first * item_bytes(buffer);
        const uint8_t *b =
            table->data[table->slot[c]] + *(const size_t *)second * item_bytes(buffer);
        for (size_t at = 0; at < item_bytes(buffer) && !order; at += word)
            order = compare_elements(buffer->type, assay_load_bits(a + at, word),
                                     assay_load_bits(b + at, word));
    }
    return order;
}

/* The rows' numbers, in the order of their values. */
static size_t *sort_rows(struct table *table)
{
    size_t *order = must(malloc((table->rows + 1) * sizeof *order));
    for (size_t row = 0; row < table->rows; row++)
        order[row] = row;
    qsort_r(order, table->rows, sizeof *order, compare_rows, table);
    return order;
}

static uint8_t *sorted_column(const struct table *table, const size_t *order, unsigned slot)
{
    const size_t size = item_bytes(&table->job->buffer[slot]);
    uint8_t *column = must(malloc(table->rows * size + 1));
    for (size_t row = 0; row < table->rows; row++)
        memcpy(column + row * size, table->data[slot] + order[row] * size, size);
    return column;
}

static char *compare_sorted(const struct workspace *workspace, const struct example *example,
                            struct table *got, struct table *expected, float *worst)
{
    size_t *got_order = sort_rows(got);
    size_t *expected_order = sort_rows(expected);
    char *message = NULL;
    for (unsigned c = 0; c < got->columns && !message; c++) {
        const unsigned slot = got->slot[c];
        struct assay_buffer buffer = workspace->job.buffer[slot];
        struct span span = workspace_span(workspace, slot, sorted_column(got, got_order, slot));
        uint8_t *right = sorted_column(expected, expected_order, slot);
        struct mismatch mismatch = {};
        buffer.count = example->valid[slot];
        span.tolerance = example->tolerance[slot];
        span.poison = match_pattern(POISON_A, span.type);
        match_words(&span, right, 0, assay_bytes(&buffer), &mismatch);
        mismatch.unwritten = 0; /* sorting has moved the poison */
        *worst = fmaxf(*worst, mismatch.worst);
        if (mismatch.wrong) {
            char *words = finding_wrong_words(&mismatch, &buffer, right);
            message = text_format("once both are sorted, %s", words);
            free(words);
        }
        free(span.data);
        free(right);
    }
    free(got_order);
    free(expected_order);
    return message;
}

static bool move_together(const struct assay_buffer *a, const struct assay_buffer *b)
{
    return a->unordered && b->unordered && a->count / buffer_item(a) == b->count / buffer_item(b) &&
           strcmp(a->length ? a->length : "", b->length ? b->length : "") == 0;
}

/* The table that buffer i is the first of, in the order of slots; else one with no columns. */
static struct table table_from(const struct assay_job *job, const struct example *example,
                               unsigned i, uint8_t *const *data)
{
    struct table table = {.job = job, .data = data};
    for (unsigned k = 0; k < i && job->buffer[i].unordered; k++) {
        if (move_together(&job->buffer[i], &job->buffer[k]))
            return table;
    }
    for (int tolerant = 0; tolerant < 2 && job->buffer[i].unordered; tolerant++) {
        table.rows = example->valid[i] / buffer_item(&job->buffer[i]);
        for (unsigned k = i; k < ASSAY_BUFFER_SLOTS; k++) {
            if (move_together(&job->buffer[i], &job->buffer[k]) &&
                match_is_tolerant(example->tolerance[k]) == tolerant)
                table.slot[table.columns++] = k;
        }
    }
    return table;
}

void unordered_hash(const struct workspace *workspace, struct example *example)
{
    for (unsigned i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        const struct table table =
            table_from(&workspace->job, example, i, example->expected[ON_HOST].buffer);
        example->row_hash[i] = table.columns ? hash_rows(&table) : 0;
    }
}

char *unordered_compare(const struct workspace *workspace, const struct example *example,
                        uint8_t *const *got, float *worst)
{
    char *message = NULL;
    for (unsigned i = 0; i < ASSAY_BUFFER_SLOTS && !message; i++) {
        struct table table = table_from(&workspace->job, example, i, got);
        struct table expected = table;
        expected.data = example->expected[ON_HOST].buffer;
        if (table.columns && hash_rows(&table) != example->row_hash[i])
            message = compare_sorted(workspace, example, &table, &expected, worst);
    }
    return message;
}
