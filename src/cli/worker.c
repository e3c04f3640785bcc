/* `assay worker "CHANNEL GPU INPUT DIGEST" [[OPTION...] PLUGIN]...`, which only a
 * supervisor starts. */
#include "worker/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "plugin/registry.h"
#include "worker/leftovers.h"
#include "worker/phase.h"

struct process {
    int channel, gpu;
    struct registry registry;
    struct input input;
    struct worker worker;
};

static int read_arguments(struct process *process, char **argv)
{
    char *rest = argv[1];
    process->channel = (int)strtol(rest, &rest, 10);
    fcntl(process->channel, F_SETFD, FD_CLOEXEC);
    phase_report_to(process->channel);
    process->gpu = (int)strtol(rest, &rest, 10);
    int input = (int)strtol(rest, &rest, 10);
    if (input < 0)
        return 0;
    if (input_adopt(&process->input, "--input", input))
        return -1;
    process->input.digest = strtoull(rest, NULL, 10);
    process->worker.input = &process->input;
    return 0;
}

static void end_group(int)
{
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

/* Says whether the worker can serve, and what it found of its GPU. Takes `about`. */
static bool greet(bool serves, json_t *about)
{
    struct answer hello = serves ? (struct answer){} : answer_of_error(HOOK_ERROR, BLAME_MACHINE);
    char *text = must(json_dumps(about, JSON_COMPACT));
    packet_own_text(&hello.payload, &text);
    free(text);
    json_decref(about);
    phase_conclude(&hello);
    return serves;
}

/* The GPU comes first, so that it is the current one for a plug-in that uses it as it loads. */
static bool start(struct process *process, int argc, char **argv)
{
    json_t *about = json_object();
    const bool serves =
        !read_arguments(process, argv) && !worker_open(&process->worker, process->gpu, about) &&
        !registry_open(&process->registry, &(text_list){argv + 2, (size_t)argc - 2});
    leftovers_save();
    return greet(serves, about);
}

static void serve(struct process *process)
{
    for (struct packet packet; packet_receive(process->channel, &packet) == 0; free(packet.bytes)) {
        struct order order;
        packet_order(&packet, &order);
        if (order.mode == MODE_OPEN) {
            json_t *about = json_object();
            greet(!worker_open(&process->worker, order.gpu, about), about);
        } else {
            struct answer answer = worker_serve(&process->worker, &order);
            phase_conclude(&answer);
        }
        text_list_free(&order.words);
    }
}

int command_worker(int argc, char **argv)
{
    if (argc < 2 || !strchr(argv[1], ' ')) {
        notice("only assay itself starts a worker");
        return EXIT_TROUBLE;
    }
    prctl(PR_SET_NAME, "assay");
    end_when_orphaned();
    struct process process = {};
    process.worker =
        (struct worker){.registry = &process.registry, .output = worker_set_output_aside()};
    if (start(&process, argc, argv))
        serve(&process);

    worker_close(&process.worker);
    registry_close(&process.registry);
    input_close(&process.input);
    return EXIT_WELL;
}
