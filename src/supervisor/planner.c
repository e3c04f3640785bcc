#include "supervisor/planner.h"

#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "case/language.h"
#include "plugin/builds.h"
#include "plugin/registry.h"
#include "supervisor/cards.h"

/* Each crash costs a new worker, and a hang the whole timeout. So a suite's plan hook is given up
 * after this many of the first, or one of the second. */
enum { MOST_FAULTS = 100 };

static struct plan_record *record_of(struct planner *planner, const struct suite *suite)
{
    LIST_EACH(record, &planner->records) {
        if (record->suite == suite)
            return record;
    }
    LIST_ADD(&planner->records, (struct plan_record){.suite = suite});
    return &planner->records.at[planner->records.count - 1];
}

static const char *keep_name(struct planner *planner, const char *name)
{
    if (!name)
        return NULL;
    LIST_EACH(kept, &planner->names) {
        if (strcmp(*kept, name) == 0)
            return *kept;
    }
    LIST_ADD(&planner->names, text_copy(name));
    return planner->names.at[planner->names.count - 1];
}

static void take_job(struct planner *planner, struct packet *payload, struct assay_job *job)
{
    const struct assay_job asked = *job;
    packet_job(payload, job);
    job->file = asked.file;
    job->misuse = NULL;
    job->suite = asked.suite;
    memcpy(job->param_name, asked.param_name, sizeof job->param_name);
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        job->buffer[i].name = keep_name(planner, job->buffer[i].name);
        job->buffer[i].length = keep_name(planner, job->buffer[i].length);
    }
}

static int plan(void *context, const struct suite *suite, struct assay_job *job)
{
    static const enum plan_status statuses[] = {
        [RIGHT_ANSWER] = PLAN_MADE, [SKIPPED_CASE] = PLAN_REFUSES, [WRONG_ANSWER] = PLAN_ERRS,
        [HOOK_ERROR] = PLAN_ERRS,   [CRASH] = PLAN_CRASHES,        [TIMEOUT] = PLAN_HANGS};
    struct planner *planner = context;
    struct plan_record *record = record_of(planner, suite);
    if (record->given_up) {
        error_set("the suite's plan hook was given up after it %s",
                  record->given_up == PLAN_HANGS ? "hung" : "had failed many times");
        return record->given_up;
    }
    struct answer answer;
    const struct order order = {.mode = MODE_PLAN, .name = suite->about->name, .job = *job};
    if (link_ask(&planner->link, order, planner->timeout, &answer))
        return PLAN_REFUSES;

    const enum plan_status status = statuses[answer.result];
    if (status == PLAN_MADE)
        take_job(planner, &answer.payload, job);
    else
        error_set("%s", answer.message);
    if (status == PLAN_HANGS || (status < PLAN_REFUSES && ++record->faults == MOST_FAULTS))
        record->given_up = status;
    answer_free(&answer);
    return status;
}

/* Takes the plug-in and the payload. */
static int take_description(struct planner *planner, struct plugin plugin, struct packet *payload)
{
    struct registry *registry = &planner->selection->registry;
    LIST_ADD(&planner->descriptions, (struct description){.packet = *payload});
    *payload = (struct packet){};
    const int status = description_read(&planner->descriptions.at[planner->descriptions.count - 1],
                                        registry, (struct remote_plan){plan, planner}, &plugin);
    LIST_ADD(&registry->plugins, plugin);
    return status;
}

/* Sets what workers are to load, for a file that needs no compiler. */
static int admit(struct planner *planner, struct plugin *plugin)
{
    if (language_of(plugin->path) == LANGUAGE_PYTHON) {
        if (access(plugin->path, R_OK))
            return file_unreadable(plugin->path);
        if (!planner->link.expects_python)
            link_stop(&planner->link);
        planner->link.expects_python = true;
    }
    /* A worker takes a word that starts with a dash for an option. */
    plugin->loaded = text_format("%s%s", *plugin->path == '-' ? "./" : "", plugin->path);
    return 0;
}

/* Takes the plug-in. */
static void lose(struct planner *planner, struct plugin plugin, const char *kind,
                 const char *message)
{
    const bool has_path = !plugin.title || strncmp(plugin.title, "-D", 2) == 0;
    char *name = text_format("%s%s%s", has_path ? plugin.path : "",
                             has_path && plugin.title ? " " : "", plugin.title ? plugin.title : "");
    LIST_ADD(&planner->selection->registry.lost,
             (struct lost_plugin){plugin, name, kind, text_copy(message)});
}

/* Takes the plug-in. */
static int load(struct planner *planner, struct plugin plugin)
{
    struct order order = {.mode = MODE_LOAD, .words = plugin_words(&plugin)};
    struct answer answer = {};
    int status = !plugin.loaded && admit(planner, &plugin);
    order.name = plugin.loaded;
    const uint64_t started = number_now();
    status = status || link_ask(&planner->link, order, planner->timeout, &answer);
    plugin.load_time = (double)(number_now() - started);
    /* After one is lost, another may well be refused for want of its suites. */
    if (!status && answer.blame == BLAME_MACHINE && answer_failed(&answer) && !plugin.tag &&
        !planner->selection->registry.lost.count)
        status = fail("plug-in '%s': %s", plugin.path, answer.message);
    if (status) {
        plugin_free(&plugin);
    } else if (answer_failed(&answer)) {
        lose(planner, plugin, answer_word(&answer), answer.message);
        link_stop(&planner->link);
    } else {
        status = take_description(planner, plugin, &answer.payload);
    }
    text_list_free(&order.words);
    answer_free(&answer);
    return status ? -1 : 0;
}

static text_list cards_needed(const struct planner *planner, const plugin_list *plugins)
{
    LIST_EACH(plugin, plugins) {
        if (language_of(plugin->path) == LANGUAGE_CUDA)
            return cards_for(planner->device);
    }
    return (text_list){};
}

int planner_load(struct planner *planner, const plugin_list *plugins)
{
    const struct registry *registry = &planner->selection->registry;
    const size_t before = registry->plugins.count;
    text_list cards = cards_needed(planner, plugins);
    char **errors = plugins->count > 1 ? builds_make_all(plugins, &cards) : NULL;
    int status = 0;
    for (size_t i = 0; i < plugins->count; i++) {
        struct plugin plugin = plugins->at[i];
        if (errors && errors[i])
            lose(planner, plugin, "error", errors[i]);
        else if (status ||
                 (status = language_is_compiled(plugin.path) ? builds_get(&plugin, &cards) : 0))
            plugin_free(&plugin);
        else
            status = load(planner, plugin);
        free(errors ? errors[i] : NULL);
    }
    free(errors);
    text_list_free(&cards);
    if (!status && plugins->count > 1 && registry->plugins.count == before) {
        const struct lost_plugin *last = &registry->lost.at[registry->lost.count - 1];
        return fail("no candidate is left; %s: %s", last->name, last->message);
    }
    return status;
}

int planner_open(struct planner *planner, struct selection *selection, int device, double timeout)
{
    *planner = (struct planner){
        .selection = selection,
        .link = {.gpu = -1, .plugins = &selection->registry.plugins, .input = &selection->input},
        .device = device,
        .timeout = timeout};
    return registry_open(&selection->registry, &(text_list){});
}

void planner_rest(struct planner *planner)
{
    if (!plugins_have_python(planner->link.plugins))
        link_stop(&planner->link);
}

void planner_close(struct planner *planner)
{
    link_close(&planner->link);
    LIST_EACH(description, &planner->descriptions)
        description_free(description);
    free(planner->descriptions.at);
    free(planner->records.at);
    text_list_free(&planner->names);
}
