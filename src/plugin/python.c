#include "plugin/python.h"

#include <stdio.h>

#include "plugin/depends.h"
#include "plugin/python_job.h"
#include "report/fields.h"

static struct python_bridge bridge;
static const struct registry *registry;
static int gpu = -1;
static char *error, *traceback;

void python_connect(struct python_bridge callbacks)
{
    bridge = callbacks;
}

void python_use_gpu(int index)
{
    gpu = index;
}

static char *take(char **text)
{
    char *taken = *text;
    *text = NULL;
    return taken;
}

char *python_take_error(void)
{
    return take(&error);
}

int python_check(void)
{
    const int status = error ? fail("%s", error) : 0;
    free(take(&error));
    return status;
}

char *python_take_traceback(void)
{
    return take(&traceback);
}

/* Takes the request's members, and returns the reply; NULL where it raised. */
static json_t *ask(const char *name, json_t *members)
{
    json_t *request = json_pack("{ss so}", "ask", name, "with", members ? members : json_object());
    char *text = must(json_dumps(request, JSON_COMPACT));
    const char *answer = bridge.ask(text);
    json_t *reply = json_loads(answer ? answer : "", 0, NULL);
    json_decref(request);
    free(text);
    if (reply && !json_object_get(reply, "error"))
        return reply;
    free(error);
    free(traceback);
    error = text_copy(reply ? member_text(reply, "error") : "Python gave no answer");
    traceback =
        *member_text(reply, "traceback") ? text_copy(member_text(reply, "traceback")) : NULL;
    json_decref(reply);
    return NULL;
}

/* For a request whose reply holds nothing. Returns as a hook does. */
static int tell(const char *name, json_t *members)
{
    json_t *reply = ask(name, members);
    json_decref(reply);
    return reply ? 0 : -1;
}

static json_t *job_json(const struct assay_job *job)
{
    return python_job(job, registry_suite(registry, job->suite->name)->signature);
}

static json_t *with_job(const struct assay_job *job)
{
    return json_pack("{so si}", "job", job_json(job), "gpu", gpu);
}

static json_t *with_variant(const struct assay_job *job)
{
    json_t *members = with_job(job);
    json_object_set_new(members, "variant", json_integer(job->arg));
    return members;
}

/* For the hooks that give a reason, or NULL. They have no other way to fail than `misuse`. */
static const char *ask_why(const char *name, const struct assay_job *job, json_t *members)
{
    static json_t *reply;
    json_decref(reply);
    if (!(reply = ask(name, members)))
        job->misuse("%s", error);
    return json_string_value(json_object_get(reply, "why"));
}

static const char *plan(struct assay_job *job)
{
    return ask_why("refuses", job, with_job(job));
}

static void fill(const struct assay_job *job)
{
    tell("fill", with_job(job));
}

static void reference(const struct assay_job *job)
{
    tell("reference", with_job(job));
}

static const char *judge(const struct assay_job *got, const struct assay_job *expected)
{
    return ask_why("judge", got,
                   json_pack("{so so}", "got", job_json(got), "expected", job_json(expected)));
}

static const char *declines(const struct assay_job *job)
{
    return ask_why("declines", job, with_variant(job));
}

/* Wraps the buffers in arrays, so that a timed call has nothing to do but call the function. */
static int prepare(const struct assay_job *job, void **)
{
    return tell("prepare", with_variant(job));
}

static int run(const struct assay_job *)
{
    return bridge.run() ? tell("raised", NULL) : 0;
}

bool python_runs(const struct assay_suite *suite, const struct assay_variant *variant)
{
    return variant->run ? variant->run == run : suite->reference == reference;
}

int python_collect(struct python_results *results)
{
    json_t *reply = ask("collect", NULL);
    const json_t *all = json_object_get(reply, "results");
    for (results->count = 0; results->count < json_array_size(all); results->count++) {
        json_int_t slot = 0;
        json_int_t data = 0;
        json_int_t size = 0;
        json_unpack(json_array_get(all, results->count), "[III]", &slot, &data, &size);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): Python gives addresses as numbers. */
        uint8_t *address = (uint8_t *)(uintptr_t)data;
        results->at[results->count] = (struct python_result){(unsigned)slot, address, (size_t)size};
    }
    json_decref(reply);
    return reply ? 0 : -1;
}

void python_drop_results(void)
{
    tell("drop", NULL);
}

/* Reading a description. Its texts are not copied, so it is never freed. */

static int read_param(json_t *from, struct assay_param *param)
{
    json_int_t min = 0;
    json_int_t max = 0;
    json_int_t step = 0;
    int whole = 0;
    json_error_t fault;
    if (json_unpack_ex(from, &fault, JSON_STRICT, "{ss s?s s?s s?s s?s s?I s?I s?I s?F s?F s?b}",
                       "name", &param->name, "preset", &param->preset, "words", &param->words,
                       "awkward", &param->awkward, "help", &param->help, "min", &min, "max", &max,
                       "step", &step, "lowest", &param->lowest, "highest", &param->highest, "whole",
                       &whole))
        return fail("the parameter %s: %s", member_text(from, "name"), fault.text);
    if (min < 0 || max < 0 || step < 0)
        return fail("%s goes below 0, so it needs lowest and highest", param->name);
    param->min = (uint64_t)min;
    param->max = (uint64_t)max;
    param->step = (uint64_t)step;
    param->whole = whole;
    return 0;
}

static int read_math(const char *name, enum assay_math *math)
{
    static const char *const names[] = {"", "f32", "f64", "tf32", "f16", "bf16", "f8", "i8"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *math = (enum assay_math)i;
            return 0;
        }
    }
    return fail("math is f32, f64, tf32, f16, bf16, f8 or i8, not '%s'", name);
}

static int read_suite(json_t *from, struct assay_suite *suite)
{
    json_t *params;
    const char *math = "";
    json_int_t ulps = 0;
    int special_values = 0;
    int has[3];
    json_error_t fault;
    if (json_unpack_ex(from, &fault, JSON_STRICT,
                       "{ss ss s?s s?s s?s s?s s?s s?s s?s s?s sb s{s?F s?F s?I} so s[bbb]}",
                       "name", &suite->name, "signature", &suite->signature, "types", &suite->types,
                       "shapes", &suite->shapes, "sweep", &suite->sweep, "flops", &suite->flops,
                       "math", &math, "bytes_read", &suite->bytes_read, "bytes_written",
                       &suite->bytes_written, "stand_in", &suite->stand_in, "special_values",
                       &special_values, "tolerance", "absolute", &suite->tolerance.absolute,
                       "relative", &suite->tolerance.relative, "ulps", &ulps, "params", &params,
                       "hooks", &has[0], &has[1], &has[2]))
        return fail("%s", fault.text);
    suite->tolerance.ulps = ulps > 0 ? (uint64_t)ulps : 0;
    suite->special_values = special_values;
    suite->reference = reference;
    suite->plan = has[0] ? plan : NULL;
    suite->fill = has[1] ? fill : NULL;
    suite->judge = has[2] ? judge : NULL;
    if (json_array_size(params) > ASSAY_MAX_PARAMS)
        return fail("it has over %d parameters", ASSAY_MAX_PARAMS);
    for (size_t i = 0; i < json_array_size(params); i++) {
        if (read_param(json_array_get(params, i), &suite->params[i]))
            return -1;
    }
    return read_math(math, &suite->math);
}

static struct assay_variant variant_of(const json_t *from)
{
    return (struct assay_variant){
        .suite = member_text(from, "suite"),
        .name = member_text(from, "name"),
        .where = (enum assay_where)member_number(from, "where"),
        .role = (enum assay_role)member_number(from, "role"),
        .arg = (int)member_number(from, "index"),
        .declines = json_is_true(json_object_get(from, "declines")) ? declines : NULL,
        .prepare = prepare,
        .run = run};
}

static const struct assay_module *module_of(const json_t *description)
{
    static LIST(struct assay_module *) modules;
    const json_t *suites = json_object_get(description, "suites");
    const json_t *variants = json_object_get(description, "variants");
    struct assay_suite *all_suites = must(calloc(json_array_size(suites) + 1, sizeof *all_suites));
    struct assay_variant *all_variants =
        must(calloc(json_array_size(variants) + 1, sizeof *all_variants));
    struct assay_module *module = must(malloc(sizeof *module));
    *module = (struct assay_module){ASSAY_ABI, all_suites, json_array_size(suites), all_variants,
                                    json_array_size(variants)};
    LIST_ADD(&modules, module);
    for (size_t i = 0; i < module->variant_count; i++)
        all_variants[i] = variant_of(json_array_get(variants, i));
    for (size_t i = 0; i < module->suite_count; i++) {
        json_t *suite = json_array_get(suites, i);
        if (read_suite(suite, &all_suites[i])) {
            error_set("suite %s: %s", member_text(suite, "name"), error_text());
            return NULL;
        }
    }
    return module;
}

static json_t *record_of(const char *path, const text_list *options, const json_t *description)
{
    struct fields fields = fields_of(description);
    text_list files = fields_texts(&fields, "files");
    char *flags = text_shell_words(options);
    json_t *record = depends_record(path, &files, member_text(description, "compiler"), flags);
    text_list_free(&files);
    free(flags);
    return record;
}

/* JSON cannot hold every path, so these go as bytes. */
static json_t *bytes_json(const char *text)
{
    json_t *bytes = json_array();
    for (; *text; text++)
        json_array_append_new(bytes, json_integer((unsigned char)*text));
    return bytes;
}

const struct assay_module *python_load(const struct registry *into, const char *path,
                                       const text_list *options, json_t **record)
{
    registry = into;
    json_t *words = json_array();
    for (size_t i = 0; i < options->count; i++)
        json_array_append_new(words, bytes_json(options->at[i]));
    const json_t *description =
        ask("load", json_pack("{so so}", "path", bytes_json(path), "options", words));
    if (description) {
        *record = record_of(path, options, description);
        return module_of(description);
    }
    /* As a compiler's own lines would be. */
    fprintf(stderr, "%s%s", traceback ? traceback : "", traceback ? "\n" : "");
    error_set("%s", error);
    free(take(&traceback));
    free(take(&error));
    return NULL;
}
