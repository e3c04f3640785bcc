/* Ctrl-C, SIGTERM and SIGHUP, put off until the supervisor has saved its work. */
#ifndef SUPERVISOR_INTERRUPT_H
#define SUPERVISOR_INTERRUPT_H

void interrupt_defer(void);
bool interrupt_pending(void);

/* Ends the process by the signal that came, if one did, so that a calling shell stops too. */
void interrupt_deliver(void);

#endif
