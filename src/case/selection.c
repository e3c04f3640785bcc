#include "case/selection.h"

#include "base/checksum.h"
#include "case/defaults.h"
#include "case/name.h"
#include "case/picker.h"
#include "case/settings.h"

void selected_free(struct selected *selected)
{
    free(selected->name);
    free(selected->skip);
    free(selected->variants.at);
    free(selected->named.at);
}

/* Takes ownership of fresh.name and fresh.skip. */
static int add_cases(struct selection *selection, struct selected fresh, const variant_list *picked,
                     const variant_list *named)
{
    const struct request *request = selection->request;
    bool is_ours = !request->shards || name_shard(fresh.name, request->shards) == request->shard;
    json_t *known = json_object_get(selection->index, fresh.name);
    size_t index = known ? (size_t)json_integer_value(known) : selection->workloads.count;
    if (is_ours && !known) {
        json_object_set_new(selection->index, fresh.name, json_integer((json_int_t)index));
        LIST_ADD(&selection->workloads, fresh);
    } else {
        selected_free(&fresh);
    }
    if (!is_ours)
        return 0;

    struct selected *selected = &selection->workloads.at[index];
    selected->typed |= fresh.typed;
    if (selection->purpose.with_reference)
        selection->cases += variant_list_add(&selected->variants, &reference_variant);
    LIST_EACH(variant, picked)
        selection->cases += variant_list_add(&selected->variants, *variant);
    LIST_EACH(variant, named)
        variant_list_add(&selected->named, *variant);
    return selection->cases > MOST_CASES ? settings_too_many(MOST_CASES) : 0;
}

struct selected selected_plan(struct workload workload)
{
    struct selected selected = {.workload = workload,
                                .typed = workload.input || workload_is_sized(&workload)};
    struct assay_job job;
    if ((selected.planned = workload_plan(&selected.workload, &job)))
        selected.skip = text_copy(error_text());
    else
        selected.traffic = job_traffic(&job);
    selected.name = case_name(&selected.workload, NULL);
    return selected;
}

int selection_add(struct selection *selection, struct workload workload)
{
    struct selected selected = selected_plan(workload);
    variant_list picked = {};
    variant_list named = {};
    picker_pick(selection->picker, &selected.workload, &picked, &named);
    int status = 0;
    if (picked.count) {
        selection->planned += selected.planned != PLAN_REFUSES;
        if (selected.planned == PLAN_REFUSES && !selection->refusal)
            selection->refusal = text_copy(selected.skip);
        if (selection->in_first_shape)
            LIST_ADD(&selection->quick_workloads, text_copy(selected.name));
        status = add_cases(selection, selected, &picked, &named);
    } else {
        selected_free(&selected);
    }
    free(picked.at);
    free(named.at);
    return status;
}

int selection_add_each(struct selection *selection, const struct workload *base, const char *list)
{
    text_list entries = {};
    text_split(&entries, list, ' ');
    int status = 0;
    for (size_t i = 0; i < entries.count && !status; i++) {
        struct workload workload = *base;
        workload.given = 0;
        if (!*entries.at[i])
            continue;
        if (workload_set(&workload, entries.at[i])) {
            status = fail("suite %s: %s", base->suite->about->name, error_text());
        } else if (!(workload.given & base->given)) {
            workload.given = base->given;
            status = selection_add(selection, workload);
        }
    }
    text_list_free(&entries);
    return status;
}

/* Adds the workloads that `base` expands to. A suite may refuse some of them, but refusing all is
 * the user's error. The exception is an --input file, which need suit only one of the suites that a
 * glob matches. */
static int expand(struct selection *selection, struct workload base)
{
    const struct purpose *purpose = &selection->purpose;
    if (selection->input.path && workload_take_input(&base, &selection->input))
        return -1;
    const size_t planned = selection->planned;
    int status =
        (purpose->expand ? purpose->expand : defaults_expand)(selection, &base, purpose->context);
    if (!status && selection->refusal && selection->planned == planned) {
        if (!base.input || picker_names(selection->picker, base.suite))
            status = fail("%s", selection->refusal);
        else if (!selection->file_refusal)
            selection->file_refusal = text_copy(selection->refusal);
    }
    free(selection->refusal);
    selection->refusal = NULL;
    return status;
}

static int expand_each(void *selection, const struct workload *base)
{
    return expand(selection, *base);
}

static int add_suite(struct selection *selection, const struct suite *suite)
{
    return settings_each(suite, &selection->request->params, MOST_CASES, expand_each, selection);
}

/* Under --input, a suite that cannot read files is left out unless it is asked for by name. */
static bool is_selected(const struct selection *selection, const struct suite *suite)
{
    return picker_may_pick(selection->picker, suite) &&
           (!selection->input.path || suite->takes_input || picker_names(selection->picker, suite));
}

static int check_key_is_used(const struct selection *selection, const char *option, const char *key)
{
    struct nearest nearest = {.typed = key};
    const struct suite *first = NULL;
    LIST_EACH(suite, &selection->registry.suites) {
        if (!is_selected(selection, suite))
            continue;
        first = first ? first : suite;
        for (int slot = suite->first_slot; slot < suite->slots; slot++)
            text_consider(&nearest, suite->param[slot]->name);
    }
    if (!first)
        return fail("-p %s applies to no suite; a case's name fixes all of its parameters", option);
    if (!nearest.distance)
        return 0;
    /* Only a suite with axes lacks a size, and suite_slot() names them. */
    if (strcmp(key, param_size.name) == 0 && suite_slot(first, key) < 0)
        return fail("no selected suite has a parameter '%s'; %s", key, error_text());
    return fail("no selected suite has a parameter '%s'; the nearest is '%s'", key, nearest.best);
}

static int check_param_is_used(const struct selection *selection, const char *option)
{
    text_list keys = settings_keys(option);
    int status = 0;
    for (size_t i = 0; i < keys.count && !status; i++)
        status = check_key_is_used(selection, option, keys.at[i]);
    text_list_free(&keys);
    return status;
}

static int add_filter(struct selection *selection, const char *filter)
{
    if (!filter_is_case(filter)) {
        LIST_ADD(&selection->filters, text_copy(filter));
        return 0;
    }
    struct workload workload;
    const struct input *input = selection->input.path ? &selection->input : NULL;
    const struct assay_variant *variant =
        case_parse(&selection->registry, input, filter, &workload);
    if (!variant)
        return -1;
    struct selected selected = selected_plan(workload);
    if (selected.planned == PLAN_REFUSES) {
        error_set("%s", selected.skip);
        selected_free(&selected);
        return -1;
    }
    if (variant->where == ASSAY_CUDA)
        selection->gpu_demand = filter;
    picker_credit(selection->picker, variant);
    selection->planned++;
    LIST_ADD(&selection->filters, case_name(&workload, variant));
    const variant_list only = {&variant, 1};
    return add_cases(selection, selected, &only, &only);
}

static int add_all(struct selection *selection, const struct request *request)
{
    selection->picker = picker_new(&selection->registry, request, selection->purpose.all_variants);
    if (!selection->picker)
        return -1;
    LIST_EACH(filter, &request->filters) {
        if (add_filter(selection, *filter))
            return -1;
    }
    LIST_EACH(suite, &selection->registry.suites) {
        if (is_selected(selection, suite) && add_suite(selection, suite))
            return -1;
    }
    return selection->file_refusal && !selection->planned ? fail("%s", selection->file_refusal) : 0;
}

static int check_all_is_used(struct selection *selection)
{
    if (picker_conclude(selection->picker, &selection->gpu_demand))
        return -1;
    LIST_EACH(option, &selection->request->params) {
        if (check_param_is_used(selection, *option))
            return -1;
    }
    return 0;
}

/* Whether the one filter or --variant glob of the request names what the registry has. */
static bool is_known(const struct selection *selection, const struct request *single)
{
    const char *filter = single->filters.count ? single->filters.at[0] : "";
    const struct input *input = selection->input.path ? &selection->input : NULL;
    if (filter_is_case(filter))
        return case_parse(&selection->registry, input, filter, &(struct workload){});
    struct picker *picker = picker_new(&selection->registry, single, true);
    const bool known = picker;
    picker_free(picker);
    return known;
}

static int add_known(struct selection *selection)
{
    const struct request *request = selection->request;
    struct request known = {};
    LIST_EACH(filter, &request->filters) {
        if (is_known(selection, &(struct request){.filters = {filter, 1}}))
            LIST_ADD(&known.filters, *filter);
        else
            LIST_ADD(&selection->filters, text_copy(*filter));
    }
    LIST_EACH(glob, &request->variants) {
        if (is_known(selection, &(struct request){.variants = {glob, 1}}))
            LIST_ADD(&known.variants, *glob);
    }
    const bool picks_nothing = (request->filters.count && !known.filters.count) ||
                               (request->variants.count && !known.variants.count);
    const int status = picks_nothing ? 0 : add_all(selection, &known);
    free(known.filters.at);
    free(known.variants.at);
    return status;
}

int selection_open(struct selection *selection, const struct request *request)
{
    *selection = (struct selection){.request = request, .index = json_object()};
    LIST_EACH(option, &request->params) {
        if (!strchr(*option, '='))
            return fail("-p takes KEY=VALUE, not '%s'", *option);
    }
    if (request->input) {
        if (input_open(&selection->input, request->input))
            return -1;
        selection->input.digest = checksum_of(selection->input.bytes, selection->input.size);
    }
    return 0;
}

void selection_borrow(struct selection *selection, const struct selection *other,
                      const struct request *request)
{
    *selection = (struct selection){.request = request,
                                    .registry = other->registry,
                                    .input = other->input,
                                    .is_borrowed = true,
                                    .index = json_object()};
    selection->registry.lost.count = 0;
}

int selection_make(struct selection *selection, struct purpose purpose)
{
    selection->purpose = purpose;
    if (selection->registry.lost.count)
        return add_known(selection);
    return add_all(selection, selection->request) || check_all_is_used(selection) ? -1 : 0;
}

void selection_close(struct selection *selection)
{
    LIST_EACH(selected, &selection->workloads)
        selected_free(selected);
    free(selection->workloads.at);
    free(selection->file_refusal);
    text_list_free(&selection->filters);
    text_list_free(&selection->quick_workloads);
    json_decref(selection->index);
    picker_free(selection->picker);
    if (!selection->is_borrowed) {
        input_close(&selection->input);
        registry_close(&selection->registry);
    }
    *selection = (struct selection){};
}

/* The cost past which the reference and CPU peers get one sample. */
enum { ONCE_ABOVE = 16 << 20 };

bool selected_is_for_gpu(const struct selected *selected)
{
    LIST_EACH(variant, &selected->variants) {
        if (*variant != &reference_variant && (*variant)->where != ASSAY_CUDA)
            return false;
    }
    return selected->variants.count > 1;
}

enum sampling selected_sampling(const struct selected *selected,
                                const struct assay_variant *variant)
{
    const bool is_yardstick = variant == &reference_variant ||
                              (variant->role == ASSAY_PEER && variant->where != ASSAY_CUDA);
    if (!is_yardstick || variant_list_has(&selected->named, variant))
        return SAMPLED_FULLY;
    return selected->traffic.cost > ONCE_ABOVE ? SAMPLED_ONCE
           : selected_is_for_gpu(selected)     ? SAMPLED_BRIEFLY
                                               : SAMPLED_FULLY;
}
