/* Pairwise coverage, order statistics and checksums. */
#include <math.h>

#include "base/checksum.h"
#include "base/stats.h"
#include "check/pairwise.h"
#include "tap.h"

static bool has_pair(const combination_list *rows, int a, size_t x, int b, size_t y)
{
    LIST_EACH(row, rows) {
        if (row->at[a] == x && row->at[b] == y)
            return true;
    }
    return false;
}

static bool covers(const combination_list *rows, const size_t *values, int factors)
{
    bool all = true;
    for (int a = 0; a < factors; a++) {
        LIST_EACH(row, rows)
            all &= row->at[a] < values[a];
        for (int b = 0; b < a; b++) {
            for (size_t n = 0; n < values[a] * values[b]; n++)
                all &= has_pair(rows, a, n / values[b], b, n % values[b]);
        }
    }
    return all;
}

static void test_pairwise(void)
{
    bool covered = true;
    bool few = true;
    for (uint64_t draw = 0; draw < 200; draw++) {
        const int factors = 2 + (int)(draw % (MAX_SLOTS - 1));
        size_t values[MAX_SLOTS];
        size_t widest = 0;
        for (int i = 0; i < factors; i++) {
            values[i] = 1 + assay_random(draw, 0, (uint64_t)i) % 9;
            widest = values[i] > widest ? values[i] : widest;
        }
        combination_list rows = pairwise(values, factors);
        covered &= covers(&rows, values, factors);
        few &= rows.count <= 2 * widest * widest;
        free(rows.at);
    }
    tap_ok(covered, "every pair of values stands in some row, for 200 shapes");
    tap_ok(few, "the rows are at most twice the square of the widest factor");
}

static void test_quantiles(void)
{
    double values[] = {40, 10, 30, 20};
    stats_sort(values, 4);
    tap_ok(stats_quantile(values, 4, 0) == 10 && stats_quantile(values, 4, 1) == 40,
           "the outer quantiles are the extremes");
    tap_ok(stats_quantile(values, 4, 0.5) == 25 && stats_quantile(values, 3, 0.5) == 20 &&
               stats_quantile(values, 1, 0.5) == 10,
           "the median of four values, of three and of one");
    tap_ok(stats_quantile(values, 4, 0.25) == 17.5, "a quantile between two values");
}

/* The chance that the true median lies within all but `outside` values at each end. */
static double coverage(size_t count, size_t outside)
{
    const double n = (double)count;
    double tail = 0;
    for (size_t i = 0; i <= outside; i++) {
        const double k = (double)i;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
    }
    return 1 - 2 * tail;
}

static void test_interval(void)
{
    static double ranks[1024];
    bool holds = true;
    bool tight = true;
    for (size_t count = 1; count <= COUNT_OF(ranks); count++) {
        double interval[2];
        ranks[count - 1] = (double)(count - 1);
        stats_interval(ranks, count, interval);
        const size_t outside = (size_t)interval[0];
        holds &= interval[0] + interval[1] == (double)(count - 1) &&
                 (count < 6 ? outside == 0 : coverage(count, outside) >= 0.95);
        tight &= coverage(count, outside + 2) < 0.95;
    }
    tap_ok(holds, "by the exact binomial, the interval holds the median 95 times in 100");
    tap_ok(tight, "and is at most one rank wider than it need be");
}

static void test_step(void)
{
    tap_ok(stats_step((double[]){3200, 3232, 4096, 0}, 4) == 32 &&
               stats_step((double[]){3072, 5120, 4096, 2000001}, 4) == 1024,
           "a timer's step is found from its times");
}

static void test_checksum(void)
{
    uint8_t bytes[600];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)assay_random(1, 0, i);
    bool adds_up = true;
    for (size_t size = 0; size < sizeof bytes; size++) {
        for (size_t cut = 0; cut <= size; cut += 8)
            adds_up &= checksum_share(bytes + 1, 0, cut) + checksum_share(bytes + 1, cut, size) ==
                       checksum_of(bytes + 1, size);
    }
    tap_ok(adds_up, "a checksum's shares add up to it, wherever they meet");
}

int main(void)
{
    test_pairwise();
    test_quantiles();
    test_interval();
    test_step();
    test_checksum();
    return tap_done();
}
