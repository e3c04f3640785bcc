#include "supervisor/link.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "report/fields.h"
#include "supervisor/interrupt.h"
#include "worker/channel.h"

enum { START_SECONDS = 300, POLL_MS = 50, FAREWELL_MS = 5000 };

bool answer_is(const json_t *answer, const char *outcome)
{
    return strcmp(member_text(answer, "outcome"), outcome) == 0;
}

bool answer_failed(const json_t *answer)
{
    return !answer_is(answer, "right") && !answer_is(answer, "skipped");
}

/* As cli/worker.c reads them. */
static text_list worker_arguments(const struct link *link, int channel)
{
    const bool has_input = link->input && link->input->path;
    text_list args = {0};
    LIST_ADD(&args, text_copy("assay"));
    LIST_ADD(&args, text_copy("worker"));
    LIST_ADD(&args,
             text_format("%d %d %d %" PRIu64, channel, link->gpu, has_input ? link->input->fd : -1,
                         has_input ? link->input->digest : 0));
    for (size_t i = 0; link->plugins && i < link->plugins->count; i++)
        LIST_ADD(&args, text_copy(link->plugins->at[i]));
    LIST_ADD(&args, NULL);
    return args;
}

/* In a group of its own, a worker gets no Ctrl-C and can be killed with all that it started. */
static _Noreturn void become_worker(const struct link *link, int channel, pid_t supervisor,
                                    char **args)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGNAL_ORPHANED);
    signal(SIGTTOU, SIG_IGN);
    fcntl(channel, F_SETFD, 0);
    if (link->input && link->input->path)
        fcntl(link->input->fd, F_SETFD, 0);
    if (getppid() == supervisor)
        execv("/proc/self/exe", args);
    _exit(127);
}

static bool has_ended(const struct link *link)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)link->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

/* Gives the worker `milliseconds` to end by itself, and returns its wait status. */
static int reap(struct link *link, int milliseconds)
{
    int status = 0;
    close(link->channel);
    for (int waited = 0; waited < 4 * milliseconds && !has_ended(link) && !interrupt_pending();
         waited++)
        usleep(250);
    kill(-link->pid, SIGKILL);
    kill(link->pid, SIGKILL);
    waitpid(link->pid, &status, 0);
    link->pid = 0;
    return status;
}

static json_t *untimed(const char *outcome, char *what, const char *phase)
{
    if (*phase)
        text_append(&what, " %s", phase);
    json_t *answer = json_pack("{ss so}", "outcome", outcome, "message", text_json(what));
    free(what);
    return answer;
}

static char *describe_end(int status)
{
    if (WIFSIGNALED(status))
        return text_format("died of signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    return text_format("called exit(%d)", WEXITSTATUS(status));
}

/* Waits for an answer, keeping the latest of the phases that come before it. */
static json_t *await(struct link *link, double seconds)
{
    json_t *phase = NULL;
    json_t *answer = NULL;
    /* Counted in slices, so that time spent stopped by Ctrl-Z is not the case's. */
    for (double waited = 0; !answer && !interrupt_pending();) {
        const char *during = member_text(phase, "phase");
        struct pollfd channel = {.fd = link->channel, .events = POLLIN};
        uint64_t started = number_now();
        bool ready = poll(&channel, 1, POLL_MS) > 0;
        waited += fmin((double)(number_now() - started) / 1e9, 1);

        json_t *message = ready ? channel_receive(link->channel) : NULL;
        if (json_object_get(message, "phase")) {
            json_decref(phase);
            phase = message;
        } else if (message) {
            answer = message;
        } else if (ready || (has_ended(link) && poll(&channel, 1, 0) == 0)) {
            answer = untimed("crash", describe_end(reap(link, FAREWELL_MS)), during);
        } else if (waited > seconds && !json_is_true(json_object_get(phase, "waits"))) {
            reap(link, 0);
            answer = untimed("timeout", text_format("gave no answer in %g s", seconds), during);
        }
    }
    json_decref(phase);
    if (!answer)
        error_set("interrupted");
    return answer;
}

static int spawn(struct link *link)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return fail("cannot start a worker: %s", strerror(errno));
    text_list args = worker_arguments(link, ends[1]);
    pid_t supervisor = getpid();
    pid_t pid = fork();
    if (pid == 0)
        become_worker(link, ends[1], supervisor, args.at);
    int status = pid < 0 ? fail("cannot start a worker: %s", strerror(errno)) : 0;
    text_list_free(&args);
    close(ends[1]);
    if (status)
        close(ends[0]);
    link->pid = status ? 0 : pid;
    link->channel = ends[0];
    return status;
}

int link_start(struct link *link)
{
    if (link->pid)
        return 0;
    json_t *hello = spawn(link) ? NULL : await(link, START_SECONDS);
    int status = hello ? 0 : -1;
    link->gpus = (int)json_integer_value(json_object_get(hello, "count"));
    if (answer_is(hello, "error"))
        status = fail("%s", member_text(hello, "message"));
    else if (json_object_get(hello, "outcome"))
        status = fail("a worker %s as it started", member_text(hello, "message"));
    else if (hello && json_object_get(link->about, "device") && !json_object_get(hello, "device"))
        status = fail("the GPU is gone: %s", member_text(hello, "absent"));

    if (!status && !link->about)
        link->about = json_incref(hello);
    json_decref(hello);
    if (status)
        link_stop(link);
    return status;
}

json_t *link_ask(struct link *link, json_t *order, double seconds)
{
    if (link_start(link)) {
        json_decref(order);
        return NULL;
    }
    /* A worker that is gone shows in the wait. */
    channel_send(link->channel, order);
    json_t *answer = await(link, seconds);
    if (answer_is(answer, "crash"))
        link_stop(link);
    return answer;
}

void link_stop(struct link *link)
{
    if (link->pid)
        reap(link, FAREWELL_MS);
}

void link_close(struct link *link)
{
    link_stop(link);
    json_decref(link->about);
    link->about = NULL;
}
