/* From JSON to the checked copy. */
#include "report/report.h"

#include <math.h>
#include <string.h>

#include "case/name.h"
#include "report/context.h"
#include "report/fields.h"
#include "report/params.h"

/* A time below any clock's reach is read as this, so that it can divide. */
#define MIN_TIME 0.001

static const char *const role_names[] = {
    [ROLE_OURS] = "ours",
    [ROLE_REFERENCE] = "reference",
    [ROLE_PEER] = "peer",
    [ROLE_CHECK_ONLY] = "check-only",
};

const char *role_name(enum role role)
{
    return role_names[role];
}

bool report_counts(const struct report *report, enum role role, bool on_gpu)
{
    return role != ROLE_PEER && role != ROLE_REFERENCE &&
           (on_gpu || !context_has_gpu(report->context));
}

const char *report_flaw(const struct report *report)
{
    if (context_profiled(report->context))
        return "was timed under a profiler";
    if (!report->complete)
        return "was cut short";
    return report->failures.count ? "holds a failure" : NULL;
}

bool report_may_join(const struct report *report)
{
    return !report_flaw(report) && (report->outcome.accepted || report->outcome.code == EXIT_WELL);
}

double row_spread(const struct row *row)
{
    size_t count = row->sample_count;
    return count < 4 ? 0 : (row->samples[count - 2] - row->samples[1]) / row->time;
}

double row_steady_kernel_time(const struct row *row)
{
    return row->recording_cost > 0 ? 0 : row->kernel_time;
}

double row_trimmed_mean(const struct row *row)
{
    if (row->sample_count < 5)
        return 0;
    double sum = 0;
    for (size_t i = 1; i + 1 < row->sample_count; i++)
        sum += row->samples[i];
    return sum / (double)(row->sample_count - 2);
}

static void read_times(struct row *row, struct fields *fields)
{
    if (strcmp(member_text(fields->object, "time_unit"), "ns") != 0)
        fields_fault(fields, "time_unit", "not \"ns\"");
    row->time = fmax(fields_amount(fields, "real_time"), MIN_TIME);
    row->sample_count = fields_amounts(fields, "samples", row->samples, REPORT_MAX_SAMPLES);

    /* An interval that does not hold the median says nothing about it. */
    double *interval = row->interval;
    if (fields_amounts(fields, "interval", interval, 2) < 2 || interval[0] > row->time ||
        interval[1] < row->time)
        interval[0] = interval[1] = row->time;
    interval[0] = fmax(interval[0], MIN_TIME);
}

static int read_row(struct report *report, const json_t *object)
{
    static const char *const needed[] = {"name", "suite", "variant", "real_time"};
    struct fields fields = fields_of(object);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        fields_need(&fields, needed[i]);
    const json_t *params = fields_get(&fields, "params", JSON_OBJECT);
    struct row row = {
        .name = fields_text(&fields, "name", ""),
        .suite = fields_text(&fields, "suite", ""),
        .variant = fields_text(&fields, "variant", ""),
        .host = fields_text(&fields, "host", member_text(report->context, "host_name")),
        .device = fields_text(&fields, "device", "cpu"),
        .checksum = fields_text(&fields, "checksum", ""),
        .input_checksum = fields_text(&fields, "input_checksum", ""),
        .tolerant = fields_flag(&fields, "tolerant"),
        .timed_once = member_number(object, "iterations") == 1,
        .peer = fields_text(&fields, "peer", ""),
        .role = fields_choice(&fields, "role", role_names, COUNT_OF(role_names)),
        .stand_in = fields_text(&fields, "stand_in", ""),
        .candidate = fields_text(&fields, "candidate", ""),
        .command = fields_text(&fields, "command", ""),
        .ranked_by_kernel_time = strcmp(member_text(object, "ranked_by"), "kernel_time") == 0,
        .params = params_pack(params),
        .notes = fields_texts(&fields, "notes"),
    };
#define READ_FIGURE(name) row.name = fields_amount(&fields, #name);
    ROW_FIGURES(READ_FIGURE)
    row.on_gpu = strcmp(row.device, "cpu") != 0;
    row.timer_step = row.on_gpu ? context_timer_step(report->context) : 0;
    read_times(&row, &fields);
    fields_amounts(&fields, "kernel_interval", row.kernel_interval, 2);
    fields_amounts(&fields, "rank_interval", row.rank_interval, 2);
    LIST_ADD(&report->rows, row);
    return fields.status;
}

static int read_untimed(struct report *report, const json_t *object, bool skipped)
{
    struct fields fields = fields_of(object);
    fields_need(&fields, "name");
    struct untimed untimed = {
        .name = fields_text(&fields, "name", ""),
        .kind = fields_text(&fields, "kind", skipped ? "skipped" : "error"),
        .message = fields_text(&fields, skipped ? "reason" : "message", ""),
        .traceback = fields_texts(&fields, "traceback"),
        .replay = fields_text(&fields, "replay", ""),
        .host = fields_text(&fields, "host", member_text(report->context, "host_name")),
        .device = fields_text(&fields, "device", context_device(report->context)),
    };
    LIST_ADD(skipped ? &report->skipped : &report->failures, untimed);
    return fields.status;
}

static int read_failure(struct report *report, const json_t *object)
{
    return read_untimed(report, object, false);
}

static int read_skip(struct report *report, const json_t *object)
{
    return read_untimed(report, object, true);
}

static int read_each(struct report *report, struct fields *top, const char *key,
                     int (*read)(struct report *, const json_t *))
{
    const json_t *array = fields_get(top, key, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (read(report, json_array_get(array, i)))
            return fail("%s[%zu]: %s", key, i, error_text());
    return top->status;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const struct row *const *)a)->name, (*(const struct row *const *)b)->name);
}

static int index_rows(struct report *report)
{
    size_t count = report->rows.count;
    report->by_name = must(calloc(count + 1, sizeof(const struct row *)));
    for (size_t i = 0; i < count; i++)
        report->by_name[i] = &report->rows.at[i];
    qsort(report->by_name, count, sizeof(const struct row *), by_name);
    for (size_t i = 1; i < count; i++)
        if (by_name(&report->by_name[i - 1], &report->by_name[i]) == 0)
            return fail("it holds %s twice", report->by_name[i]->name);
    LIST_EACH(failure, &report->failures)
        if (report_find(report, failure->name))
            return fail("it gives a time to %s, which failed", failure->name);
    return 0;
}

const struct row *report_find(const struct report *report, const char *name)
{
    const struct row *key = &(struct row){.name = (char *)name};
    const struct row **found =
        bsearch(&key, report->by_name, report->rows.count, sizeof(const struct row *), by_name);
    return found ? *found : NULL;
}

static int read_body(struct report *report)
{
    static const char *const needed[] = {"complete", "context", "benchmarks", "failures"};
    struct fields top = fields_of(report->root);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        fields_need(&top, needed[i]);
    report->complete = fields_flag(&top, "complete");
    report->context = fields_get(&top, "context", JSON_OBJECT);
    const json_t *gate = fields_get(&top, "gate", JSON_OBJECT);
    if (top.status || context_check(report->context) || outcome_read(&report->outcome, gate) ||
        read_each(report, &top, "benchmarks", read_row) ||
        read_each(report, &top, "failures", read_failure) ||
        read_each(report, &top, "skipped", read_skip))
        return -1;
    return index_rows(report);
}

int report_adopt(struct report *report, json_t *root, const char *name)
{
    *report = (struct report){.root = root, .name = text_printable(name)};
    double format = member_number(root, "format");
    if (format > REPORT_FORMAT)
        error_set("'%s' is in report format %g, and this assay reads format %d", name, format,
                  REPORT_FORMAT);
    else if (format != REPORT_FORMAT)
        error_set("'%s' is not an assay report: it has no \"format\": %d", name, REPORT_FORMAT);
    else if (read_body(report))
        error_set("'%s' is a damaged report: %s", name, error_text());
    else
        return 0;
    report_free(report);
    return -1;
}

/* Sets these members of the report's `gate` and keeps its others. Takes over the reference to
 * `members`. */
static void update_gate(struct report *report, json_t *members)
{
    if (!json_is_object(json_object_get(report->root, "gate")))
        json_object_set_new(report->root, "gate", json_object());
    json_object_update_new(json_object_get(report->root, "gate"), members);
}

void report_set_outcome(struct report *report, struct outcome outcome)
{
    outcome_free(&report->outcome);
    report->outcome = outcome;
    update_gate(report, report_rounded(outcome_json(&outcome)));
}

void report_accept(struct report *report)
{
    report->outcome.accepted = true;
    update_gate(report, must(json_pack("{sb}", "accepted", true)));
}

void report_shed(struct report *report)
{
    json_t *rest = must(json_pack("{sO}", "context", report->context));
    json_decref(report->root);
    report->root = rest;
}

static void free_untimed_list(untimed_list *cases)
{
    LIST_EACH(untimed, cases) {
        char *texts[] = {untimed->name,   untimed->kind, untimed->message,
                         untimed->replay, untimed->host, untimed->device};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            free(texts[i]);
        text_list_free(&untimed->traceback);
    }
    free(cases->at);
    *cases = (untimed_list){};
}

static void free_rows(struct report *report)
{
    LIST_EACH(row, &report->rows) {
        char *texts[] = {row->name,     row->suite,     row->variant,        row->host,
                         row->device,   row->checksum,  row->input_checksum, row->peer,
                         row->stand_in, row->candidate, row->command,        row->params};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            free(texts[i]);
        text_list_free(&row->notes);
    }
    free(report->rows.at);
    free(report->by_name);
    report->rows.at = NULL;
    report->rows.count = 0;
    report->by_name = NULL;
}

/* Only the names of a suite's workloads tell what its axes are, and which shape is its first. */
static void keep_workloads_with_axes(json_t *selection)
{
    const json_t *workloads = json_object_get(selection, "workloads");
    json_t *kept = must(json_array());
    for (size_t i = 0; i < json_array_size(workloads); i++) {
        json_t *workload = json_array_get(workloads, i);
        char *name = name_case(json_string_value(workload), "");
        if (!name_sets(name, "size"))
            json_array_append(kept, workload);
        free(name);
    }
    json_object_set_new(selection, "workloads", kept);
}

void report_outline(struct report *report)
{
    json_t *context = json_object_get(report->root, "context");
    if (!report->outcome.accepted)
        keep_workloads_with_axes(json_object_get(context, "selection"));
    json_array_clear(json_object_get(context, "shards"));
    report_shed(report);
    free_rows(report);
    free_untimed_list(&report->skipped);
    outcome_drop_assessments(&report->outcome);
}

void report_free(struct report *report)
{
    free_rows(report);
    free_untimed_list(&report->failures);
    free_untimed_list(&report->skipped);
    outcome_free(&report->outcome);
    free(report->name);
    json_decref(report->root);
    *report = (struct report){};
}
