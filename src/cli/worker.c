/* `assay worker "CHANNEL GPU INPUT DIGEST" [PLUGIN...]`, which only a supervisor starts. */
#include "worker/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "worker/channel.h"

struct process {
    int channel, gpu;
    struct registry registry;
    struct input input;
    struct worker worker;
};

static void announce(void *context, const char *phase, bool waits)
{
    const struct process *process = context;
    channel_send(process->channel, json_pack("{ss sb}", "phase", phase, "waits", waits));
}

static int read_arguments(struct process *process, int argc, char **argv)
{
    char *rest = argv[1];
    process->channel = (int)strtol(rest, &rest, 10);
    process->gpu = (int)strtol(rest, &rest, 10);
    int input = (int)strtol(rest, &rest, 10);
    if (input >= 0) {
        if (input_adopt(&process->input, "--input", input))
            return -1;
        process->input.digest = strtoull(rest, NULL, 10);
        process->worker.input = &process->input;
    }
    return registry_open(&process->registry, &(text_list){argv + 2, (size_t)argc - 2});
}

/* What a variant prints goes to standard error, so that it mixes with no result. */
static int set_output_aside(void)
{
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return output;
}

static void end_group(int number)
{
    (void)number;
    kill(-getpid(), SIGKILL);
    _exit(EXIT_TROUBLE);
}

/* With no supervisor left to do it, the worker kills the group that it leads: itself, and whatever
 * a variant has started. */
static void end_when_orphaned(void)
{
    sigset_t orphaned;
    sigemptyset(&orphaned);
    sigaddset(&orphaned, SIGNAL_ORPHANED);
    signal(SIGNAL_ORPHANED, end_group);
    sigprocmask(SIG_UNBLOCK, &orphaned, NULL);
}

int command_worker(int argc, char **argv)
{
    if (argc < 2 || !strchr(argv[1], ' ')) {
        notice("only assay itself starts a worker");
        return EXIT_TROUBLE;
    }
    prctl(PR_SET_NAME, "assay");
    end_when_orphaned();
    struct process process = {0};
    process.worker = (struct worker){.registry = &process.registry,
                                     .output = set_output_aside(),
                                     .announce = announce,
                                     .context = &process};

    json_t *about = json_object();
    bool serves =
        !read_arguments(&process, argc, argv) && !worker_open(&process.worker, process.gpu, about);
    if (!serves)
        json_object_update_new(
            about, json_pack("{ss so}", "outcome", "error", "message", text_json(error_text())));
    fcntl(process.channel, F_SETFD, FD_CLOEXEC);
    channel_send(process.channel, about);
    for (json_t *order; serves && (order = channel_receive(process.channel)); json_decref(order)) {
        json_t *answer = worker_serve(&process.worker, order);
        fflush(stdout);
        channel_send(process.channel, answer);
    }

    worker_close(&process.worker);
    registry_close(&process.registry);
    input_close(&process.input);
    return EXIT_WELL;
}
