#include "regression/history.h"

#include <math.h>

#include "report/context.h"

/* The key's number, which is `next` where the key is new. */
static uint32_t number_for(json_t *numbers, const char *key, size_t next)
{
    const json_t *known = json_object_get(numbers, key);
    if (known)
        return (uint32_t)json_integer_value(known);
    json_object_set_new_nocheck(numbers, key, json_integer((json_int_t)next));
    return (uint32_t)next;
}

static struct reading reading_of(struct history *history, const struct row *row)
{
    char *work = text_format("%s\n%s", row->checksum, row->input_checksum);
    const struct reading reading = {
        .time = row->time,
        .low = row->timed_once ? 0 : (float)(row->interval[0] / row->time),
        .high = row->timed_once ? 0 : (float)(row->interval[1] / row->time),
        .mean = (float)row_trimmed_mean(row),
        .spread = (float)row_spread(row),
        .host_time = (float)row->host_time,
        .kernel_time = (float)row_steady_kernel_time(row),
        .sm_clock = (float)row->sm_clock,
        .ceiling_time = (float)row->ceiling_time,
        .case_number = number_for(history->case_numbers, row->name, history->cases.count),
        .work_number = number_for(history->work_numbers, work, history->works.count),
        .role = (uint8_t)row->role,
        .on_gpu = row->on_gpu,
        .disturbed = row->wait_time > 0,
    };
    free(work);
    if (reading.case_number == history->cases.count)
        LIST_ADD(&history->cases, (struct past_case){.name = text_copy(row->name)});
    if (reading.work_number == history->works.count)
        LIST_ADD(&history->works,
                 (struct work){text_copy(row->checksum), text_copy(row->input_checksum)});
    return reading;
}

static struct past_report readings_of(struct history *history, const struct report *report)
{
    struct past_report past = {must(calloc(report->rows.count + 1, sizeof *past.readings)), 0};
    LIST_EACH(row, &report->rows)
        past.readings[past.count++] = reading_of(history, row);
    LIST_EACH(assessment, &report->outcome.assessments) {
        const struct row *row = report_find(report, assessment->name);
        if (row && assessment->excused)
            past.readings[row - report->rows.at].disturbed = true;
    }
    return past;
}

/* One report at a time, since a whole one takes a hundred times the memory of its readings. */
static int read_reports(struct history *history)
{
    history->reports = must(calloc(history->archive.count + 1, sizeof *history->reports));
    LIST_EACH(stored, &history->archive) {
        if (report_load(&stored->report, stored->path))
            return -1;
        history->reports[stored->number] = readings_of(history, &stored->report);
        archive_outline(&history->archive, stored);
    }
    archive_sort(&history->archive);
    return 0;
}

/* The scope of a run. Runs that selected the same cases share one. */
static const struct scope *request_of(struct history *history, const json_t *context)
{
    LIST_EACH(known, &history->requests)
        if (scope_same_request((*known)->context, context))
            return *known;
    struct scope *scope = must(malloc(sizeof *scope));
    *scope = scope_of(context);
    LIST_ADD(&history->requests, scope);
    return scope;
}

static void forget(struct past_case *past)
{
    past->readings.count = past->origins.count = 0;
}

static void add_reading(struct past_case *past, const struct reading *reading,
                        const struct scope *origin)
{
    /* A disturbed time is only an upper bound, which a lower time replaces. */
    while (past->readings.count && history_last(past)->disturbed &&
           history_last(past)->time > reading->time)
        past->readings.count--;
    LIST_ADD(&past->readings, reading);
    LIST_EACH(known, &past->origins)
        if (*known == origin)
            return;
    LIST_ADD(&past->origins, origin);
}

/* Forgets the cases that an accepted report covers. */
static void restart(struct history *history, const struct report *report)
{
    struct scope scope = scope_of(report->context);
    LIST_EACH(past, &history->cases)
        if (past->readings.count && history_is_covered(past, &scope))
            forget(past);
    scope_free(&scope);
}

static void add(struct history *history, const struct stored *stored)
{
    const struct report *report = &stored->report;
    const struct past_report *own = &history->reports[stored->number];
    const struct scope *origin = request_of(history, report->context);
    if (report->outcome.accepted)
        restart(history, report);
    for (const struct reading *reading = own->readings; reading < own->readings + own->count;
         reading++) {
        struct past_case *past = &history->cases.at[reading->case_number];
        if (report->outcome.accepted)
            forget(past);
        /* A disturbed time is only an upper bound, so it is kept only where it is a new lower
         * one. */
        if (!reading->disturbed || !past->readings.count ||
            reading->time < history_last(past)->time)
            add_reading(past, reading, origin);
    }
    history->timer_step = fmax(history->timer_step, context_timer_step(report->context));
    history->newest = report;
    history->count++;
}

static const char *kind_of(const json_t *context)
{
    return context_has_gpu(context) ? "GPU" : "processor";
}

static int take_one(struct history *history, const struct stored *stored, const json_t *context)
{
    const struct report *report = &stored->report;
    if (context_profiled(report->context))
        return fail("'%s' %s, so its times are no baseline", report->name, report_flaw(report));
    if (context && !context_same_model(report->context, context))
        return fail("different hardware: '%s' is of the %s '%s', and this run of the %s '%s'; "
                    "--any-hardware compares them all the same",
                    report->name, kind_of(report->context), context_model(report->context),
                    kind_of(context), context_model(context));
    add(history, stored);
    return 0;
}

static int take_folder(struct history *history, const char *folder, const json_t *context)
{
    const struct report *stranger = NULL;
    const struct report *barred = NULL;
    bool begun = false;
    LIST_EACH(stored, &history->archive) {
        const struct report *report = &stored->report;
        if (stored->by_hand)
            continue;
        if (context && !context_same_model(report->context, context))
            stranger = report;
        else if (report_may_join(report))
            add(history, stored);
        else if (report->outcome.has_verdict && !report->outcome.history)
            begun = true; /* a first night that went wrong; the next is a first night again */
        else
            barred = report;
    }
    if (!history->count && barred)
        return fail("no report in '%s' can serve as a history: the newest, '%s', %s", folder,
                    barred->name,
                    report_flaw(barred) ? report_flaw(barred) : "neither passed nor was accepted");
    if (!history->count && stranger && !begun)
        return fail(
            "no report in '%s' is of this run's hardware, the %s '%s'; the newest is of '%s'. "
            "Start a history in an empty folder, or give --any-hardware",
            folder, kind_of(context), context_model(context), context_model(stranger->context));
    return 0;
}

int history_load(struct history *history, const char *old, const json_t *context,
                 const char *exclude)
{
    *history =
        (struct history){.case_numbers = must(json_object()), .work_numbers = must(json_object())};
    if (archive_add(&history->archive, old, exclude) || read_reports(history))
        return -1;
    if (history->archive.count && history->archive.at[0].named)
        return take_one(history, &history->archive.at[0], context);
    return take_folder(history, old, context);
}

const struct past_case *history_find(const struct history *history, const char *name)
{
    const json_t *number = json_object_get(history->case_numbers, name);
    const struct past_case *past = number ? &history->cases.at[json_integer_value(number)] : NULL;
    return past && past->readings.count ? past : NULL;
}

const struct reading *history_last(const struct past_case *past)
{
    return past->readings.at[past->readings.count - 1];
}

bool history_is_covered(const struct past_case *past, const struct scope *scope)
{
    return scope_covers(scope, past->name, history_last(past)->role, &past->origins);
}

struct work history_work(const struct history *history, const struct past_case *past)
{
    struct work newest = {"", ""};
    LIST_EACH(reading, &past->readings) {
        const struct work *work = &history->works.at[(*reading)->work_number];
        if (*work->checksum)
            newest.checksum = work->checksum;
        if (*work->input_checksum)
            newest.input_checksum = work->input_checksum;
    }
    return newest;
}

void history_free(struct history *history)
{
    LIST_EACH(past, &history->cases) {
        free(past->name);
        free(past->readings.at);
        free(past->origins.at);
    }
    LIST_EACH(work, &history->works) {
        free(work->checksum);
        free(work->input_checksum);
    }
    LIST_EACH(request, &history->requests) {
        scope_free(*request);
        free(*request);
    }
    for (size_t i = 0; history->reports && i < history->archive.count; i++)
        free(history->reports[i].readings);
    free(history->cases.at);
    free(history->works.at);
    free(history->requests.at);
    free(history->reports);
    json_decref(history->case_numbers);
    json_decref(history->work_numbers);
    archive_free(&history->archive);
}
