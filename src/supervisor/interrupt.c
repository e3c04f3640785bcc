#include "supervisor/interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t pending;

static void remember(int number)
{
    pending = number;
}

void interrupt_defer(void)
{
    const struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
}

bool interrupt_pending(void)
{
    return pending;
}

void interrupt_deliver(void)
{
    if (!pending)
        return;
    signal(pending, SIG_DFL);
    raise(pending);
}
