#include "drive/run.h"

#include <sys/param.h>

#include "drive/destination.h"
#include "drive/progress.h"
#include "drive/provenance.h"
#include "drive/rows.h"
#include "render/render.h"
#include "report/fields.h"

enum {
    ONCE_ABOVE = 16 << 20, /* bytes past which the reference and CPU peers get one sample */
    SECOND_CHANCES = 2,    /* fresh workers in which a suspect is measured again */
};

struct run {
    struct bench *bench;
    const struct run_options *options;
    json_t *context;
    struct gate *gate;
    char *path;
    struct journal journal;
    bool machine_failed;
};

static bool is_timed_once(const struct item *item, const struct assay_variant *variant)
{
    bool is_yardstick = variant == &reference_variant ||
                        (variant->role == ASSAY_PEER && variant->where != ASSAY_CUDA);
    return is_yardstick && workload_size(&item->workload) > ONCE_ABOVE &&
           !variant_list_has(&item->named, variant);
}

enum progress_made { STOPPED = -2, JOURNAL_FAILED = -1, TIMED, SKIPPED };

/* Of two times for a case the faster stands, since noise only adds; but a failure always stands. */
static enum progress_made time_case(struct run *run, const struct item *item,
                                    const struct assay_variant *variant)
{
    json_t *answer =
        bench_ask(run->bench, item, variant,
                  json_pack("{ss sb}", "mode", "time", "once", is_timed_once(item, variant)));
    if (!answer)
        return STOPPED;
    const char *list;
    json_t *row = rows_from_answer(run->bench, run->context, item, variant, answer, &list);
    const json_t *earlier = journal_find(&run->journal, member_text(row, "name"), "benchmarks");
    const bool machine_failed = bench_exit_code(answer) == EXIT_TROUBLE;
    enum progress_made made = answer_is(answer, "skipped") ? SKIPPED : TIMED;

    run->machine_failed |= machine_failed;
    if (earlier && answer_is(answer, "right") && rows_time(earlier) <= rows_time(row))
        json_decref(row);
    else if (journal_add(&run->journal, list, row, !machine_failed))
        made = JOURNAL_FAILED;
    json_decref(answer);
    return made;
}

/* Times the cases that are keys of `again` or, where that is NULL, those that are not yet done. */
static enum progress_made time_cases(struct run *run, const json_t *again)
{
    const struct selection *selection = run->bench->selection;
    struct progress progress = progress_start(selection, 0.03);
    enum progress_made made = TIMED;
    LIST_EACH(item, &selection->items) {
        for (size_t i = 0; i < item->variants.count && made >= TIMED; i++) {
            char *name = case_name(&item->workload, item->variants.at[i]);
            bool is_due = again ? json_object_get(again, name) != NULL
                                : !journal_find(&run->journal, name, NULL);
            free(name);
            progress_step(&progress, item, item->variants.at[i]);
            made = is_due ? time_case(run, item, item->variants.at[i]) : SKIPPED;
            if (made == SKIPPED)
                progress_discount(&progress, item);
        }
    }
    progress_clear(&progress);
    return MIN(made, TIMED);
}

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
        json_t *suspects = gate_suspects(run->gate, &report);
        json_t *again = json_object();
        size_t count = json_array_size(suspects);
        for (size_t i = 0; i < count; i++)
            json_object_set_new(again, json_string_value(json_array_get(suspects, i)), json_true());
        if (count) {
            notice("measuring %zu suspect case%s again in a fresh worker", count,
                   count == 1 ? "" : "s");
            link_stop(&run->bench->link);
            made = time_cases(run, again);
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
    if (bench_open(run->bench) ||
        !(run->context = provenance_new(run->bench, &options->command_line, &options->labels)))
        return -1;
    if (!(run->path = destination_claim(options->output, options->per_gpu ? run->bench->device : -1,
                                        run->context, &run->journal)))
        return -1;
    struct gate_options gate = options->gate;
    gate.exclude = run->path;
    if (options->baseline && !(run->gate = gate_open(options->baseline, run->context, &gate)))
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
    if (run->gate)
        code = gate_conclude(run->gate, &report, NULL, false);

    const bool is_saved = report_save(&report, run->path) == 0;
    if (!is_saved)
        trouble();
    journal_close(&run->journal, is_saved && complete);
    render_table(stdout, &report, run->options->colour);
    if (run->gate && complete) {
        putchar('\n');
        gate_conclude(run->gate, &report, stdout, run->options->colour);
    }
    fflush(stdout);
    if (is_saved)
        notice("the report is in %s", run->path);
    if (!is_saved || !complete)
        notice("to finish the run, repeat the command with -o %s --resume",
               run->options->output ? run->options->output : run->path);
    report_free(&report);
    return is_saved && complete && !run->machine_failed ? code : EXIT_TROUBLE;
}

static int time_and_conclude(struct run *run)
{
    enum progress_made made = time_cases(run, NULL);
    if (made == TIMED && run->gate)
        made = retry_suspects(run);
    if (made != TIMED)
        trouble();
    bench_close(run->bench);
    /* On a full disk, a part of a report must not take the place of an earlier, whole one. */
    return made == JOURNAL_FAILED ? EXIT_TROUBLE : conclude(run, made == TIMED);
}

int run_bench(struct bench *bench, const struct run_options *options)
{
    struct run run = {.bench = bench, .options = options};
    int code = prepare(&run) ? trouble() : time_and_conclude(&run);
    bench_close(bench);
    journal_close(&run.journal, false);
    gate_close(run.gate);
    json_decref(run.context);
    free(run.path);
    return code;
}
