#include "report/measurement.h"

#include <sys/param.h>

#include "base/checksum.h"

void measurement_note(struct measurement *measurement, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *note = text_vformat(format, args);
    va_end(args);
    text_append(&measurement->notes, "%s%s", measurement->notes ? "\n" : "", note);
    free(note);
}

static json_t *reals_json(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real(values[i]));
    return array;
}

static json_t *notes_json(const char *lines)
{
    text_list notes = {};
    json_t *array = json_array();
    text_split(&notes, lines, '\n');
    LIST_EACH(note, &notes)
        json_array_append_new(array, text_json(*note));
    text_list_free(&notes);
    return array;
}

void measurement_add_to_row(const struct measurement *measurement, json_t *row)
{
    const size_t samples = measurement->samples;
    json_object_update_new(
        row, json_pack("{sf sf ss sI si so* so}", "real_time", measurement->time, "cpu_time",
                       measurement->time, "time_unit", "ns", "iterations", (json_int_t)samples,
                       "threads", measurement->threads, "interval",
                       samples > 1 ? reals_json(measurement->interval, 2) : NULL, "samples",
                       reals_json(measurement->quantiles, MIN(samples, REPORT_MAX_SAMPLES))));

    /* An empty workload's rates are 0, and so is the error of an exact answer; neither is absent.
     */
    json_object_update_new(row,
                           json_pack("{sf sf}", "bytes_per_second", 0., "items_per_second", 0.));
    if (measurement->kernels)
        json_object_update_new(row,
                               json_pack("{so so}", "kernel_interval",
                                         reals_json(measurement->kernel_interval, 2), "kernels",
                                         json_loads(measurement->kernels, 0, NULL)));
    if (measurement->tolerant)
        json_object_set_new(row, "worst_error", json_real(0));
#define WRITE_FIGURE(name)     \
    if (measurement->name > 0) \
        json_object_set_new(row, #name, json_real(measurement->name));
    ROW_FIGURES(WRITE_FIGURE)

    const struct number_text input = checksum_text(measurement->input_checksum);
    json_object_update_new(
        row, json_pack("{ss ss* so* so}", "checksum", checksum_text(measurement->checksum).text,
                       "input_checksum", measurement->has_input ? input.text : NULL, "tolerant",
                       measurement->tolerant ? json_true() : NULL, "notes",
                       notes_json(measurement->notes)));
}
