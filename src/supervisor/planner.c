#include "supervisor/planner.h"

#include "plugin/registry.h"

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
    LIST_EACH(kept, &planner->names) {
        if (strcmp(*kept, name) == 0)
            return *kept;
    }
    LIST_ADD(&planner->names, text_copy(name));
    return planner->names.at[planner->names.count - 1];
}

static void take_job(struct planner *planner, struct packet *payload, struct assay_job *job)
{
    const uint8_t *file = job->file;
    packet_job(payload, job);
    job->file = file;
    job->no_such_buffer = NULL;
    for (int i = 0; i < ASSAY_MAX_BUFFERS; i++) {
        if (job->buffer[i].name)
            job->buffer[i].name = keep_name(planner, job->buffer[i].name);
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

static int take_description(struct planner *planner, struct registry *registry, const char *path,
                            struct packet *payload)
{
    LIST_ADD(&planner->descriptions, (struct description){.packet = *payload});
    LIST_ADD(&registry->plugins, text_copy(path));
    *payload = (struct packet){0};
    return description_read(&planner->descriptions.at[planner->descriptions.count - 1], registry,
                            (struct remote_plan){plan, planner});
}

static int load(struct planner *planner, struct registry *registry, const char *path)
{
    struct answer answer;
    if (link_ask(&planner->link, (struct order){.mode = MODE_LOAD, .name = path}, planner->timeout,
                 &answer))
        return -1;
    int status = 0;
    if (!answer_failed(&answer)) {
        status = take_description(planner, registry, path, &answer.payload);
    } else if (answer.blame == BLAME_MACHINE && !registry->lost.count) {
        status = fail("%s", answer.message);
    } else {
        /* After one is lost, another may well be refused for want of its suites. */
        LIST_ADD(&registry->lost,
                 (struct lost_plugin){path, answer_word(&answer), text_copy(answer.message)});
        link_stop(&planner->link);
    }
    answer_free(&answer);
    return status;
}

int planner_open(struct planner *planner, struct selection *selection, double timeout)
{
    struct registry *registry = &selection->registry;
    *planner = (struct planner){
        .link = {.gpu = -1, .plugins = &registry->plugins, .input = &selection->input},
        .timeout = timeout};
    if (registry_open(registry, &(text_list){0}))
        return -1;
    LIST_EACH(path, &selection->request->plugins) {
        if (load(planner, registry, *path))
            return -1;
    }
    return 0;
}

void planner_rest(struct planner *planner)
{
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
