#include "worker/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/list.h"

int channel_send(int fd, json_t *message)
{
    char *text = must(json_dumps(message, JSON_COMPACT));
    ssize_t sent = TEMP_FAILURE_RETRY(send(fd, text, strlen(text), MSG_NOSIGNAL));
    free(text);
    json_decref(message);
    return sent < 0 ? -1 : 0;
}

json_t *channel_receive(int fd)
{
    char text[1 << 16];
    ssize_t size = TEMP_FAILURE_RETRY(recv(fd, text, sizeof text, 0));
    return size > 0 ? json_loadb(text, (size_t)size, 0, NULL) : NULL;
}
