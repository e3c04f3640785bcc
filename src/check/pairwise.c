#include "check/pairwise.h"

#include <sys/param.h>

#define UNSET SIZE_MAX

struct cover {
    const size_t *values;
    int factors;
    size_t widest;
    bool *covered;
};

static bool *pair(const struct cover *cover, int a, size_t x, int b, size_t y)
{
    size_t side = (size_t)cover->factors * cover->widest;
    size_t first = (size_t)a * cover->widest + x;
    size_t second = (size_t)b * cover->widest + y;
    return &cover->covered[MIN(first, second) * side + MAX(first, second)];
}

/* The value that covers the most new pairs; ties go round, so that no value is favoured. */
static size_t best_value(const struct cover *cover, const struct combination *row, int factor,
                         size_t turn)
{
    size_t best = 0;
    int best_gain = -1;
    for (size_t i = 0; i < cover->values[factor]; i++) {
        size_t value = (i + turn) % cover->values[factor];
        int gain = 0;
        for (int other = 0; other < cover->factors; other++)
            gain += row->at[other] != UNSET && !*pair(cover, factor, value, other, row->at[other]);
        if (gain > best_gain) {
            best = value;
            best_gain = gain;
        }
    }
    return best;
}

static void add_row_with(const struct cover *cover, combination_list *rows, int a, size_t x, int b,
                         size_t y)
{
    struct combination row;
    for (int factor = 0; factor < MAX_SLOTS; factor++)
        row.at[factor] = factor == a ? x : factor == b ? y : UNSET;
    for (int factor = 0; factor < cover->factors; factor++) {
        if (row.at[factor] == UNSET)
            row.at[factor] = best_value(cover, &row, factor, rows->count);
    }
    for (int i = 0; i < cover->factors; i++) {
        for (int j = 0; j < i; j++)
            *pair(cover, i, row.at[i], j, row.at[j]) = true;
    }
    LIST_ADD(rows, row);
}

combination_list pairwise(const size_t *values, int factors)
{
    struct cover cover = {.values = values, .factors = factors, .widest = 1};
    for (int factor = 0; factor < factors; factor++)
        cover.widest = MAX(cover.widest, values[factor]);
    size_t side = (size_t)factors * cover.widest;
    cover.covered = must(calloc(side * side + 1, sizeof *cover.covered));

    combination_list rows = {};
    for (int a = 0; a < factors; a++) {
        for (int b = a + 1; b < factors; b++) {
            for (size_t n = 0; n < values[a] * values[b]; n++) {
                if (!*pair(&cover, a, n / values[b], b, n % values[b]))
                    add_row_with(&cover, &rows, a, n / values[b], b, n % values[b]);
            }
        }
    }
    free(cover.covered);
    return rows;
}
