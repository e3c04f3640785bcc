/* JSON messages between a supervisor and its worker, over a socket that keeps them apart. */
#ifndef WORKER_CHANNEL_H
#define WORKER_CHANNEL_H

#include <jansson.h>
#include <signal.h>

/* What a worker gets when its supervisor ends, however it ends. Uncaught, it is fatal. */
#define SIGNAL_ORPHANED (SIGRTMIN + 1)

/* Takes the message's reference. -1 means that the other side is gone, and words nothing. */
int channel_send(int fd, json_t *message);

/* Waits for a message. NULL means that the other side is gone. */
json_t *channel_receive(int fd);

#endif
