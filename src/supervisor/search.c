#include "supervisor/search.h"

#include <stdio.h>
#include <sys/param.h>

#include "check/shrink.h"
#include "report/fields.h"
#include "supervisor/progress.h"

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

struct search {
    struct session *session;
    struct progress progress;
    LIST(struct record) records;
    text_list misfits, refuted; /* lines to print */
    size_t right, failed, skipped;
    int code;
};

static struct record *record_of(struct search *search, const struct suite *suite,
                                const struct assay_variant *variant)
{
    LIST_EACH(record, &search->records) {
        if (record->suite == suite && record->variant == variant)
            return record;
    }
    LIST_ADD(&search->records,
             (struct record){.suite = suite, .variant = variant, .skips = json_object()});
    return &search->records.at[search->records.count - 1];
}

static void count_skip(struct search *search, struct record *record, const char *reason)
{
    json_object_set_new(
        record->skips, reason,
        json_integer(json_integer_value(json_object_get(record->skips, reason)) + 1));
    search->skipped++;
}

static void count_failure(struct search *search, struct record *record,
                          const struct selected *selected, json_t *answer)
{
    search->failed++;
    search->code = MAX(search->code, session_exit_code(answer));
    record->failed++;
    record->crashes += answer_is(answer, "crash") || answer_is(answer, "timeout");
    LIST_EACH(known, &record->failures) {
        if (shrink_is_alike(known->answer, answer))
            return;
    }
    struct failure failure = {selected->workload, record->variant, json_incref(answer)};
    if (session_exit_code(answer) == EXIT_WRONG)
        shrink(search->session, &failure);
    LIST_ADD(&record->failures, failure);
}

static int repeats_for(const struct search *search, const struct selected *selected)
{
    const struct selection *selection = search->session->selection;
    if (selection->workloads.count <= FEW_WORKLOADS)
        return MANY_REPEATS;
    return (selected - selection->workloads.at) % REPEATED_EVERY == 0 &&
                   selected->traffic.buffers < 1 << 20
               ? 10
               : 0;
}

static int check_case(struct search *search, const struct selected *selected,
                      const struct assay_variant *variant)
{
    struct record *record = record_of(search, selected->workload.suite, variant);
    progress_step(&search->progress, selected, variant);
    /* Holding the reference to itself finds stray writes, but is not worth minutes. */
    const bool is_idle = variant == &reference_variant && selected->variants.count > 1 &&
                         !selected->typed && workload_size(&selected->workload) > 1 << 30;
    if (selected->skip || is_idle || record->crashes >= MOST_CRASHES) {
        progress_discount(&search->progress, selected);
        return 0;
    }
    json_t *answer = session_ask(
        search->session, selected, variant,
        json_pack("{ss si}", "mode", "check", "repeats", repeats_for(search, selected)));
    if (!answer)
        return -1;

    if (answer_is(answer, "right")) {
        search->right++;
    } else if (answer_failed(answer)) {
        count_failure(search, record, selected, answer);
    } else if (json_is_true(json_object_get(answer, "misfit"))) {
        char *name = case_name(&selected->workload, variant);
        LIST_ADD(&search->misfits, text_format("%s: %s", name, member_text(answer, "message")));
        search->skipped++;
        free(name);
    } else {
        count_skip(search, record, member_text(answer, "message"));
    }
    if (answer_is(answer, "skipped"))
        progress_discount(&search->progress, selected);
    json_decref(answer);
    return 0;
}

/* Sets *verdict to a few words for the suite's line. */
static int vouch(struct search *search, const struct suite *suite, const char **verdict)
{
    const char *name = suite->about->name;
    *verdict = "no known answers";
    if (!suite->about->vouch)
        return 0;
    json_t *answer =
        link_ask(&search->session->link, json_pack("{ss ss}", "mode", "vouch", "case", name),
                 session_timeout(search->session, 0));
    if (!answer)
        return -1;
    *verdict = answer_failed(answer) ? "known answers missed" : "known answers met";
    if (answer_failed(answer)) {
        LIST_ADD(&search->refuted, text_format("%s.reference misses its known answers: %s", name,
                                               member_text(answer, "message")));
        search->failed++;
        search->code = MAX(search->code, session_exit_code(answer));
    }
    json_decref(answer);
    return 0;
}

static int check_suite(struct search *search, const struct suite *suite)
{
    const size_t right = search->right;
    const size_t failed = search->failed;
    size_t workloads = 0;
    const char *known = NULL;
    LIST_EACH(selected, &search->session->selection->workloads) {
        if (selected->workload.suite != suite)
            continue;
        if (!known && vouch(search, suite, &known))
            return -1;
        workloads += !selected->skip;
        LIST_EACH(variant, &selected->variants) {
            if (check_case(search, selected, *variant))
                return -1;
        }
    }
    if (!known)
        return 0;
    progress_clear(&search->progress);
    printf("%-14s %-6s %4zu workloads, %5zu cases right, %zu failed; %s\n", suite->about->name,
           search->failed > failed ? "FAILED" : "ok", workloads, search->right - right,
           search->failed - failed, known);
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

static void print_skips(const struct search *search)
{
    const char *no_gpu = search->session->no_gpu;
    json_int_t without_gpu = 0;
    LIST_EACH(record, &search->records) {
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
    LIST_EACH(line, &search->misfits)
        print_line("skipped ", text_copy(*line));
}

static void print_failures(const struct search *search, const struct record *record)
{
    LIST_EACH(failure, &record->failures) {
        char *name = case_name(&failure->workload, failure->variant);
        printf("\nFAILED %s\n", name);
        print_line("  ", text_format("%s: %s", member_text(failure->answer, "outcome"),
                                     member_text(failure->answer, "message")));
        print_line("  replay: ", session_replay(search->session, name));
        free(name);
    }
    const char *suite = record->suite->about->name;
    if (record->crashes >= MOST_CRASHES)
        printf("  %s.%s was dropped after %d crashes\n", suite, record->variant->name,
               MOST_CRASHES);
    else if (record->failed > 1)
        printf("  %s.%s failed in %zu cases\n", suite, record->variant->name, record->failed);
}

static void print_and_free(struct search *search)
{
    progress_clear(&search->progress);
    print_skips(search);
    LIST_EACH(line, &search->refuted)
        print_line("\nFAILED ", text_copy(*line));
    LIST_EACH(record, &search->records) {
        print_failures(search, record);
        LIST_EACH(failure, &record->failures)
            json_decref(failure->answer);
        free(record->failures.at);
        json_decref(record->skips);
    }
    printf("\n%zu cases right, %zu failed, %zu skipped\n", search->right, search->failed,
           search->skipped);
    free(search->records.at);
    text_list_free(&search->misfits);
    text_list_free(&search->refuted);
}

int search_session(struct session *session)
{
    struct search search = {.session = session,
                            .progress = progress_start(session->selection, 0.0002)};
    int status = session_open(session);
    if (!status) {
        const struct registry *registry = &session->selection->registry;
        for (size_t i = 0; i < registry->suites.count && !status; i++)
            status = check_suite(&search, &registry->suites.at[i]);
        print_and_free(&search);
    }
    session_close(session);
    return status ? trouble() : search.code;
}
