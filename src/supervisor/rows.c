#include "supervisor/rows.h"

#include "case/name.h"
#include "report/context.h"
#include "report/fields.h"

/* A parameter has one JSON type whatever its value: an integer only where every reader holds all
 * of its values exactly. */
static json_t *params_json(const struct workload *workload)
{
    json_t *params = json_object();
    for (int slot = 0; slot < workload->suite->slots; slot++) {
        const struct assay_param *param = workload->suite->param[slot];
        bool is_integer = !param->words && !param->ranges && param->max < (uint64_t)1 << 53;
        char *text = param_spell(param, workload->value[slot]);
        json_object_set_new(params, param->name,
                            is_integer ? json_integer((json_int_t)workload->value[slot].lo)
                                       : json_string(text));
        free(text);
    }
    return params;
}

json_t *rows_from_answer(const struct session *session, const json_t *context,
                         const struct selected *selected, const struct assay_variant *variant,
                         const json_t *answer, const char **list)
{
    char *name = case_name(&selected->workload, variant);
    const char *message = member_text(answer, "message");
    json_t *row;
    if (answer_is(answer, "right")) {
        *list = "benchmarks";
        row = json_pack("{ss ss ss ss so ss ss}", "name", name, "suite",
                        selected->workload.suite->about->name, "variant", variant->name, "role",
                        variant_role(variant), "params", params_json(&selected->workload), "host",
                        member_text(context, "host_name"), "device",
                        variant->where == ASSAY_CUDA ? context_device(context) : "cpu");
        json_object_update(row, json_object_get(answer, "row"));
    } else if (answer_is(answer, "skipped")) {
        *list = "skipped";
        row = json_pack("{ss ss}", "name", name, "reason", message);
    } else {
        char *replay = session_replay(session, name);
        *list = "failures";
        row = json_pack("{ss ss ss so}", "name", name, "kind", member_text(answer, "outcome"),
                        "message", message, "replay", text_json(replay));
        free(replay);
    }
    free(name);
    return must(row);
}

double rows_time(const json_t *row)
{
    return member_number(row, "real_time");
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
