#include "supervisor/search.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/number.h"
#include "supervisor/ahead.h"
#include "supervisor/progress.h"
#include "supervisor/replay.h"
#include "supervisor/sanitize.h"
#include "supervisor/tally.h"

enum {
    FEW_WORKLOADS = 16, /* in a selection this small, each is repeated many times */
    REPEATED_EVERY = 8, /* in a larger one, every so many are, where they are small */
    SWEEP_REPEATS = 10,
    SHRINK_REPEATS = 31, /* enough to show a fault that strikes once in ten */
    SMALL_BYTES = 1 << 20,

    /* Calls beside a hog: in a whole sweep, and for each of its cases. */
    ALL_CONTENDED = 12000,
    FEWEST_CONTENDED = 2,
    MOST_CONTENDED = 128,

    /* A smaller case has few warps to race, so it gets that many times fewer. */
    TINY_BYTES = 4 << 10,
    TINY_SHARE = 16,
};

/* The time for such calls: in a whole sweep, and for a case while a failure is shrunk. */
#define ALL_CONTENDED_NS 4e9
#define SHRINK_CONTENDED_NS 50e6

/* What a variant's first calls may take in a sweep, where they compile. A third of it is there at
 * the start, and the rest comes as the sweep goes on, so that all kinds of workload get some. */
#define COMPILING_SECONDS 40

/* A tiny workload's check may prove nothing by chance. A suite fails only where most of those from
 * one of these sizes on do so: a tolerance may be sound for a while, and too loose beyond. */
static const uint64_t telling_bytes[] = {4 << 10, 1 << 20};

struct weak_checks {
    size_t cases, weak;
    struct failure first;
};

struct search {
    struct session *session;
    struct progress progress;
    struct tally tally;
    struct ahead ahead;
    bool full, is_quiet;
    double swept; /* the share of its suite's workloads that have been checked */
    struct weak_checks weak_checks[COUNT_OF(telling_bytes)]; /* of the suite under way */
    size_t contended_cases; /* among which those calls are shared; at least 1 */
    int code;
};

static bool is_small(const struct selected *selected)
{
    return selected->traffic.buffers < SMALL_BYTES && selected->traffic.cost < SMALL_BYTES;
}

static bool is_tiny(const struct selected *selected)
{
    return selected->traffic.buffers < TINY_BYTES;
}

static bool check_smaller(void *context, const struct workload *workload,
                          const struct assay_variant *variant, struct failure *failure)
{
    struct selected selected = selected_plan(*workload);
    struct answer answer;
    LIST_ADD(&selected.variants, variant);
    const struct order order = {.mode = MODE_CHECK,
                                .repeats = is_small(&selected) ? SHRINK_REPEATS : 0,
                                .contended = MOST_CONTENDED,
                                .contended_time = SHRINK_CONTENDED_NS};
    const bool failed =
        !session_ask(context, &selected, variant, order, &answer) && answer_failed(&answer);
    if (failed)
        *failure = session_failure(context, &selected, variant, &answer);
    answer_free(&answer);
    selected_free(&selected);
    return failed;
}

/* Returns whether the kind is new to the record. */
static bool see(struct record *record, const struct answer *answer)
{
    LIST_EACH(seen, &record->seen) {
        if (answers_fail_alike(seen, answer))
            return false;
    }
    LIST_ADD(
        &record->seen,
        (struct answer){.result = answer->result, .blame = answer->blame, .cause = answer->cause});
    return true;
}

/* What a new worker says of the case is what its replay will say, so that stands. Earlier calls may
 * have hidden its cause, and it may then turn out to be a bug that is known. */
static void add_bug(struct search *search, struct record *record, struct failure failure)
{
    struct answer alone = {};
    if (failure.answer.cause != CAUSE_WEAK_CHECK && failure.answer.cause != CAUSE_RARE_CONTENTION)
        shrink(&failure, check_smaller, search->session);
    char *replay = replay_find(search->session, &failure, MODE_CHECK, &alone);
    const bool is_renamed = answer_failed(&alone) && alone.blame == failure.answer.blame &&
                            failure.answer.cause == CAUSE_UNKNOWN && alone.cause != CAUSE_UNKNOWN;
    if (is_renamed) {
        answer_free(&failure.answer);
        failure.answer = alone;
    } else {
        answer_free(&alone);
    }
    if (!is_renamed || see(record, &failure.answer)) {
        LIST_ADD(&record->bugs, (struct bug){failure, replay});
    } else {
        answer_free(&failure.answer);
        free(replay);
    }
}

static void count_failure(struct search *search, struct failure failure)
{
    struct record *record = tally_record(&search->tally, failure.workload.suite, failure.variant);
    const struct answer *answer = &failure.answer;
    search->tally.failed++;
    search->code = exit_graver(search->code, EXIT_WRONG);
    record->failed++;
    record->crashes += answer->ends_worker || answer->result == CRASH || answer->result == TIMEOUT;
    if (see(record, answer) && !tally_is_outshone(record, answer))
        add_bug(search, record, failure);
    else
        answer_free(&failure.answer);
}

static void count_skip(struct search *search, const struct selected *selected,
                       const struct assay_variant *variant, const struct answer *answer)
{
    struct tally *tally = &search->tally;
    const char *no_gpu = search->session->no_gpu;
    if (answer->misfit || answer_failed(answer)) {
        char *name = case_name(&selected->workload, variant);
        LIST_ADD(
            &tally->misfits,
            text_format("%s: %s%s", name,
                        answer->misfit ? "" : "the harness could not run it: ", answer->message));
        free(name);
        tally->skipped++;
    } else if (no_gpu && variant->where == ASSAY_CUDA) {
        tally->without_gpu++;
        tally->skipped++;
    } else {
        tally_skip(tally, tally_record(tally, selected->workload.suite, variant), answer->message);
    }
    search->code = exit_graver(search->code, session_exit_code(answer));
    progress_discount(&search->progress, selected);
}

static void count_weakness(struct search *search, const struct selected *selected,
                           const char *weakness)
{
    /* All zeros may well have an answer that zeros pass for. */
    if (workload_special(&selected->workload))
        return;
    for (size_t i = 0; i < COUNT_OF(telling_bytes) && selected->traffic.buffers >= telling_bytes[i];
         i++) {
        struct weak_checks *checks = &search->weak_checks[i];
        checks->cases++;
        if (!weakness || checks->weak++)
            continue;
        checks->first =
            (struct failure){.workload = selected->workload,
                             .variant = &reference_variant,
                             .answer = answer_of(HOOK_ERROR, BLAME_SUITE, text_copy(weakness))};
        checks->first.answer.cause = CAUSE_WEAK_CHECK;
    }
}

static void conclude_weakness(struct search *search)
{
    bool is_told = false;
    for (size_t i = 0; i < COUNT_OF(telling_bytes); i++) {
        struct weak_checks *checks = &search->weak_checks[i];
        if (!is_told && 2 * checks->weak > checks->cases) {
            is_told = true;
            text_append(&checks->first.answer.message,
                        "; so it is in %zu of the %zu cases from %s on", checks->weak,
                        checks->cases, number_bytes(telling_bytes[i]).text);
            count_failure(search, checks->first);
        } else {
            answer_free(&checks->first.answer);
        }
        *checks = (struct weak_checks){};
    }
}

/* Whether the user has named the workload, or one of only a few. */
static bool is_asked_for(const struct search *search, const struct selected *selected)
{
    const struct workload *workload = &selected->workload;
    return search->session->selection->workloads.count <= FEW_WORKLOADS ||
           (workload_is_given(workload, workload->suite->draw_slot) &&
            workload_is_given(workload, workload->suite->misalign_slot) &&
            workload_is_given(workload, SLOT_SIZE));
}

/* Such a case gets at least all that any sweep would give it. */
static struct order order_for(const void *context, const struct selected *selected)
{
    const struct search *search = context;
    const struct selection *selection = search->session->selection;
    if (is_asked_for(search, selected))
        return replay_order(MODE_CHECK);
    const bool has_turn = (selected - selection->workloads.at) % REPEATED_EVERY == 0;
    const size_t share =
        MAX(FEWEST_CONTENDED, MIN(ALL_CONTENDED / search->contended_cases, MOST_CONTENDED));
    return (struct order){.mode = MODE_CHECK,
                          .repeats = has_turn && is_small(selected) ? SWEEP_REPEATS : 0,
                          .contended = (unsigned)share / (is_tiny(selected) ? TINY_SHARE : 1),
                          .contended_time = ALL_CONTENDED_NS / (double)search->contended_cases};
}

static size_t count_contended(const struct selection *selection)
{
    size_t cases = 0;
    LIST_EACH(selected, &selection->workloads) {
        LIST_EACH(variant, &selected->variants)
            cases += (*variant)->where == ASSAY_CUDA && !is_tiny(selected);
    }
    return MAX(cases, 1);
}

static bool is_dropped(struct search *search, const struct suite *suite,
                       const struct assay_variant *variant)
{
    return tally_record(&search->tally, suite, variant)->crashes >= MOST_CRASHES;
}

/* Special values come in only a few shapes, so they are always tried. */
static bool has_compiled_enough(struct search *search, const struct selected *selected,
                                const struct assay_variant *variant)
{
    const struct record *record = tally_record(&search->tally, selected->workload.suite, variant);
    return !search->full && !is_asked_for(search, selected) &&
           !workload_special(&selected->workload) &&
           record->compile_time > 1e9 * COMPILING_SECONDS * (1 + 2 * search->swept) / 3;
}

/* Sets *suite_failed where no other variant can be checked on this workload. */
static int check_case(struct search *search, const struct selected *selected,
                      const struct assay_variant *variant, bool *suite_failed)
{
    struct session *session = search->session;
    const struct suite *suite = selected->workload.suite;
    progress_step(&search->progress, selected, variant);
    /* Holding the reference to itself finds a varying answer, but is not worth minutes. */
    const bool is_idle = variant == &reference_variant && selected->variants.count > 1 &&
                         !selected->typed && selected->traffic.cost > 1 << 30;
    if (selected->planned == PLAN_REFUSES || is_idle || is_dropped(search, suite, variant)) {
        progress_discount(&search->progress, selected);
        return 0;
    }

    struct answer answer = {};
    const struct order order = order_for(search, selected);
    if (*suite_failed || is_dropped(search, suite, &reference_variant))
        answer = answer_of(SKIPPED_CASE, BLAME_SUITE, text_copy(SUITE_FAILED));
    else if (has_compiled_enough(search, selected, variant))
        answer = answer_of(
            SKIPPED_CASE, BLAME_VARIANT,
            text_copy(
                "new shapes take it long to compile, so only some are tried; --full tries all"));
    else if (!ahead_take(&search->ahead, selected, variant, &answer) &&
             session_ask(session, selected, variant, order, &answer))
        return -1;

    if (answer.result == RIGHT_ANSWER) {
        search->tally.right++;
        search->tally.unfenced += answer.unfenced;
        tally_record(&search->tally, suite, variant)->uncontended += answer.uncontended;
        tally_record(&search->tally, suite, variant)->compile_time += answer.compile_time;
        count_weakness(search, selected, answer.weakness);
    } else if (session_exit_code(&answer) == EXIT_WRONG) {
        *suite_failed = answer.blame == BLAME_SUITE;
        count_failure(search, session_failure(session, selected, variant, &answer));
    } else {
        count_skip(search, selected, variant, &answer);
    }
    answer_free(&answer);
    return 0;
}

/* Takes the text. */
static void add_other_failure(struct search *search, char *text, int code)
{
    LIST_ADD(&search->tally.others, text_printable(text));
    free(text);
    search->tally.failed++;
    search->code = exit_graver(search->code, code);
}

/* Sets *known to a few words for the suite's line. */
static int vouch(struct search *search, const struct suite *suite, const char **known)
{
    const struct order order = {.mode = MODE_VOUCH, .name = suite->about->name};
    struct answer answer;
    *known = "no known answers";
    if (!suite->has_known_answers)
        return 0;
    if (link_ask(&search->session->link, order,
                 session_timeout(search->session->timeout, &(struct traffic){}), &answer))
        return -1;
    *known = answer_failed(&answer) ? "known answers missed" : "known answers met";
    if (answer_failed(&answer))
        add_other_failure(
            search,
            text_format("%s.reference misses its known answers: %s", order.name, answer.message),
            session_exit_code(&answer));
    answer_free(&answer);
    return 0;
}

static int check_suite(struct search *search, const struct suite *suite)
{
    const size_t right = search->tally.right;
    const size_t failed = search->tally.failed;
    size_t workloads = 0;
    size_t refused = 0;
    const char *known = NULL;
    int status = 0;
    size_t all = 0;
    LIST_EACH(selected, &search->session->selection->workloads)
        all += selected->workload.suite == suite;
    LIST_EACH(selected, &search->session->selection->workloads) {
        bool suite_failed = false;
        if (status || selected->workload.suite != suite)
            continue;
        status = known ? 0 : vouch(search, suite, &known);
        search->swept = (double)(workloads + refused) / (double)all;
        workloads += selected->planned != PLAN_REFUSES;
        refused += selected->planned == PLAN_REFUSES;
        for (size_t i = 0; i < selected->variants.count && !status; i++)
            status = check_case(search, selected, selected->variants.at[i], &suite_failed);
    }
    conclude_weakness(search);
    if (status || !known || search->is_quiet)
        return status;
    progress_clear(&search->progress);
    printf("%-14s %-6s %4zu workloads, %5zu cases right, %zu failed; %s", suite->about->name,
           search->tally.failed > failed ? "FAILED"
           : search->tally.right > right ? "ok"
                                         : "none",
           workloads, search->tally.right - right, search->tally.failed - failed, known);
    if (refused)
        printf("; it refused %zu more workloads", refused);
    putchar('\n');
    fflush(stdout);
    return 0;
}

static void count_lost_plugins(struct search *search)
{
    LIST_EACH(lost, &search->session->selection->registry.lost)
        add_other_failure(search, text_format("%s (%s): %s", lost->name, lost->kind, lost->message),
                          EXIT_WRONG);
}

static int add_sanitizers(struct search *search)
{
    const size_t failed = search->tally.failed;
    link_stop(&search->session->link);
    const int status = sanitize(search->session, &search->tally);
    if (search->tally.failed > failed)
        search->code = exit_graver(search->code, EXIT_WRONG);
    if (search->tally.unsanitized)
        search->code = exit_graver(search->code, EXIT_TROUBLE);
    return status;
}

static struct search search_of(struct session *session)
{
    return (struct search){.session = session,
                           .progress = progress_start(session->selection, 0.0002),
                           .contended_cases = count_contended(session->selection)};
}

static int check_suites(struct search *search)
{
    int status = 0;
    search->ahead =
        (struct ahead){.session = search->session, .order_for = order_for, .context = search};
    ahead_start(&search->ahead);
    LIST_EACH(suite, &search->session->selection->registry.suites)
        status = status ? status : check_suite(search, suite);
    ahead_stop(&search->ahead);
    progress_clear(&search->progress);
    return status;
}

int search_quietly(struct session *session, struct tally *tally)
{
    struct search search = search_of(session);
    search.is_quiet = true;
    const int status = check_suites(&search);
    *tally = search.tally;
    return status;
}

int search_session(struct session *session, bool full, bool sanitizes)
{
    struct search search = search_of(session);
    search.full = full;
    int status = session_open(session) || (sanitizes && sanitize_admit(session));
    if (!status) {
        count_lost_plugins(&search);
        status = check_suites(&search);
        if (!status && sanitizes)
            status = add_sanitizers(&search);
        tally_print(&search.tally, session->no_gpu);
        if (!status && !search.tally.right && !search.tally.failed)
            status = fail("no case ran, so nothing was checked");
    }
    tally_free(&search.tally);
    session_close(session);
    return exit_graver(search.code, status ? trouble() : EXIT_WELL);
}
