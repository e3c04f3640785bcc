#include "supervisor/run.h"

#include <unistd.h>

#include "base/number.h"
#include "render/render.h"
#include "render/verdicts.h"
#include "report/fields.h"
#include "supervisor/destination.h"
#include "supervisor/provenance.h"
#include "supervisor/ranker.h"
#include "supervisor/timing.h"

/* Fresh workers in which a suspect is measured again. */
enum { SECOND_CHANCES = 2 };

/* Seconds after which a run stops waiting for a busy machine to become quiet. */
enum { PATIENCE = 15 };

struct run {
    struct session *session;
    const struct run_options *options;
    json_t *context;
    struct regression *regression;
    char *path;
    struct journal journal;
    struct timing timing;
    struct report earlier; /* what this same run has already saved, if it has a `root` */
};

/* Waits `pause` seconds and measures the suspects in a fresh worker. SKIPPED where there are none.
 */
static enum progress_made measure_again(struct run *run, enum suspects which, unsigned pause)
{
    struct report report;
    if (timing_report(&run->timing, true, run->path, &report))
        return JOURNAL_FAILED;
    json_t *suspects = regression_suspects(run->regression, &report, which);
    const size_t count = json_object_size(suspects);
    enum progress_made made = SKIPPED;
    if (count) {
        link_stop(&run->session->link);
        if (pause) {
            notice("waiting %u s for the machine to become quiet", pause);
            sleep(pause);
        }
        notice("measuring %zu suspect case%s again in a fresh worker", count, text_plural(count));
        made = timing_run(&run->timing, suspects);
    }
    json_decref(suspects);
    report_free(&report);
    return made;
}

/* A process can be unlucky for its whole life, so a suspect gets new ones before it is called
 * slower. Another job or a dip of the clock can outlast those, so it is waited out for a while. */
static enum progress_made retry_suspects(struct run *run)
{
    enum progress_made made = TIMED;
    for (int chance = 0; chance < SECOND_CHANCES && made == TIMED; chance++)
        made = measure_again(run, SUSPECTS_ALL, 0);
    const uint64_t deadline = number_now() + PATIENCE * UINT64_C(1000000000);
    for (unsigned pause = 1; made == TIMED && number_now() < deadline; pause *= 2)
        made = measure_again(run, SUSPECTS_EXCUSED, pause);
    return made == SKIPPED ? TIMED : made;
}

static bool is_finished(const struct run *run)
{
    return run->earlier.complete;
}

/* Loads the report at the run's path if an earlier start of this run wrote it. A finished run has
 * no journal, unless a kill came just after its report was saved. */
static void find_earlier(struct run *run)
{
    struct report *earlier = &run->earlier;
    if (!report_peek(earlier, run->path))
        return;
    const size_t cases = earlier->rows.count + earlier->failures.count + earlier->skipped.count;
    const bool is_own =
        run->journal.resumed_bytes
            ? member_same(earlier->context, run->context, "date") &&
                  (!earlier->complete || cases == json_object_size(run->journal.entries))
            : earlier->complete;
    if (!is_own || provenance_difference(earlier->context, run->context))
        report_free(earlier);
}

static int prepare(struct run *run)
{
    const struct run_options *options = run->options;
    if (!options->resume)
        makers_start(&run->timing.makers, run->session);
    if (session_open(run->session) ||
        !(run->context = provenance_new(run->session, &options->command_line, &options->labels,
                                        options->baseline)))
        return -1;
    if (!(run->path =
              destination_claim(options->output, options->per_gpu ? run->session->device : -1,
                                run->context, &run->journal)))
        return -1;
    if (options->resume && journal_resume(&run->journal, run->context))
        return -1;
    if (options->resume)
        find_earlier(run);

    struct regression_options regression = options->regression;
    regression.exclude = run->earlier.root ? run->path : NULL;
    if (options->baseline && !(is_finished(run) && run->earlier.outcome.has_verdict) &&
        !(run->regression = regression_open(options->baseline, run->context, &regression)))
        return -1;
    return is_finished(run) ? 0 : journal_begin(&run->journal, run->context);
}

/* Prints the report, and returns the exit code that it calls for. */
static int show(const struct run *run, const struct report *report)
{
    render_table(stdout, report, run->options->colour);
    if (report->outcome.has_verdict && report->complete) {
        putchar('\n');
        verdicts_print(stdout, &report->outcome, VERDICT_FASTER, run->options->colour);
    }
    fflush(stdout);
    return exit_graver(report->failures.count ? EXIT_WRONG : EXIT_WELL, report->outcome.code);
}

/* The report stays as it is, but for a verdict that it lacked. */
static int repeat_finished(struct run *run)
{
    notice("this run finished earlier, so nothing is measured again");
    int code = EXIT_WELL;
    if (run->regression) {
        regression_conclude(run->regression, &run->earlier);
        code = report_save(&run->earlier, run->path) ? trouble() : EXIT_WELL;
    }
    journal_close(&run->journal, true);
    return exit_graver(code, show(run, &run->earlier));
}

/* A report that this run was compared with is part of a history, so it is kept as a night is. */
static int save(const struct run *run, const struct report *report)
{
    if (run->earlier.root)
        return report_save(report, run->path);
    char *kept_as;
    int status =
        report_save_new(report, run->path,
                        run->regression && regression_reads(run->regression, run->path), &kept_as);
    if (!status && kept_as)
        notice("the earlier report is kept as %s", kept_as);
    free(kept_as);
    return status;
}

/* The report is safe on disk before anything is printed, since a reader may have gone. */
static int conclude(struct run *run, bool complete)
{
    struct report report;
    if (timing_report(&run->timing, complete, run->path, &report))
        return trouble();
    if (run->regression)
        regression_conclude(run->regression, &report);

    const bool is_saved = save(run, &report) == 0;
    if (!is_saved)
        trouble();
    const bool can_resume = !run->session->selection->request->ranks;
    journal_close(&run->journal, is_saved && (complete || !can_resume));
    /* Whatever the worker prints as it ends comes before the table. */
    session_close(run->session);
    const int code = show(run, &report);
    if (is_saved)
        notice("the report is in %s", run->path);
    if ((!is_saved || !complete) && can_resume)
        notice("to finish the run, repeat the command with -o %s --resume",
               run->options->output ? run->options->output : run->path);
    report_free(&report);
    return exit_graver(code, is_saved && complete ? EXIT_WELL : EXIT_TROUBLE);
}

static int time_and_conclude(struct run *run)
{
    run->timing.session = run->session;
    run->timing.context = run->context;
    run->timing.journal = &run->journal;
    enum progress_made made = timing_run(&run->timing, NULL);
    if (made == TIMED && run->regression)
        made = retry_suspects(run);
    if (made == TIMED && run->session->selection->request->ranks)
        made = ranker_run(&run->timing);
    if (made == TIMED) {
        /* A GPU takes a tenth of a second to close, in which the report is written. */
        link_dismiss(&run->session->link);
    } else {
        trouble();
        session_close(run->session);
    }
    /* On a full disk, a part of a report must not take the place of an earlier, whole one. */
    if (made == JOURNAL_FAILED)
        return EXIT_TROUBLE;
    /* A case that the machine kept from running is left for --resume, and is no regression. */
    return conclude(run, made == TIMED && !run->timing.machine_failed);
}

int run_session(struct session *session, const struct run_options *options)
{
    struct run run = {.session = session, .options = options};
    int code = prepare(&run)       ? trouble()
               : is_finished(&run) ? repeat_finished(&run)
                                   : time_and_conclude(&run);
    makers_stop(&run.timing.makers);
    session_close(session);
    journal_close(&run.journal, false);
    regression_close(run.regression);
    report_free(&run.earlier);
    json_decref(run.context);
    free(run.timing.timed.at);
    free(run.path);
    return code;
}
