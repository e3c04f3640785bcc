/* Answers that are not word for word, and variants that prepare. */
#include <stdlib.h>

#include "assay.h"
#include "diary.h"

enum { RIGHT, DUPLICATES, MISPAIRS, MISCOUNTS, RARELY_WRONG, CHEATS, FAILS };

/* Keeps the positive elements, each with its place, starting from element `first`. */
static uint32_t keep_from(const struct assay_job *job, size_t first)
{
    const float *x = ASSAY_DATA(job, "x", float);
    const size_t n = assay_axis(job, "n");
    uint32_t count = 0;
    for (size_t step = 0; step < n; step++) {
        const size_t i = (first + step) % n;
        if (x[i] > 0) {
            ASSAY_DATA(job, "values", float)[count] = x[i];
            ASSAY_DATA(job, "places", uint32_t)[count++] = (uint32_t)i;
        }
    }
    return *ASSAY_DATA(job, "count", uint32_t) = count;
}

static void keep_in_order(const struct assay_job *job)
{
    keep_from(job, 0);
}

static int keep(const struct assay_job *job)
{
    static unsigned calls;
    const uint32_t count = keep_from(job, assay_random(calls++, 8, 0) % assay_axis(job, "n"));
    float *values = ASSAY_DATA(job, "values", float);
    uint32_t *places = ASSAY_DATA(job, "places", uint32_t);
    if (count < 3)
        return 0;
    const float first = values[0];
    values[2] *= 1 + 0x1p-23F; /* within the tolerance */
    if (job->arg == DUPLICATES || job->arg == MISPAIRS)
        values[0] = values[1];
    if (job->arg == DUPLICATES || (job->arg == RARELY_WRONG && calls % 20 == 0))
        places[0] = places[1];
    if (job->arg == MISPAIRS)
        values[1] = first;
    *ASSAY_DATA(job, "count", uint32_t) -= job->arg == MISCOUNTS;
    return 0;
}

/* The place of a largest element: the first, or for a variant the last. */
static void find_largest(const struct assay_job *job, bool takes_last)
{
    const int32_t *x = ASSAY_DATA(job, "x", int32_t);
    uint32_t best = 0;
    for (uint32_t i = 0; i < assay_axis(job, "n"); i++)
        best = x[i] > x[best] || (takes_last && x[i] == x[best]) ? i : best;
    *ASSAY_DATA(job, "place", uint32_t) = best;
    *ASSAY_DATA(job, "value", int32_t) = x[best];
}

static void find_first(const struct assay_job *job)
{
    find_largest(job, false);
}

static int find_last(const struct assay_job *job)
{
    static unsigned calls;
    find_largest(job, true);
    if (job->arg == RARELY_WRONG && ++calls % 20 == 0)
        *ASSAY_DATA(job, "place", uint32_t) = UINT32_MAX;
    *ASSAY_DATA(job, "value", int32_t) += job->arg == MISCOUNTS;
    return 0;
}

static const char *judge_place(const struct assay_job *got, const struct assay_job *expected)
{
    const uint32_t place = *ASSAY_DATA(got, "place", uint32_t);
    if (place >= assay_axis(got, "n") || getenv("HARSH_JUDGE"))
        return "the place is outside x";
    return ASSAY_DATA(got, "x", int32_t)[place] == *ASSAY_DATA(expected, "value", int32_t)
               ? NULL
               : "a larger element lies elsewhere";
}

/* What `prepare` packs: where the output was, and the weights or, for a cheat, the products. */
struct packed {
    int32_t *y;
    int32_t words[];
};

static void weigh(const struct assay_job *job)
{
    for (size_t i = 0; i < assay_axis(job, "n"); i++)
        ASSAY_DATA(job, "y", int32_t)
    [i] = ASSAY_DATA(job, "x", int32_t)[i] * ASSAY_DATA(job, "w", int32_t)[i];
}

static int pack(const struct assay_job *job, void **state)
{
    if (job->arg == FAILS)
        return assay_fail("the library gave status %d", 7);
    const size_t n = assay_axis(job, "n");
    struct packed *packed = *state = malloc(sizeof *packed + n * sizeof(int32_t));
    diary("prepare");
    packed->y = ASSAY_DATA(job, "y", int32_t);
    for (size_t i = 0; i < n; i++)
        packed->words[i] = ASSAY_DATA(job, "w", int32_t)[i] *
                           (job->arg == CHEATS ? ASSAY_DATA(job, "x", int32_t)[i] : 1);
    return 0;
}

static int weigh_packed(const struct assay_job *job)
{
    const struct packed *packed = job->state;
    for (size_t i = 0, n = assay_axis(job, "n"); i < n; i++)
        packed->y[i] =
            packed->words[i] * (job->arg == CHEATS ? 1 : ASSAY_DATA(job, "x", int32_t)[i]);
    return 0;
}

static void unpack(const struct assay_job *job)
{
    diary("release");
    free(job->state);
}

/* With `redrawn`, the weights differ from draw to draw. */
static void fill_weights(const struct assay_job *job)
{
    if (assay_value_of(job, "weights").word)
        ASSAY_DATA(job, "w", int32_t)[0] = (int32_t)(job->draw % 1000);
}

static const struct assay_suite suites[] = {
    {.name = "keep",
     .reference = keep_in_order,
     .signature = "x: f32[n] -> values: f32[count <= n] unordered, places: u32[count <= n] "
                  "unordered, count: u32; n <= 100000",
     .shapes = "n=1000"},
    {.name = "largest",
     .reference = find_first,
     .signature = "x: i32[n] ~ whole(0, 3) -> place: u32 judged, value: i32; n <= 100000",
     .shapes = "n=1000",
     .judge = judge_place},
    {.name = "weigh",
     .params = {{.name = "weights", .words = "kept,redrawn"}},
     .fill = fill_weights,
     .reference = weigh,
     .signature = "x: i32[n], w: const i32[n] -> y: i32[n]; n <= 100000",
     .shapes = "n=1000"},
};

#define PREPARED(title, manner) \
    {.suite = "weigh",          \
     .name = (title),           \
     .arg = (manner),           \
     .run = weigh_packed,       \
     .prepare = pack,           \
     .release = unpack}

static const struct assay_variant variants[] = {
    {.suite = "keep", .name = "right", .run = keep},
    {.suite = "keep", .name = "duplicates", .arg = DUPLICATES, .run = keep},
    {.suite = "keep", .name = "mispairs", .arg = MISPAIRS, .run = keep},
    {.suite = "keep", .name = "miscounts", .arg = MISCOUNTS, .run = keep},
    {.suite = "keep", .name = "rarely-wrong", .arg = RARELY_WRONG, .run = keep},
    {.suite = "largest", .name = "right", .run = find_last},
    {.suite = "largest", .name = "miscounts", .arg = MISCOUNTS, .run = find_last},
    {.suite = "largest", .name = "rarely-wrong", .arg = RARELY_WRONG, .run = find_last},
    PREPARED("right", RIGHT),
    PREPARED("cheats", CHEATS),
    PREPARED("fails", FAILS),
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
