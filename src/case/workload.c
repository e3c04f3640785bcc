#include "case/workload.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "base/checksum.h"
#include "base/number.h"
#include "case/buffers.h"

struct workload workload_default(const struct suite *suite)
{
    struct workload workload = {.suite = suite};
    memcpy(workload.value, suite->preset, sizeof workload.value);
    return workload;
}

static int set_one(struct workload *workload, char *setting, unsigned *seen)
{
    char *value = strchr(setting, '=');
    if (!value)
        return fail("'%s' is not KEY=VALUE", setting);
    *value++ = '\0';
    int slot = suite_slot(workload->suite, setting);
    if (slot < 0)
        return -1;
    if (*seen >> slot & 1)
        return fail("%s is given twice", setting);
    *seen |= 1U << slot;
    return param_parse(workload->suite->param[slot], value, &workload->value[slot]);
}

int workload_set(struct workload *workload, const char *settings)
{
    if (settings && strchr(settings, ','))
        return fail("'%s' has a comma; give each key one value, and join them with dots, as in "
                    "m=4.n=8",
                    settings);
    text_list pieces = {};
    char *copy = settings ? text_copy(settings) : NULL;
    /* A '.' separates settings, except as a decimal point, as in "eps=0.5". */
    for (char *dot = copy; dot && (dot = strchr(dot, '.')); dot++) {
        if (dot > copy && isdigit((unsigned char)dot[-1]) && isdigit((unsigned char)dot[1]) &&
            dot[1 + strcspn(dot + 1, ".=")] != '=')
            *dot = 'p';
    }
    text_split(&pieces, copy, '.');
    free(copy);
    unsigned seen = 0;
    int status = 0;
    for (size_t i = 0; i < pieces.count && !status; i++)
        status = set_one(workload, pieces.at[i], &seen);
    workload->given |= seen;
    text_list_free(&pieces);
    return status;
}

int workload_take_input(struct workload *workload, const struct input *input)
{
    const struct suite *suite = workload->suite;
    if (!suite->takes_input)
        return fail("%s takes no --input", suite->about->name);
    workload->input = input;
    for (int slot = 0; slot < suite->slots; slot++) {
        const struct assay_param *param = suite->param[slot];
        if (!param->with_input || workload_is_given(workload, slot))
            continue;
        if (param_parse(param, param->with_input, &workload->value[slot]))
            return -1;
        workload->given |= 1U << slot;
    }
    return 0;
}

int suite_plan(const struct suite *suite, struct assay_job *job)
{
    for (int i = 0; i < ASSAY_MAX_PARAMS; i++)
        job->param_name[i] = suite->own[i].name;
    job->suite = suite->about;
    if (suite->remote.call)
        return suite->remote.call(suite->remote.context, suite, job);
    if (suite->signature && suite->plan_signature(suite->signature, suite->about, job))
        return PLAN_REFUSES;
    const char *why = suite->about->plan ? suite->about->plan(job) : NULL;
    return why ? fail("%s", why) : 0;
}

static int call_plan(const struct workload *workload, struct assay_job *job)
{
    const struct suite *suite = workload->suite;
    const struct input *input = workload->input;
    *job = (struct assay_job){
        .size = workload_size(workload),
        .misalign = (unsigned)workload->value[suite->misalign_slot].lo,
        .file = input ? input->bytes : NULL,
        .file_size = input ? input->size : 0,
        .whole_file = input && !suite->axes && !workload_is_given(workload, SLOT_SIZE),
        .threads = 1,
    };
    if (job->whole_file)
        job->size = job->file_size;
    for (int slot = SLOT_OWN; slot < suite->misalign_slot; slot++)
        job->param[suite->param[slot] - suite->own] = workload->value[slot];
    if (suite->type_slot) {
        char *type = param_spell(suite->param[suite->type_slot], workload->value[suite->type_slot]);
        job->type = type_named(type);
        free(type);
    }

    const int status = suite_plan(suite, job);
    if (status)
        return status;
    job->draw = workload_draw(workload);
    job->unit += !job->unit;
    return buffers_settle(job, suite->signature);
}

static int plan(struct workload *workload, struct assay_job *job)
{
    const int status = call_plan(workload, job);
    if (status && job->whole_file)
        workload->value[SLOT_SIZE] = param_number(workload->input->size);
    if (status)
        return status;
    if (workload->suite->axes) {
        job->size = 0;
        for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++)
            job->size = MAX(job->size, job->buffer[i].use ? assay_bytes(&job->buffer[i]) : 0);
        return job->file && !job->file_size && job->size ? fail("an empty file cannot fill a shape")
                                                         : 0;
    }
    if (job->file_size % job->unit)
        return fail("its %zu bytes are not whole records of %zu bytes", job->file_size, job->unit);
    if (job->file && !job->file_size && job->size)
        return fail("an empty file cannot fill %zu bytes", job->size);

    size_t spare = job->size % job->unit;
    if (spare && workload_is_given(workload, SLOT_SIZE))
        return fail("size=%zu is not whole words of %zu bytes", job->size, job->unit);
    workload->value[SLOT_SIZE] = param_number(job->size - spare);
    return spare ? call_plan(workload, job) : 0;
}

int workload_plan(struct workload *workload, struct assay_job *job)
{
    const char *suite = workload->suite->about->name;
    const int status = plan(workload, job);
    if (status != PLAN_REFUSES)
        return status;
    if (workload->input)
        return fail("%s with '%s': %s", suite, workload->input->path, error_text());
    return fail("%s: %s", suite, error_text());
}

struct traffic job_traffic(const struct assay_job *job)
{
    struct traffic traffic = {.size = job->size};
    double terms = 0;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        const struct assay_buffer *buffer = &job->buffer[i];
        size_t bytes = buffer->use == ASSAY_ABSENT ? 0 : assay_bytes(buffer);
        traffic.read += buffer->use == ASSAY_OUT ? 0 : bytes;
        traffic.written += buffer->use == ASSAY_IN ? 0 : bytes;
        traffic.buffers += bytes;
        terms += buffer->terms > 1 ? (double)buffer->terms * (double)buffer->count : 0;
    }
    traffic.cost = job->size + (uint64_t)fmin(job->flops > 0 ? job->flops : terms, 0x1p62);
    return traffic;
}

double job_bytes_read(const struct assay_job *job)
{
    return job->bytes_read > 0 ? job->bytes_read : (double)job_traffic(job).read;
}

double job_bytes_written(const struct assay_job *job)
{
    return job->bytes_written > 0 ? job->bytes_written : (double)job_traffic(job).written;
}

int job_slot(const struct assay_job *job, const char *name)
{
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (job->buffer[i].use && job->buffer[i].name && strcmp(job->buffer[i].name, name) == 0)
            return i;
    }
    return -1;
}

char *case_name(const struct workload *workload, const struct assay_variant *variant)
{
    const struct suite *suite = workload->suite;
    char *name =
        text_format("%s%s%s", suite->about->name, variant ? "." : "", variant ? variant->name : "");
    for (int slot = suite->first_slot; slot < suite->slots; slot++) {
        if (slot != SLOT_SIZE && !suite_has_axis(suite, slot) &&
            param_equal(workload->value[slot], suite->preset[slot]))
            continue;
        char *value = param_spell(suite->param[slot], workload->value[slot]);
        text_append(&name, ".%s=%s", suite->param[slot]->name, value);
        free(value);
    }
    if (workload->input)
        text_append(&name, ".input=%s", checksum_text(workload->input->digest).text);
    return name;
}

static int parse_settings(struct workload *workload, char *settings, const struct input *input)
{
    const unsigned all = (1U << workload->suite->slots) - 1;
    char *digest = settings ? strstr(settings, ".input=") : NULL;
    if (digest) {
        *digest = '\0';
        digest += strlen(".input=");
    }
    if (workload_set(workload, settings))
        return -1;
    for (int slot = SLOT_OWN; slot < workload->suite->slots; slot++) {
        if (suite_has_axis(workload->suite, slot) && !workload_is_given(workload, slot))
            return fail("a case's name lists every axis, and this lacks %s",
                        workload->suite->param[slot]->name);
    }
    if (!workload_is_sized(workload))
        return fail("a case's name is SUITE.VARIANT.size=N, then any .KEY=VALUE");
    if (digest && !input)
        return fail("the case was made from a file; name that file with --input");
    if (digest && strcmp(digest, checksum_text(input->digest).text) != 0)
        return fail("'%s' is not the case's file: its digest is %s, not %s", input->path,
                    checksum_text(input->digest).text, digest);

    /* A name with a digest is complete: what it leaves out is at its default. */
    if (digest)
        workload->given = all;
    int status = input ? workload_take_input(workload, input) : 0;
    workload->given = all;
    return status;
}

const struct assay_variant *case_parse(const struct registry *registry, const struct input *input,
                                       const char *name, struct workload *workload)
{
    char *copy = text_copy(name);
    char *rest = copy;
    const struct suite *suite = registry_suite(registry, strsep(&rest, "."));
    const struct assay_variant *variant =
        suite ? suite_variant(suite, rest ? strsep(&rest, ".") : "") : NULL;
    if (variant) {
        *workload = workload_default(suite);
        if (parse_settings(workload, rest, input))
            variant = NULL;
    }
    free(copy);
    return variant;
}
