#include "plugin/python_job.h"

#include "base/text.h"
#include "case/workload.h"

/* jansson's integers are signed, so the bridge takes these modulo 2^64. */
static json_t *unsigned_json(uint64_t number)
{
    return json_integer((json_int_t)number);
}

static const struct assay_param *param_named(const struct assay_suite *suite, const char *name)
{
    for (int i = 0; i < ASSAY_MAX_PARAMS && suite->params[i].name; i++) {
        if (strcmp(suite->params[i].name, name) == 0)
            return &suite->params[i];
    }
    return NULL;
}

static json_t *word_json(const char *words, int index)
{
    text_list all = {};
    text_split(&all, words, ',');
    json_t *word = json_string(all.at[index]);
    text_list_free(&all);
    return word;
}

static void add_param(json_t *numbers, json_t *others, const struct assay_job *job, int i)
{
    const char *name = job->param_name[i];
    const struct assay_value value = job->param[i];
    const struct assay_param *param = param_named(job->suite, name);
    const double real = assay_value_real(value);
    if (value.word == ASSAY_NUMBER)
        json_object_set_new(numbers, name, unsigned_json(value.lo));
    else if (value.word == ASSAY_RANGE)
        json_object_set_new(others, name,
                            json_pack("[oo]", unsigned_json(value.lo), unsigned_json(value.hi)));
    else if (value.word == ASSAY_DOUBLE)
        json_object_set_new(
            others, name, param && param->whole ? json_integer((json_int_t)real) : json_real(real));
    else
        json_object_set_new(others, name,
                            word_json(param ? param->words : job->suite->types, value.word));
}

static json_t *buffer_json(const struct assay_buffer *buffer, unsigned place)
{
    json_t *shape = json_array();
    for (unsigned d = 0; d < buffer->rank; d++)
        json_array_append_new(shape, unsigned_json(buffer->shape[d]));
    return json_pack(
        "{so sb sb ss so so so so sb si}", "name", text_json(buffer->name ? buffer->name : ""),
        "read", buffer_is_read(buffer), "written", buffer_is_written(buffer), "type",
        assay_format_of(buffer->type).name, "shape", shape, "count", unsigned_json(buffer->count),
        "size", unsigned_json(assay_bytes(buffer)), "data", unsigned_json((uintptr_t)buffer->data),
        "has_length", buffer->length != NULL, "place", (int)place);
}

json_t *python_job(const struct assay_job *job, const struct signature *signature)
{
    json_t *numbers = json_pack("{so so si}", "size", unsigned_json(job->size), "draw",
                                unsigned_json(job->draw), "threads", job->threads);
    json_t *others = json_object();
    for (int i = 0; i < ASSAY_MAX_PARAMS && job->param_name[i]; i++)
        add_param(numbers, others, job, i);

    int slots = ASSAY_BUFFER_SLOTS;
    while (slots && !job->buffer[slots - 1].use && !job->buffer[slots - 1].name)
        slots--;
    json_t *buffers = json_array();
    for (int i = 0; i < slots; i++)
        json_array_append_new(
            buffers, buffer_json(&job->buffer[i], signature ? signature->operand[i].place : 0));
    return must(json_pack("{ss so so so so}", "suite", job->suite->name, "stream",
                          unsigned_json((uintptr_t)job->stream), "unsigned", numbers, "others",
                          others, "buffers", buffers));
}
