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
#include "base/places.h"
#include "report/fields.h"
#include "supervisor/interrupt.h"

enum { START_SECONDS = 300, POLL_MS = 50, FAREWELL_MS = 5000, NOT_FOUND = 127 };

static bool is_python(const struct link *link)
{
    return link->expects_python || plugins_have_python(link->plugins);
}

/* With a plug-in in Python, the worker is the user's own interpreter, which loads the harness. */
static int add_python(text_list *args)
{
    char *python = place_of_program("python3");
    if (!python)
        return fail("a plug-in in Python needs python3, which is not on PATH");
    LIST_ADD(args, python);
    LIST_ADD(args, text_copy("-u"));
    LIST_ADD(args, place_of(PLACE_PYTHON));
    LIST_ADD(args, place_of(PLACE_WORKER_LIBRARY));
    return args->at[args->count - 2] && args->at[args->count - 1] ? 0 : -1;
}

/* As cli/worker.c reads them. */
static int add_arguments(text_list *args, const struct link *link, int channel)
{
    const bool has_input = link->input && link->input->path;
    for (size_t i = 0; link->wrapper && i < link->wrapper->count; i++)
        LIST_ADD(args, text_copy(link->wrapper->at[i]));
    if (!is_python(link))
        LIST_ADD(args, link->wrapper ? must(realpath("/proc/self/exe", NULL)) : text_copy("assay"));
    else if (add_python(args))
        return -1;
    LIST_ADD(args, text_copy("worker"));
    LIST_ADD(args,
             text_format("%d %d %d %" PRIu64, channel, link->gpu, has_input ? link->input->fd : -1,
                         has_input ? link->input->digest : 0));
    for (size_t i = 0; link->plugins && i < link->plugins->count; i++) {
        text_list words = plugin_words(&link->plugins->at[i]);
        LIST_EACH(word, &words)
            LIST_ADD(args, *word);
        LIST_ADD(args, text_copy(link->plugins->at[i].loaded));
        free(words.at);
    }
    LIST_ADD(args, NULL);
    return 0;
}

/* In a group of its own, a worker gets no Ctrl-C and can be killed with all that it started. */
[[noreturn]] static void become_worker(const struct link *link, int channel, pid_t supervisor,
                                       char **args)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGNAL_ORPHANED);
    signal(SIGTTOU, SIG_IGN);
    fcntl(channel, F_SETFD, 0);
    if (link->input && link->input->path)
        fcntl(link->input->fd, F_SETFD, 0);
    if (link->wrapper || link->is_maker)
        dup2(link->output, STDOUT_FILENO);
    if (link->is_maker) {
        dup2(link->output, STDERR_FILENO);
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
        setenv("OMP_WAIT_POLICY", "passive", 1);
    }
    if (getppid() == supervisor)
        execvp(link->wrapper || is_python(link) ? args[0] : "/proc/self/exe", args);
    _exit(NOT_FOUND);
}

static bool has_ended(const struct link *link)
{
    siginfo_t info = {};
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
    return link->end = status;
}

static struct answer describe_end(int status, const struct phase *phase)
{
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    struct answer answer =
        answer_in_phase(CRASH,
                        number ? text_format("died of signal %d (%s)", number, strsignal(number))
                               : text_format("called exit(%d)", WEXITSTATUS(status)),
                        phase);
    /* That comes from outside: a lack of memory, a scheduler or a person. */
    if (number == SIGKILL)
        answer.blame = BLAME_MACHINE;
    answer.ends_worker = true;
    return answer;
}

/* A wait for an answer. */
struct wait {
    struct phase phase;
    struct packet phase_packet;        /* which holds its text */
    double seconds[BLAME_MACHINE + 1]; /* spent in phases of each blame */
};

enum news { NEW_PHASE, ANSWERED, GONE };

static enum news receive(const struct link *link, struct wait *wait, struct answer *answer)
{
    struct packet packet;
    bool is_answer;
    if (packet_receive(link->channel, &packet))
        return GONE;
    PACKET_VALUE(&packet, is_answer);
    if (is_answer) {
        packet_answer(&packet, answer);
        free(packet.bytes);
        return ANSWERED;
    }
    const struct phase before = wait->phase;
    packet_phase(&packet, &wait->phase);
    /* The harness chooses how many inputs a variant gets, so each has its own time limit. */
    if (wait->phase.candidate != before.candidate || wait->phase.draw != before.draw)
        wait->seconds[BLAME_VARIANT] = 0;
    free(wait->phase_packet.bytes);
    wait->phase_packet = packet;
    wait->seconds[BLAME_SUITE] = 0;
    return packet.damaged || (unsigned)wait->phase.blame > BLAME_MACHINE ? GONE : NEW_PHASE;
}

int link_await(struct link *link, double seconds, struct answer *answer)
{
    *answer = (struct answer){};
    struct wait wait = {};
    enum news news = NEW_PHASE;
    /* Counted in slices, so that time spent stopped by Ctrl-Z is not the case's. */
    while (news == NEW_PHASE && !interrupt_pending()) {
        struct pollfd channel = {.fd = link->channel, .events = POLLIN};
        const uint64_t started = number_now();
        const bool ready = poll(&channel, 1, POLL_MS) > 0;
        wait.seconds[wait.phase.blame] += fmin((double)(number_now() - started) / 1e9, 1);

        if (ready) {
            news = receive(link, &wait, answer);
        } else if (has_ended(link) && poll(&channel, 1, 0) == 0) {
            news = GONE;
        } else if (wait.seconds[wait.phase.blame] > seconds && !wait.phase.waits) {
            reap(link, 0);
            *answer = answer_in_phase(TIMEOUT, text_format("gave no answer in %g s", seconds),
                                      &wait.phase);
            answer->ends_worker = true;
            news = ANSWERED;
        }
    }
    if (news == GONE)
        *answer = describe_end(reap(link, FAREWELL_MS), &wait.phase);
    free(wait.phase_packet.bytes);
    return news == NEW_PHASE ? fail("interrupted") : 0;
}

int link_launch(struct link *link)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fail("cannot start a worker: %s", strerror(errno));
    text_list args = {};
    int status = add_arguments(&args, link, ends[1]);
    pid_t supervisor = getpid();
    pid_t pid = status ? -1 : fork();
    if (pid == 0)
        become_worker(link, ends[1], supervisor, args.at);
    if (pid < 0 && !status)
        status = fail("cannot start a worker: %s", strerror(errno));
    text_list_free(&args);
    close(ends[1]);
    if (status)
        close(ends[0]);
    link->pid = status ? 0 : pid;
    link->channel = ends[0];
    link->started++;
    link->is_greeted = false;
    return status;
}

void link_tell(const struct link *link, struct order order)
{
    /* A worker that is gone shows in the wait for its answer. */
    struct packet packet = {};
    packet_order(&packet, &order);
    packet_send(link->channel, &packet);
}

void link_take_over(struct link *link, struct link *other)
{
    if (!other->pid)
        return;
    link->pid = other->pid;
    link->channel = other->channel;
    link->started++;
    link->is_greeted = false;
    other->pid = 0;
    link_tell(link, (struct order){.mode = MODE_OPEN, .gpu = link->gpu});
}

static int take_hello(struct link *link, struct answer *hello)
{
    const char *text = NULL;
    if (hello->payload.reading)
        packet_text(&hello->payload, &text);
    json_t *about = json_loads(text ? text : "{}", 0, NULL);
    link->gpus = (int)member_number(about, "count");

    int status = 0;
    if (hello->result == HOOK_ERROR)
        status = fail("%s", hello->message);
    else if (link->wrapper && WIFEXITED(link->end) && WEXITSTATUS(link->end) == NOT_FOUND)
        status = fail("%s is not on PATH; add the CUDA Toolkit's folder of programs",
                      link->wrapper->at[0]);
    else if (answer_failed(hello))
        status = fail("a worker %s as it started", hello->message);
    else if (json_object_get(link->about, "device") && !json_object_get(about, "device"))
        status = fail("the GPU is gone: %s", member_text(about, "absent"));
    else if (!link->about)
        link->about = json_incref(about);
    json_decref(about);
    return status;
}

int link_start(struct link *link)
{
    if (link->pid && link->is_greeted)
        return 0;
    struct answer hello = {};
    const int status = (!link->pid && link_launch(link)) ||
                       link_await(link, START_SECONDS, &hello) || take_hello(link, &hello);
    link->is_greeted = true;
    answer_free(&hello);
    if (status)
        link_stop(link);
    return status ? -1 : 0;
}

int link_ask(struct link *link, struct order order, double seconds, struct answer *answer)
{
    *answer = (struct answer){};
    if (link_start(link))
        return -1;
    link_tell(link, order);
    if (link_await(link, seconds, answer))
        return -1;
    if (answer->ends_worker)
        link_stop(link);
    return 0;
}

void link_dismiss(const struct link *link)
{
    if (link->pid)
        shutdown(link->channel, SHUT_WR);
}

void link_doom(const struct link *link)
{
    if (link->pid)
        kill(link->pid, SIGKILL);
}

void link_stop(struct link *link)
{
    if (link->pid)
        reap(link, FAREWELL_MS);
}

void link_kill(struct link *link)
{
    if (link->pid)
        reap(link, 0);
}

void link_disown(struct link *link)
{
    if (link->pid)
        close(link->channel);
    link->pid = 0;
}

void link_close(struct link *link)
{
    link_stop(link);
    json_decref(link->about);
    link->about = NULL;
}
