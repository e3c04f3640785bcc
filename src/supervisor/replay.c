#include "supervisor/replay.h"

#include <errno.h>
#include <inttypes.h>

#include "case/candidate.h"

/* A new worker is slow to start, so once this many failures of a variant and cause have repeated by
 * their name alone, the rest are taken to. */
enum { ENOUGH_REPLAYS = 3 };

static void append_word(char **command, const char *option, const char *text)
{
    char *word = text_shell_word(text);
    text_append(command, "%s %s", option, word);
    free(word);
}

static char *command_start(const char *verb)
{
    static const char *const flags[] = {"ASSAY_CFLAGS", "ASSAY_NVCCFLAGS"};
    /* The shell takes a first word such as a=b/assay for an assignment. */
    const char *program = program_invocation_name;
    char *path = text_format(
        "%s%s", strchr(program, '=') && !strchr("./", *program) && strchr(program, '/') ? "./" : "",
        program);
    char *command = NULL;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        char *setting = getenv(flags[i]) ? text_format("%s=%s", flags[i], getenv(flags[i])) : NULL;
        if (setting)
            append_word(&command, command ? "" : "env", setting);
        free(setting);
    }
    if (command)
        append_word(&command, "", path);
    else
        command = text_shell_word(path);
    free(path);
    text_append(&command, " %s", verb);
    return command;
}

/* With the options of `last`, which may be NULL. */
static char *command_end(const struct session *session, char *command, const struct plugin *last)
{
    const struct selection *selection = session->selection;
    if (selection->request->input)
        append_word(&command, " --input", selection->request->input);
    for (size_t i = 0; last && i < last->options.count; i++)
        append_word(&command, "", last->options.at[i]);
    if (session->device > 0)
        text_append(&command, " --device %d", session->device);
    if (session->timeout > 0)
        text_append(&command, " --timeout %g", session->timeout);
    return command;
}

/* With the plug-ins that the case needs; with no suite, those that have no tag. */
static char *command_with_plugins(const struct session *session, char *command,
                                  const struct suite *suite, const struct assay_variant *variant)
{
    const struct registry *registry = &session->selection->registry;
    const struct plugin *last = NULL;
    LIST_EACH(plugin, &registry->plugins) {
        if (suite ? !candidate_needs(registry, suite, variant, plugin) : plugin->tag != NULL)
            continue;
        append_word(&command, " --plugin", plugin->path);
        last = plugin->options.count ? plugin : last;
    }
    return suite ? command_end(session, command, last) : command;
}

static const char *verb_of(enum mode mode)
{
    return mode == MODE_TIME ? "run" : "check";
}

static char *command_for(const struct session *session, const char *verb,
                         const struct workload *workloads, size_t count,
                         const struct assay_variant *variant)
{
    char *command = command_start(verb);
    char *own = candidate_own_name(&session->selection->registry, variant);
    for (size_t i = 0; i < count; i++) {
        char *name = case_name(&workloads[i], &(struct assay_variant){.name = own});
        text_append(&command, " %s", name);
        free(name);
    }
    free(own);
    return command_with_plugins(session, command, workloads->suite, variant);
}

char *replay_case(const struct session *session, const char *command,
                  const struct workload *workload, const struct assay_variant *variant)
{
    return command_for(session, command, workload, 1, variant);
}

char *replay_loading(const struct session *session, const struct plugin *plugin)
{
    char *command = command_with_plugins(session, command_start("list"), NULL, NULL);
    append_word(&command, " --plugin", plugin->path);
    return command_end(session, command, plugin);
}

/* The last resort: all that was selected, in the same order. */
static char *whole_command(const struct session *session, enum mode mode,
                           const struct failure *failure)
{
    const struct request *request = session->selection->request;
    /* No command but `assay rank` has its variants under their tags. */
    LIST_EACH(plugin, &session->selection->registry.plugins) {
        if (plugin->tag)
            return replay_case(session, "check", &failure->workload, failure->variant);
    }
    char *command = command_start(verb_of(mode));
    LIST_EACH(filter, &request->filters)
        append_word(&command, "", *filter);
    LIST_EACH(param, &request->params)
        append_word(&command, " -p", *param);
    LIST_EACH(glob, &request->variants)
        append_word(&command, " --variant", *glob);
    if (request->shards)
        text_append(&command, " --shard %" PRIu64 "/%" PRIu64, request->shard, request->shards);
    text_append(&command, "%s%s%s", request->quick ? " --quick" : "",
                session->device == DEVICE_NONE ? " --device none" : "",
                session->own_options ? session->own_options : "");
    return command_with_plugins(session, command, failure->workload.suite, failure->variant);
}

/* Does what the command would, and returns whether a case fails. Sets *last to the last answer. */
static bool fails_again(struct session *session, enum mode mode, const struct workload *workloads,
                        size_t count, const struct assay_variant *variant, struct answer *last)
{
    *last = (struct answer){};
    link_stop(&session->link);
    for (size_t i = 0; i < count && !answer_failed(last); i++) {
        struct selected selected = selected_plan(workloads[i]);
        LIST_ADD(&selected.variants, variant);
        answer_free(last);
        session_ask(session, &selected, variant, replay_order(mode), last);
        selected_free(&selected);
    }
    return session_exit_code(last) == EXIT_WRONG;
}

/* NULL where the command does not fail. */
static char *try_command(struct session *session, enum mode mode, const struct workload *workloads,
                         size_t count, const struct assay_variant *variant, struct answer *kept)
{
    struct answer answer;
    const bool fails = fails_again(session, mode, workloads, count, variant, &answer);
    if (fails && kept)
        *kept = answer;
    else
        answer_free(&answer);
    return fails ? command_for(session, verb_of(mode), workloads, count, variant) : NULL;
}

static unsigned *count_of_replays(struct session *session, const struct failure *failure)
{
    LIST_EACH(replayed, &session->replayed) {
        if (replayed->variant == failure->variant && replayed->cause == failure->answer.cause)
            return &replayed->count;
    }
    LIST_ADD(&session->replayed, (struct replayed){failure->variant, failure->answer.cause, 0});
    return &session->replayed.at[session->replayed.count - 1].count;
}

/* For a failure that checking its case alone does not show. */
static char *try_others(struct session *session, const struct failure *failure, enum mode mode)
{
    const struct workload pair[] = {failure->before, failure->workload};
    struct workload redrawn = failure->workload;
    redrawn.value[redrawn.suite->draw_slot] = param_number(failure->answer.draw);

    char *command = NULL;
    if (failure->answer.draw != workload_draw(&failure->workload))
        command = try_command(session, MODE_CHECK, &redrawn, 1, failure->variant, NULL);
    if (!command && mode == MODE_TIME)
        command = try_command(session, mode, &failure->workload, 1, failure->variant, NULL);
    if (!command && failure->before.suite)
        command = try_command(session, mode, pair, 2, failure->variant, NULL);
    return command ? command : whole_command(session, mode, failure);
}

char *replay_find(struct session *session, const struct failure *failure, enum mode mode,
                  struct answer *alone)
{
    const struct workload *workload = &failure->workload;
    if (failure->answer.cause == CAUSE_WEAK_CHECK)
        return replay_case(session, "run", workload, failure->variant);
    /* To try a hang again would cost another whole timeout. */
    unsigned *replays = count_of_replays(session, failure);
    if (failure->answer.result == TIMEOUT || *replays >= ENOUGH_REPLAYS)
        return replay_case(session, "check", workload, failure->variant);

    char *command = try_command(session, MODE_CHECK, workload, 1, failure->variant, alone);
    *replays = command ? *replays + 1 : 0;
    return command ? command : try_others(session, failure, mode);
}
