#include "render/chart.h"

#include <math.h>
#include <string.h>

#include "render/figure.h"
#include "render/parts.h"
#include "report/context.h"
#include "report/fields.h"

void chart_spread(FILE *out, const struct row *row)
{
    if (!row->sample_count)
        return;
    fprintf(out,
            "<svg class=\"spread\" width=\"122\" height=\"14\"><title>%s to %s</title>"
            "<path class=\"rule\" d=\"M1 7H121M61 0v14\"/><path d=\"",
            figure_time(row->samples[0]).text,
            figure_time(row->samples[row->sample_count - 1]).text);
    for (size_t i = 0; i < row->sample_count; i++)
        fprintf(out, "M%.1f 2v10",
                61 + fmax(-60, fmin(60, 300 * (row->samples[i] / row->time - 1))));
    fputs("\"/></svg>", out);
}

static void put_step(FILE *out, const struct trend *trend, size_t at)
{
    const json_t *context = ((const struct report *)trend->reports[at])->context;
    char *date = text_printable(member_text(context, "date"));
    char *label = context_label(context);
    date[strcspn(date, "T")] = '\0';
    fprintf(out, "%s from ", figure_change(trend->steps[at]).text);
    parts_escape(out, date, "");
    fputs(*label ? ", " : "", out);
    parts_escape(out, label, "");
    free(date);
    free(label);
}

static const char *step_class(const struct trend *trend, size_t at)
{
    return trend->steps[at] > 1 ? "bad" : "good";
}

void chart_trend(FILE *out, const struct trend *trend)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < trend->count; i++) {
        least = fmin(least, trend->times[i]);
        most = fmax(most, trend->times[i]);
    }
    /* The height spans 20% at least, so that a steady case looks steady. */
    double span = fmax(log(most / least), 0.2);
    double middle = sqrt(least * most);
    double pitch = 1000 / fmax((double)trend->count - 1, 1);
    fprintf(out,
            "<svg class=\"trend\" viewBox=\"-10 -8 1020 116\" preserveAspectRatio=\"none\">"
            "<title>%zu runs, %s to %s</title><polyline points=\"",
            trend->count, figure_time(least).text, figure_time(most).text);
    for (size_t i = 0; i < trend->count; i++)
        fprintf(out, "%.0f,%.0f ", (double)i * pitch,
                50 - 100 * log(trend->times[i] / middle) / span);
    fputs("\"/>", out);

    size_t last = 0;
    for (size_t i = 0; i < trend->count; i++) {
        if (trend->steps[i] <= 0)
            continue;
        fprintf(out, "<path class=\"%s\" d=\"M%.0f -8v116\"><title>", step_class(trend, i),
                (double)i * pitch);
        put_step(out, trend, last = i);
        fputs("</title></path>", out);
    }
    fputs("</svg>", out);
    if (last) {
        fprintf(out, "<small class=\"%s\">", step_class(trend, last));
        put_step(out, trend, last);
        fputs("</small>", out);
    }
}
