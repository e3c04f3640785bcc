/* RFC 4180: a record for every case of every report, whatever became of it. */
#include <string.h>

#include "render/parts.h"
#include "render/render.h"
#include "render/view.h"
#include "report/context.h"
#include "report/fields.h"

#define FIGURE_TITLE(name) "," #name
#define FIGURE_VALUE(name) row->name,

static const char heading[] =
    "name,status,suite,variant,role,host,device,checksum,message,date,model,label,"
    "size,real_time,interval_low,interval_high" ROW_FIGURES(FIGURE_TITLE) "\r\n";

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
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

static void put_record(FILE *out, const char *const texts[TEXTS], const struct row *row, bool timed)
{
    for (size_t i = 0; i < TEXTS; i++) {
        if (texts[i] && *texts[i])
            put_text(out, texts[i]);
        fputc(',', out);
    }
    if (timed)
        fprintf(out, "%.0f", row->size);
    const double figures[] = {row->time, row->interval[0], row->interval[1],
                              ROW_FIGURES(FIGURE_VALUE)};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        fputc(',', out);
        if (figures[i] > 0)
            fprintf(out, "%.9g", figures[i]);
    }
    fputs("\r\n", out);
}

static void put_untimed_list(FILE *out, const untimed_list *cases, const char *date,
                             const char *model, const char *label)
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
        put_record(out, texts, &(struct row){0}, false);
    }
}

static void put_report(FILE *out, const struct report *report)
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
        put_record(out, texts, row, true);
        free(notes);
    }
    put_untimed_list(out, &report->failures, date, model, label);
    put_untimed_list(out, &report->skipped, date, model, label);
    free(date);
    free(model);
    free(label);
}

void render_csv(FILE *out, const struct view *view)
{
    fputs(heading, out);
    LIST_EACH(stored, view->archive)
        put_report(out, &stored->report);
}
