#include "supervisor/run.h"

#include "render/render.h"
#include "render/verdicts.h"
#include "report/fields.h"
#include "supervisor/destination.h"
#include "supervisor/provenance.h"
#include "supervisor/rows.h"
#include "supervisor/timing.h"

/* Fresh workers in which a suspect is measured again. */
enum { SECOND_CHANCES = 2 };

struct run {
    struct session *session;
    const struct run_options *options;
    json_t *context;
    struct regression *regression;
    char *path;
    struct journal journal;
    struct timing timing;
};

static int assemble(const struct run *run, bool complete, struct report *report)
{
    json_t *root = json_pack("{si sb sO}", "format", REPORT_FORMAT, "complete", complete, "context",
                             run->context);
    json_object_update_new(root, journal_lists(&run->journal));
    rows_relate(json_object_get(root, "benchmarks"));
    return report_adopt(report, root, run->path);
}

/* A process can be unlucky for its whole life, so a suspect gets new ones before it is accused. */
static enum progress_made retry_suspects(struct run *run)
{
    enum progress_made made = TIMED;
    for (int chance = 0; chance < SECOND_CHANCES && made == TIMED; chance++) {
        struct report report;
        if (assemble(run, true, &report))
            return JOURNAL_FAILED;
        json_t *suspects = regression_suspects(run->regression, &report);
        json_t *again = json_object();
        size_t count = json_array_size(suspects);
        for (size_t i = 0; i < count; i++)
            json_object_set_new(again, json_string_value(json_array_get(suspects, i)), json_true());
        if (count) {
            notice("measuring %zu suspect case%s again in a fresh worker", count,
                   count == 1 ? "" : "s");
            link_stop(&run->session->link);
            made = timing_run(&run->timing, again);
        }
        json_decref(again);
        json_decref(suspects);
        report_free(&report);
        if (!count)
            break;
    }
    return made;
}

static int prepare(struct run *run)
{
    const struct run_options *options = run->options;
    if (session_open(run->session) ||
        !(run->context = provenance_new(run->session, &options->command_line, &options->labels)))
        return -1;
    if (!(run->path =
              destination_claim(options->output, options->per_gpu ? run->session->device : -1,
                                run->context, &run->journal)))
        return -1;
    struct regression_options regression = options->regression;
    regression.exclude = run->path;
    if (options->baseline &&
        !(run->regression = regression_open(options->baseline, run->context, &regression)))
        return -1;
    return journal_begin(&run->journal, run->path, run->context, options->resume);
}

/* The report is safe on disk before anything is printed, since a reader may have gone. */
static int conclude(struct run *run, bool complete)
{
    struct report report;
    if (assemble(run, complete, &report))
        return trouble();
    int code = report.failures.count ? EXIT_WRONG : EXIT_WELL;
    if (run->regression)
        code = regression_conclude(run->regression, &report);

    const bool is_saved = report_save(&report, run->path) == 0;
    if (!is_saved)
        trouble();
    journal_close(&run->journal, is_saved && complete);
    render_table(stdout, &report, run->options->colour);
    if (run->regression && complete) {
        putchar('\n');
        verdicts_print(stdout, &report.outcome, VERDICT_FASTER, run->options->colour);
    }
    fflush(stdout);
    if (is_saved)
        notice("the report is in %s", run->path);
    if (!is_saved || !complete)
        notice("to finish the run, repeat the command with -o %s --resume",
               run->options->output ? run->options->output : run->path);
    report_free(&report);
    return is_saved && complete && !run->timing.machine_failed ? code : EXIT_TROUBLE;
}

static int time_and_conclude(struct run *run)
{
    run->timing =
        (struct timing){.session = run->session, .context = run->context, .journal = &run->journal};
    enum progress_made made = timing_run(&run->timing, NULL);
    if (made == TIMED && run->regression)
        made = retry_suspects(run);
    if (made != TIMED)
        trouble();
    session_close(run->session);
    /* On a full disk, a part of a report must not take the place of an earlier, whole one. */
    return made == JOURNAL_FAILED ? EXIT_TROUBLE : conclude(run, made == TIMED);
}

int run_session(struct session *session, const struct run_options *options)
{
    struct run run = {.session = session, .options = options};
    int code = prepare(&run) ? trouble() : time_and_conclude(&run);
    session_close(session);
    journal_close(&run.journal, false);
    regression_close(run.regression);
    json_decref(run.context);
    free(run.path);
    return code;
}
