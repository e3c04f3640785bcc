#include "supervisor/rows.h"

#include <math.h>

#include "case/name.h"
#include "report/context.h"
#include "report/fields.h"

/* From one process to the next. */
#define EVENT_WANDER_NS 600

/* A parameter has one JSON type whatever its value: a number only where every reader holds all
 * of its values exactly. */
static json_t *params_json(const struct workload *workload)
{
    json_t *params = json_object();
    for (int slot = workload->suite->first_slot; slot < workload->suite->slots; slot++) {
        const struct assay_param *param = workload->suite->param[slot];
        bool is_number = !param->words && !param->ranges && param->max < (uint64_t)1 << 53;
        char *text = param_spell(param, workload->value[slot]);
        json_object_set_new(params, param->name,
                            !is_number ? json_string(text)
                            : param_is_real(param)
                                ? json_real(assay_value_real(workload->value[slot]))
                                : json_integer((json_int_t)workload->value[slot].lo));
        free(text);
    }
    return params;
}

json_t *rows_timed(const json_t *context, const struct workload *workload,
                   const struct assay_variant *variant, const struct measurement *measurement)
{
    char *name = case_name(workload, variant);
    json_t *row = must(json_pack("{ss ss ss ss so ss ss}", "name", name, "suite",
                                 workload->suite->about->name, "variant", variant->name, "role",
                                 variant_role(variant), "params", params_json(workload), "host",
                                 member_text(context, "host_name"), "device",
                                 variant->where == ASSAY_CUDA ? context_device(context) : "cpu"));
    measurement_add_to_row(measurement, row);
    if (measurement->stand_in)
        json_object_set_new(row, "stand_in", json_string(workload->suite->about->stand_in));
    free(name);
    return row;
}

json_t *rows_failed(const char *name, const char *kind, const char *message, const char *traceback,
                    const char *replay)
{
    text_list lines = {};
    text_split(&lines, traceback, '\n');
    json_t *row = must(json_pack(
        "{so ss so so* so}", "name", text_json(name), "kind", kind, "message", text_json(message),
        "traceback", traceback ? text_list_json(&lines) : NULL, "replay", text_json(replay)));
    text_list_free(&lines);
    return row;
}

json_t *rows_skipped(const char *name, const char *reason)
{
    return must(json_pack("{ss so}", "name", name, "reason", text_json(reason)));
}

double rows_time(const json_t *row)
{
    return member_number(row, "real_time");
}

static double cost_of(const json_t *row)
{
    struct fields fields = fields_of(row);
    struct row read = {};
    read.sample_count = fields_amounts(&fields, "samples", read.samples, REPORT_MAX_SAMPLES);
    return fmax(rows_time(row), row_trimmed_mean(&read));
}

bool rows_are_faster(const json_t *row, const json_t *earlier)
{
    const double kernel = member_number(row, "kernel_time");
    const double earlier_kernel = member_number(earlier, "kernel_time");
    const double cost = cost_of(row);
    const double earlier_cost = cost_of(earlier);
    /* Events wander by far more than kernel times, so a small change in them says less. */
    if (kernel > 0 && earlier_kernel > 0 && kernel != earlier_kernel &&
        fabs(cost - earlier_cost) < EVENT_WANDER_NS)
        return kernel < earlier_kernel;
    return cost < earlier_cost;
}

static bool has_role(const json_t *row, const char *role)
{
    return strcmp(member_text(row, "role"), role) == 0;
}

/* Where the row's reference, or the best peer on its device, is kept. The caller frees it. */
static char *yardstick_key(const json_t *row, bool peer)
{
    char *key = name_workload(member_text(row, "name"));
    text_append(&key, " %s", peer ? member_text(row, "device") : "reference");
    return key;
}

static const json_t *find_yardstick(const json_t *yardsticks, const json_t *row, bool peer)
{
    char *key = yardstick_key(row, peer);
    const json_t *found = json_object_get(yardsticks, key);
    free(key);
    return found;
}

void rows_relate(json_t *benchmarks)
{
    json_t *yardsticks = json_object();
    size_t i;
    json_t *row;
    json_array_foreach(benchmarks, i, row) {
        bool peer = has_role(row, "peer");
        if (!peer && !has_role(row, "reference"))
            continue;
        char *key = yardstick_key(row, peer);
        const json_t *best = json_object_get(yardsticks, key);
        if (!best || rows_time(row) < rows_time(best))
            json_object_set(yardsticks, key, row);
        free(key);
    }
    json_array_foreach(benchmarks, i, row) {
        const json_t *reference = find_yardstick(yardsticks, row, false);
        const json_t *peer = find_yardstick(yardsticks, row, true);
        if (reference)
            json_object_set_new(row, "speedup", json_real(rows_time(reference) / rows_time(row)));
        if (peer && !has_role(row, "peer") && row != reference) {
            json_object_set_new(row, "peer", json_string(member_text(peer, "variant")));
            json_object_set_new(row, "peer_ratio", json_real(rows_time(peer) / rows_time(row)));
        }
    }
    json_decref(yardsticks);
}
