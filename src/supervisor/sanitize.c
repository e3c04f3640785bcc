#include "supervisor/sanitize.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/machine.h"
#include "supervisor/interrupt.h"
#include "supervisor/replay.h"
#include "supervisor/sanitizer_log.h"

#define PROGRAM "compute-sanitizer"

enum {
    CASES = 12,
    MOST_COST = 1 << 20, /* of the largest case that is looked for */
    MOST_AT_ONCE = 8,    /* workers */
    MOST_FINDINGS = 3,   /* of one variant and tool; more mostly follow from these */
    CASE_SECONDS = 120,
};

static const char *const tools[] = {"memcheck", "racecheck", "initcheck", "synccheck"};

/* One worker under one tool, which sees only the variant's own kernels. */
struct watch {
    const char *tool;
    const struct assay_variant *variant;
    LIST(const struct selected *) cases; /* the smallest first */

    struct link link;
    text_list wrapper;
    FILE *log;

    size_t ran; /* cases */
    text_list findings;
};

typedef LIST(struct watch) watch_list;

static void free_watches(watch_list *watches)
{
    LIST_EACH(watch, watches) {
        link_close(&watch->link);
        if (watch->log)
            fclose(watch->log);
        free(watch->cases.at);
        text_list_free(&watch->wrapper);
        text_list_free(&watch->findings);
    }
    free(watches->at);
}

static int launch(const struct session *session, struct watch *watch)
{
    if (!(watch->log = tmpfile()))
        return fail("cannot make a temporary file: %s", strerror(errno));
    fcntl(fileno(watch->log), F_SETFD, FD_CLOEXEC);
    text_split(&watch->wrapper,
               PROGRAM " --report-api-errors no --show-backtrace no --demangle simple "
                       "--kernel-name-exclude kns=assay_harness --tool",
               ' ');
    LIST_ADD(&watch->wrapper, text_copy(watch->tool));
    watch->link = (struct link){.gpu = session->link.gpu,
                                .plugins = session->link.plugins,
                                .input = session->link.input,
                                .wrapper = &watch->wrapper,
                                .output = fileno(watch->log)};
    return link_launch(&watch->link);
}

/* A case that ends the worker is the last. *trouble gets its words, for want of a finding. */
static int run_cases(const struct session *session, struct watch *watch, char **trouble)
{
    int status = 0;
    for (size_t i = 0; i < watch->cases.count && !status && !*trouble; i++) {
        char *name = case_name(&watch->cases.at[i]->workload, watch->variant);
        struct answer answer;
        status = link_ask(&watch->link, (struct order){.mode = MODE_BARE_CALL, .name = name},
                          session->timeout > 0 ? session->timeout : CASE_SECONDS, &answer);
        watch->ran += !status && answer.result != SKIPPED_CASE;
        if (!status && answer_failed(&answer))
            *trouble = text_format("%s under %s: %s", name, watch->tool, answer.message);
        answer_free(&answer);
        free(name);
    }
    return status;
}

static int finish(struct watch *watch, char *trouble, struct tally *tally)
{
    link_stop(&watch->link);
    const int status = fseek(watch->log, 0, SEEK_SET)
                           ? fail("cannot read the log of %s: %s", watch->tool, strerror(errno))
                           : sanitizer_log_read(watch->log, &watch->findings);
    if (trouble && !watch->findings.count) {
        LIST_ADD(&tally->misfits, text_copy(trouble));
        tally->skipped++;
        tally->unsanitized = true;
    }
    return trouble ? 0 : status;
}

/* Most of a worker's time goes to its start and its end, so several do those at once. */
static int run_together(const struct session *session, struct watch *watches, size_t count,
                        struct tally *tally)
{
    char *troubles[MOST_AT_ONCE] = {};
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = launch(session, &watches[i]);
    for (size_t i = 0; i < count && !status; i++) {
        status = run_cases(session, &watches[i], &troubles[i]);
        /* Where the worker did not start, the tool may know why. */
        if (status && !interrupt_pending() && lseek(fileno(watches[i].log), 0, SEEK_END) > 0)
            finish(&watches[i], NULL, tally);
        link_dismiss(&watches[i].link);
    }
    for (size_t i = 0; i < count; i++) {
        status = status ? status : finish(&watches[i], troubles[i], tally);
        free(troubles[i]);
    }
    return status;
}

static size_t at_once(size_t left)
{
    return MIN(left, MIN((size_t)machine_cores() + 2, MOST_AT_ONCE));
}

static void add_failure(const struct session *session, const struct watch *watch,
                        const char *finding, struct tally *tally)
{
    const struct workload *workload = &watch->cases.at[0]->workload;
    char *message = text_format("%s: %s", watch->tool, finding);
    if (strstr(finding, " at ") && !strstr(finding, " in "))
        text_append(&message, "; build with -lineinfo to see the source line");
    struct bug bug = {.failure = {.workload = *workload,
                                  .variant = watch->variant,
                                  .answer = answer_of(WRONG_ANSWER, BLAME_VARIANT, message)},
                      .replay = replay_case(session, "check", workload, watch->variant)};
    bug.failure.answer.cause = CAUSE_SANITIZER;
    text_append(&bug.replay, " --sanitize");
    LIST_ADD(&tally_record(tally, workload->suite, watch->variant)->bugs, bug);
    tally->failed++;
}

static void add_new_failures(const struct session *session, const struct watch *watch,
                             text_list *told, struct tally *tally)
{
    LIST_EACH(finding, &watch->findings) {
        if (told->count < MOST_FINDINGS && !text_list_has(told, *finding)) {
            add_failure(session, watch, *finding, tally);
            LIST_ADD(told, text_copy(*finding));
        }
    }
}

/* The tool does not say in which call it found something, so the cases are run again, each alone.
 */
static int attribute(const struct session *session, const struct watch *all, struct tally *tally)
{
    const size_t wanted = MIN(all->findings.count, MOST_FINDINGS);
    text_list told = {};
    int status = 0;
    for (size_t next = 0;
         !status && told.count < wanted && next < all->cases.count && all->cases.count > 1;) {
        watch_list singles = {};
        for (size_t left = at_once(all->cases.count - next); left; left--) {
            LIST_ADD(&singles, (struct watch){.tool = all->tool, .variant = all->variant});
            LIST_ADD(&singles.at[singles.count - 1].cases, all->cases.at[next++]);
        }
        status = run_together(session, singles.at, singles.count, tally);
        LIST_EACH(single, &singles)
            add_new_failures(session, single, &told, tally);
        free_watches(&singles);
    }
    if (!status && !told.count)
        add_new_failures(session, all, &told, tally);
    text_list_free(&told);
    return status;
}

static bool has_case(const struct watch *watch, const struct selected *selected)
{
    LIST_EACH(known, &watch->cases) {
        if (*known == selected)
            return true;
    }
    return false;
}

/* How far a workload is from the cost that is looked for. A ragged or misaligned one takes more of
 * a kernel's paths than a neat one. */
static double distance(const struct selected *selected, double cost, bool misaligned)
{
    const struct workload *workload = &selected->workload;
    const bool is_misaligned = workload->value[workload->suite->misalign_slot].lo;
    return fabs(log2(((double)selected->traffic.cost + 1) / cost)) +
           (selected->traffic.cost % 64 == 0) + (is_misaligned != misaligned);
}

static int by_cost(const void *a, const void *b)
{
    const uint64_t first = (*(const struct selected *const *)a)->traffic.cost;
    const uint64_t second = (*(const struct selected *const *)b)->traffic.cost;
    return (first > second) - (first < second);
}

/* Costs that halve from MOST_COST down. A selection of so few workloads is taken whole. */
static void choose_cases(const struct selection *selection, const struct suite *suite,
                         struct watch *watch)
{
    for (unsigned i = 0; i < CASES; i++) {
        const struct selected *best = NULL;
        LIST_EACH(selected, &selection->workloads) {
            if (selected->workload.suite == suite && !selected->skip &&
                variant_list_has(&selected->variants, watch->variant) &&
                !has_case(watch, selected) &&
                (!best ||
                 distance(selected, MOST_COST >> i, i % 2) < distance(best, MOST_COST >> i, i % 2)))
                best = selected;
        }
        if (best)
            LIST_ADD(&watch->cases, best);
    }
    if (watch->cases.count)
        qsort(watch->cases.at, watch->cases.count, sizeof(const struct selected *), by_cost);
}

static watch_list plan_watches(const struct selection *selection)
{
    watch_list watches = {};
    LIST_EACH(suite, &selection->registry.suites) {
        LIST_EACH(variant, &suite->variants) {
            for (size_t i = 0; i < COUNT_OF(tools) && (*variant)->where == ASSAY_CUDA; i++) {
                struct watch watch = {.tool = tools[i], .variant = *variant};
                choose_cases(selection, suite, &watch);
                if (watch.cases.count)
                    LIST_ADD(&watches, watch);
            }
        }
    }
    return watches;
}

int sanitize_admit(const struct session *session)
{
    watch_list watches = plan_watches(session->selection);
    const size_t count = watches.count;
    free_watches(&watches);
    if (session->no_gpu)
        return fail("--sanitize needs a GPU, but %s", session->no_gpu);
    return count ? 0 : fail("--sanitize is for GPU variants, and none is selected");
}

int sanitize(const struct session *session, struct tally *tally)
{
    watch_list watches = plan_watches(session->selection);
    const size_t failed = tally->failed;
    size_t calls = 0;
    int status = 0;
    for (size_t next = 0, count; !status && (count = at_once(watches.count - next)); next += count)
        status = run_together(session, watches.at + next, count, tally);
    for (size_t i = 0; i < watches.count && !status; i++) {
        calls += watches.at[i].ran;
        if (watches.at[i].findings.count)
            status = attribute(session, &watches.at[i], tally);
    }
    if (!status)
        printf("%-14s %-6s %zu calls under memcheck, racecheck, initcheck and synccheck, %zu "
               "findings\n",
               "--sanitize", tally->failed > failed ? "FAILED" : "ok", calls,
               tally->failed - failed);
    free_watches(&watches);
    return status;
}
