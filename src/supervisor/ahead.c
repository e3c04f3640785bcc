#include "supervisor/ahead.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "supervisor/interrupt.h"
#include "supervisor/standing.h"

enum {
    FEWEST_CASES = 256, /* of a suite, that are worth a worker */
    MOST_BYTES =
        128 << 20, /* of a workload's buffers or cost; larger ones are left to the search */
    WORKER_BYTES = 1 << 30, /* that a worker may then take */
    POLL_MICROSECONDS = 1000,
};

/* Comes before each answer in a suite's file. A fork has its parent's addresses. */
struct entry {
    const struct selected *selected;
    const struct assay_variant *variant;
    size_t size;
};

struct ahead_suite {
    const struct suite *suite;
    bool is_started;
    pid_t pid; /* 0 once it has ended */
    int file;  /* in memory; -1 once it is mapped, or where there is none */
    struct input answers;
    size_t taken; /* bytes of them */
};

static bool is_checked_ahead(const struct suite *suite, const struct selected *selected,
                             const struct assay_variant *variant)
{
    return selected->workload.suite == suite && variant->where != ASSAY_CUDA && !selected->skip &&
           MAX(selected->traffic.buffers, selected->traffic.cost) <= MOST_BYTES &&
           !standing_may_be_needed(selected);
}

static size_t count_cases(const struct selection *selection, const struct suite *suite)
{
    size_t cases = 0;
    LIST_EACH(selected, &selection->workloads) {
        LIST_EACH(variant, &selected->variants)
            cases += is_checked_ahead(suite, selected, *variant);
    }
    return cases;
}

/* Returns whether to go on. */
static bool check_case(const struct ahead *ahead, struct session *session, int file,
                       const struct selected *selected, const struct assay_variant *variant)
{
    struct answer answer;
    if (session_ask_plainly(session, selected, variant, ahead->order_for(ahead->context, selected),
                            &answer))
        return false;
    struct packet packet = {};
    packet_answer(&packet, &answer);
    const struct entry entry = {selected, variant, packet.size};
    const bool goes_on = !file_write_all(file, &entry, sizeof entry) &&
                         !file_write_all(file, packet.bytes, packet.size) &&
                         !answer_failed(&answer);
    free(packet.bytes);
    answer_free(&answer);
    return goes_on;
}

[[noreturn]] static void check_suite(const struct ahead *ahead, const struct ahead_suite *own)
{
    struct session *session = ahead->session;
    session->link.gpu = -1;
    json_decref(session->link.about);
    session->link.about = NULL;

    bool goes_on = true;
    LIST_EACH(selected, &session->selection->workloads) {
        LIST_EACH(variant, &selected->variants) {
            if (goes_on && is_checked_ahead(own->suite, selected, *variant))
                goes_on = check_case(ahead, session, own->file, selected, *variant);
        }
    }
    link_stop(&session->link);
    _exit(0);
}

/* A suite that cannot be started has no answers, and the search checks it itself. */
static void start_more(struct ahead *ahead)
{
    size_t at_work = 0;
    LIST_EACH(each, &ahead->suites) {
        if (each->pid && waitpid(each->pid, NULL, WNOHANG))
            each->pid = 0;
        if (!each->is_started && at_work < ahead->most) {
            each->is_started = true;
            each->file = memfd_create("assay-answers", MFD_CLOEXEC);
            const pid_t pid = each->file < 0 ? -1 : session_fork(ahead->session);
            if (pid == 0)
                check_suite(ahead, each);
            each->pid = MAX(pid, 0);
        }
        at_work += each->pid != 0;
    }
}

void ahead_start(struct ahead *ahead)
{
    const struct session *session = ahead->session;
    const struct selection *selection = session->selection;
    /* The GPU's worker and this process keep two cores busy. */
    const int cores = machine_cores() - (session->no_gpu ? 0 : 2);
    ahead->most = MIN((size_t)MAX(cores, 0), session->room.host / 4 / WORKER_BYTES);
    LIST_EACH(suite, &selection->registry.suites) {
        if (ahead->most > 1 && count_cases(selection, suite) >= FEWEST_CASES)
            LIST_ADD(&ahead->suites, (struct ahead_suite){.suite = suite, .file = -1});
    }
    /* Python is slow to start, and a reference in it may use the GPU. */
    if (ahead->suites.count < 2 || plugins_have_python(&selection->registry.plugins))
        ahead->suites.count = 0;
    start_more(ahead);
}

static bool take_next(struct ahead_suite *own, const struct selected *selected,
                      const struct assay_variant *variant, struct answer *answer)
{
    const uint8_t *next = own->answers.bytes + own->taken;
    const size_t left = own->answers.size - own->taken;
    struct entry entry;
    if (left < sizeof entry)
        return false;
    memcpy(&entry, next, sizeof entry);
    if (entry.selected != selected || entry.variant != variant || entry.size > left - sizeof entry)
        return false;
    own->taken += sizeof entry + entry.size;
    packet_answer(
        &(struct packet){.bytes = (char *)next + sizeof entry, .size = entry.size, .reading = true},
        answer);
    return true;
}

bool ahead_take(struct ahead *ahead, const struct selected *selected,
                const struct assay_variant *variant, struct answer *answer)
{
    LIST_EACH(own, &ahead->suites) {
        if (!is_checked_ahead(own->suite, selected, variant))
            continue;
        for (; (!own->is_started || own->pid) && !interrupt_pending(); start_more(ahead))
            usleep(POLL_MICROSECONDS);
        if (own->file >= 0)
            input_adopt(&own->answers, "answers", own->file);
        own->file = -1;
        if (!own->answers.size || !take_next(own, selected, variant, answer))
            return false;
        session_remember(ahead->session, &selected->workload, variant);
        return true;
    }
    return false;
}

void ahead_stop(struct ahead *ahead)
{
    LIST_EACH(each, &ahead->suites) {
        if (each->pid) {
            kill(each->pid, SIGKILL);
            waitpid(each->pid, NULL, 0);
        }
        if (each->file >= 0)
            close(each->file);
        input_close(&each->answers);
    }
    free(ahead->suites.at);
}
