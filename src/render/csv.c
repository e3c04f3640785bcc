/* RFC 4180: a record for every case of every report, whatever became of it. */
#include <string.h>

#include "render/parts.h"
#include "render/render.h"
#include "render/view.h"
#include "report/context.h"
#include "report/fields.h"
#include "report/params.h"

#define FIGURE_TITLE(name) "," #name
#define FIGURE_NAME(name) #name,
#define FIGURE_VALUE(name) row->name,

/* A column for each other parameter follows these. */
static const char heading[] =
    "name,status,suite,variant,role,host,device,checksum,message,date,model,label,"
    "size,real_time,interval_low,interval_high" ROW_FIGURES(FIGURE_TITLE) ",stand_in";

enum {
    NAME,
    STATUS,
    SUITE,
    VARIANT,
    ROLE,
    HOST,
    DEVICE,
    CHECKSUM,
    MESSAGE,
    DATE,
    MODEL,
    LABEL,
    TEXTS
};

/* A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first. */
static void put_text(FILE *out, const char *text)
{
    if (!text || !*text)
        return;
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

static void put_param(FILE *out, const param_list *params, const char *key)
{
    const struct param *param = params_find(params, key);
    if (param && param->decimal)
        fputs(param->decimal, out);
    else if (param)
        put_text(out, param->spelling);
}

/* `row` is NULL for a case with no time. */
static void put_record(FILE *out, const text_list *keys, const char *const texts[TEXTS],
                       const struct row *row)
{
    static const struct row untimed = {.params = "", .stand_in = ""};
    row = row ? row : &untimed;
    param_list params = params_of(texts[NAME], row->params);
    for (size_t i = 0; i < TEXTS; i++) {
        put_text(out, texts[i]);
        fputc(',', out);
    }
    put_param(out, &params, "size");
    const double figures[] = {row->time, row->interval[0], row->interval[1],
                              ROW_FIGURES(FIGURE_VALUE)};
    const char *const titles[] = {"", "", "", ROW_FIGURES(FIGURE_NAME)};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        fputc(',', out);
        /* Under a tolerance, an error of 0 is a value like any other. */
        if (figures[i] > 0 || (row->tolerant && strcmp(titles[i], "worst_error") == 0))
            fprintf(out, "%.9g", figures[i]);
    }
    fputc(',', out);
    put_text(out, row->stand_in);
    LIST_EACH(key, keys) {
        fputc(',', out);
        put_param(out, &params, *key);
    }
    fputs("\r\n", out);
    params_free(&params);
}

static void put_untimed_list(FILE *out, const text_list *keys, const untimed_list *cases,
                             const char *date, const char *model, const char *label)
{
    LIST_EACH(untimed, cases) {
        const char *texts[TEXTS] = {
            [NAME] = untimed->name,
            [STATUS] = untimed->kind,
            [HOST] = untimed->host,
            [DEVICE] = untimed->device,
            [MESSAGE] = untimed->message,
            [DATE] = date,
            [MODEL] = model,
            [LABEL] = label,
        };
        put_record(out, keys, texts, NULL);
    }
}

static void put_report(FILE *out, const text_list *keys, const struct report *report)
{
    char *date = text_printable(member_text(report->context, "date"));
    char *model = text_printable(context_model(report->context));
    char *label = context_label(report->context);
    LIST_EACH(row, &report->rows) {
        char *notes =
            context_profiled(report->context) ? text_copy("timed under a profiler") : NULL;
        LIST_EACH(note, &row->notes)
            text_append(&notes, "%s%s", notes ? "; " : "", *note);
        const char *texts[TEXTS] = {
            row->name, "verified",  row->suite,    row->variant, role_name(row->role),
            row->host, row->device, row->checksum, notes,        date,
            model,     label};
        put_record(out, keys, texts, row);
        free(notes);
    }
    put_untimed_list(out, keys, &report->failures, date, model, label);
    put_untimed_list(out, keys, &report->skipped, date, model, label);
    free(date);
    free(model);
    free(label);
}

static void add_keys(struct groups *keys, const char *name, const char *packed)
{
    param_list params = params_of(name, packed);
    LIST_EACH(param, &params)
        if (strcmp(param->key, "size") != 0 && !groups_find(keys, param->key))
            groups_add(keys, param->key, NULL);
    params_free(&params);
}

/* Of every parameter but size, in the order in which they first come. */
static text_list keys_of(const struct archive *archive)
{
    struct groups found = {};
    LIST_EACH(stored, archive) {
        LIST_EACH(row, &stored->report.rows)
            add_keys(&found, row->name, row->params);
        LIST_EACH(failure, &stored->report.failures)
            add_keys(&found, failure->name, "");
        LIST_EACH(skip, &stored->report.skipped)
            add_keys(&found, skip->name, "");
    }
    text_list keys = {};
    LIST_EACH(key, &found)
        LIST_ADD(&keys, text_copy(key->key));
    groups_free(&found);
    return keys;
}

/* A parameter that is named like one of the fixed columns gets a prefix. */
static void put_heading(FILE *out, const text_list *keys)
{
    text_list fixed = {};
    text_split(&fixed, heading, ',');
    fputs(heading, out);
    LIST_EACH(key, keys) {
        char *title = text_format("%s%s", text_list_has(&fixed, *key) ? "params." : "", *key);
        fputc(',', out);
        put_text(out, title);
        free(title);
    }
    fputs("\r\n", out);
    text_list_free(&fixed);
}

void render_csv(FILE *out, const struct view *view)
{
    text_list keys = keys_of(view->archive);
    put_heading(out, &keys);
    LIST_EACH(stored, view->archive)
        put_report(out, &keys, &stored->report);
    text_list_free(&keys);
}
