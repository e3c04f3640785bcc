#include "worker/phase.h"

#include <stdio.h>
#include <unistd.h>

#include "plugin/python.h"

static int supervisor = -1;
static struct phase current = {.text = ""};

void phase_report_to(int channel)
{
    supervisor = channel;
}

struct phase phase_enter(struct phase phase)
{
    const struct phase before = current;
    current = phase;
    if (supervisor >= 0) {
        struct packet packet = {};
        PACKET_VALUE(&packet, (bool){false});
        packet_phase(&packet, &phase);
        packet_send(supervisor, &packet);
    }
    return before;
}

struct phase phase_during(enum blame blame, const char *text)
{
    return phase_enter((struct phase){
        .text = text, .blame = blame, .draw = current.draw, .candidate = current.candidate});
}

struct phase phase_current(void)
{
    return current;
}

struct answer phase_failure(enum result result, char *message)
{
    return answer_in_phase(result, message, &current);
}

void phase_conclude(struct answer *answer)
{
    struct packet packet = {};
    fflush(stdout);
    PACKET_VALUE(&packet, (bool){true});
    packet_answer(&packet, answer);
    packet_send(supervisor, &packet);
    answer_free(answer);
}

void phase_misuse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = text_vformat(format, args);
    va_end(args);
    text_append(&message, "%s", *current.text ? "," : "");
    struct answer answer = phase_failure(HOOK_ERROR, message);
    answer.traceback = python_take_traceback();
    answer.ends_worker = true;
    if (supervisor >= 0)
        phase_conclude(&answer);
    else
        notice("%s", answer.message);
    _exit(EXIT_WRONG);
}
