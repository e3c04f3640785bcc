#include "drive/hunt.h"

#include <stdio.h>
#include <sys/param.h>

#include "drive/progress.h"
#include "drive/shrink.h"
#include "report/fields.h"

enum {
    MOST_CRASHES = 3,
    FEW_WORKLOADS = 16, /* in a selection this small, each is repeated many times */
    REPEATED_EVERY = 8, /* in a larger one, every so many are */
};

/* How one variant has fared. */
struct record {
    const struct suite *suite;
    const struct assay_variant *variant;
    size_t failed, crashes;
    LIST(struct failure) failures; /* one of each kind */
    json_t *skips;                 /* a count for each reason */
};

struct hunt {
    struct bench *bench;
    struct progress progress;
    LIST(struct record) records;
    text_list misfits, refuted; /* lines to print */
    size_t right, failed, skipped;
    int code;
};

static struct record *record_of(struct hunt *hunt, const struct suite *suite,
                                const struct assay_variant *variant)
{
    LIST_EACH(record, &hunt->records) {
        if (record->suite == suite && record->variant == variant)
            return record;
    }
    LIST_ADD(&hunt->records,
             (struct record){.suite = suite, .variant = variant, .skips = json_object()});
    return &hunt->records.at[hunt->records.count - 1];
}

static void count_skip(struct hunt *hunt, struct record *record, const char *reason)
{
    json_object_set_new(
        record->skips, reason,
        json_integer(json_integer_value(json_object_get(record->skips, reason)) + 1));
    hunt->skipped++;
}

static void count_failure(struct hunt *hunt, struct record *record, const struct item *item,
                          json_t *answer)
{
    hunt->failed++;
    hunt->code = MAX(hunt->code, bench_exit_code(answer));
    record->failed++;
    record->crashes += answer_is(answer, "crash") || answer_is(answer, "timeout");
    LIST_EACH(known, &record->failures) {
        if (shrink_is_alike(known->answer, answer))
            return;
    }
    struct failure failure = {item->workload, record->variant, json_incref(answer)};
    if (bench_exit_code(answer) == EXIT_WRONG)
        shrink(hunt->bench, &failure);
    LIST_ADD(&record->failures, failure);
}

static int repeats_for(const struct hunt *hunt, const struct item *item)
{
    const struct selection *selection = hunt->bench->selection;
    if (selection->items.count <= FEW_WORKLOADS)
        return MANY_REPEATS;
    return (item - selection->items.at) % REPEATED_EVERY == 0 && item->traffic.buffers < 1 << 20
               ? 10
               : 0;
}

static int check_case(struct hunt *hunt, const struct item *item,
                      const struct assay_variant *variant)
{
    struct record *record = record_of(hunt, item->workload.suite, variant);
    progress_step(&hunt->progress, item, variant);
    /* Holding the reference to itself finds stray writes, but is not worth minutes. */
    const bool is_idle = variant == &reference_variant && item->variants.count > 1 &&
                         !item->typed && workload_size(&item->workload) > 1 << 30;
    if (item->skip || is_idle || record->crashes >= MOST_CRASHES) {
        progress_discount(&hunt->progress, item);
        return 0;
    }
    json_t *answer =
        bench_ask(hunt->bench, item, variant,
                  json_pack("{ss si}", "mode", "check", "repeats", repeats_for(hunt, item)));
    if (!answer)
        return -1;

    if (answer_is(answer, "right")) {
        hunt->right++;
    } else if (answer_failed(answer)) {
        count_failure(hunt, record, item, answer);
    } else if (json_is_true(json_object_get(answer, "misfit"))) {
        char *name = case_name(&item->workload, variant);
        LIST_ADD(&hunt->misfits, text_format("%s: %s", name, member_text(answer, "message")));
        hunt->skipped++;
        free(name);
    } else {
        count_skip(hunt, record, member_text(answer, "message"));
    }
    if (answer_is(answer, "skipped"))
        progress_discount(&hunt->progress, item);
    json_decref(answer);
    return 0;
}

/* Sets *verdict to a few words for the suite's line. */
static int vouch(struct hunt *hunt, const struct suite *suite, const char **verdict)
{
    const char *name = suite->about->name;
    *verdict = "no known answers";
    if (!suite->about->vouch)
        return 0;
    json_t *answer =
        link_ask(&hunt->bench->link, json_pack("{ss ss}", "mode", "vouch", "case", name),
                 bench_timeout(hunt->bench, 0));
    if (!answer)
        return -1;
    *verdict = answer_failed(answer) ? "known answers missed" : "known answers met";
    if (answer_failed(answer)) {
        LIST_ADD(&hunt->refuted, text_format("%s.reference misses its known answers: %s", name,
                                             member_text(answer, "message")));
        hunt->failed++;
        hunt->code = MAX(hunt->code, bench_exit_code(answer));
    }
    json_decref(answer);
    return 0;
}

static int check_suite(struct hunt *hunt, const struct suite *suite)
{
    const size_t right = hunt->right;
    const size_t failed = hunt->failed;
    size_t workloads = 0;
    const char *known = NULL;
    LIST_EACH(item, &hunt->bench->selection->items) {
        if (item->workload.suite != suite)
            continue;
        if (!known && vouch(hunt, suite, &known))
            return -1;
        workloads += !item->skip;
        LIST_EACH(variant, &item->variants) {
            if (check_case(hunt, item, *variant))
                return -1;
        }
    }
    if (!known)
        return 0;
    progress_clear(&hunt->progress);
    printf("%-14s %-6s %4zu workloads, %5zu cases right, %zu failed; %s\n", suite->about->name,
           hunt->failed > failed ? "FAILED" : "ok", workloads, hunt->right - right,
           hunt->failed - failed, known);
    fflush(stdout);
    return 0;
}

/* Takes the text. */
static void print_line(const char *lead, char *text)
{
    char *printable = text_printable(text);
    printf("%s%s\n", lead, printable);
    free(printable);
    free(text);
}

static void print_skips(const struct hunt *hunt)
{
    const char *no_gpu = hunt->bench->no_gpu;
    json_int_t without_gpu = 0;
    LIST_EACH(record, &hunt->records) {
        const char *reason;
        json_t *count;
        json_object_foreach(record->skips, reason, count) {
            if (no_gpu && strcmp(reason, no_gpu) == 0)
                without_gpu += json_integer_value(count);
            else
                print_line("skipped ",
                           text_format("%lld cases of %s.%s: %s", json_integer_value(count),
                                       record->suite->about->name, record->variant->name, reason));
        }
    }
    if (without_gpu)
        printf("skipped %lld GPU cases: %s\n", without_gpu, no_gpu);
    LIST_EACH(line, &hunt->misfits)
        print_line("skipped ", text_copy(*line));
}

static void print_failures(const struct hunt *hunt, const struct record *record)
{
    LIST_EACH(failure, &record->failures) {
        char *name = case_name(&failure->workload, failure->variant);
        printf("\nFAILED %s\n", name);
        print_line("  ", text_format("%s: %s", member_text(failure->answer, "outcome"),
                                     member_text(failure->answer, "message")));
        print_line("  replay: ", bench_replay(hunt->bench, name));
        free(name);
    }
    const char *suite = record->suite->about->name;
    if (record->crashes >= MOST_CRASHES)
        printf("  %s.%s was dropped after %d crashes\n", suite, record->variant->name,
               MOST_CRASHES);
    else if (record->failed > 1)
        printf("  %s.%s failed in %zu cases\n", suite, record->variant->name, record->failed);
}

static void print_and_free(struct hunt *hunt)
{
    progress_clear(&hunt->progress);
    print_skips(hunt);
    LIST_EACH(line, &hunt->refuted)
        print_line("\nFAILED ", text_copy(*line));
    LIST_EACH(record, &hunt->records) {
        print_failures(hunt, record);
        LIST_EACH(failure, &record->failures)
            json_decref(failure->answer);
        free(record->failures.at);
        json_decref(record->skips);
    }
    printf("\n%zu cases right, %zu failed, %zu skipped\n", hunt->right, hunt->failed,
           hunt->skipped);
    free(hunt->records.at);
    text_list_free(&hunt->misfits);
    text_list_free(&hunt->refuted);
}

int hunt_bench(struct bench *bench)
{
    struct hunt hunt = {.bench = bench, .progress = progress_start(bench->selection, 0.0002)};
    int status = bench_open(bench);
    if (!status) {
        const struct registry *registry = &bench->selection->registry;
        for (size_t i = 0; i < registry->suites.count && !status; i++)
            status = check_suite(&hunt, &registry->suites.at[i]);
        print_and_free(&hunt);
    }
    bench_close(bench);
    return status ? trouble() : hunt.code;
}
