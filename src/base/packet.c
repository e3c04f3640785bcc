#include "base/packet.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"

/* A larger size comes from a process whose memory has been overwritten. */
enum { MOST_BYTES = 64 << 20 };

/* The next `size` bytes of a packet that is read, or NULL where it has too few. */
static const char *take(struct packet *packet, size_t size)
{
    packet->damaged |= size > packet->size - packet->at;
    if (packet->damaged)
        return NULL;
    packet->at += size;
    return packet->bytes + packet->at - size;
}

void packet_bytes(struct packet *packet, void *bytes, size_t size)
{
    if (packet->reading) {
        const char *from = take(packet, size);
        from ? memcpy(bytes, from, size) : memset(bytes, 0, size);
    } else {
        packet->bytes = must(realloc(packet->bytes, packet->size + size + 1));
        memcpy(packet->bytes + packet->size, bytes, size);
        packet->size += size;
    }
}

void packet_text(struct packet *packet, const char **text)
{
    size_t size = !packet->reading && *text ? strlen(*text) + 1 : 0;
    PACKET_VALUE(packet, size);
    if (packet->reading) {
        const char *from = size ? take(packet, size) : NULL;
        *text = from && !from[size - 1] ? from : NULL;
    } else if (size) {
        packet_bytes(packet, (char *)*text, size);
    }
}

void packet_own_text(struct packet *packet, char **text)
{
    const char *borrowed = packet->reading ? NULL : *text;
    packet_text(packet, &borrowed);
    if (packet->reading)
        *text = borrowed ? text_copy(borrowed) : NULL;
}

int packet_send(int fd, struct packet *packet)
{
    struct packet framed = {};
    PACKET_VALUE(&framed, packet->size);
    packet_bytes(&framed, packet->bytes, packet->size);
    ssize_t sent = 0;
    for (size_t done = 0; done < framed.size && sent >= 0; done += (size_t)sent)
        sent = TEMP_FAILURE_RETRY(send(fd, framed.bytes + done, framed.size - done, MSG_NOSIGNAL));
    free(framed.bytes);
    free(packet->bytes);
    *packet = (struct packet){};
    return sent < 0 ? -1 : 0;
}

static bool receive_all(int fd, void *bytes, size_t size)
{
    ssize_t got = 1;
    for (size_t done = 0; done < size && got > 0; done += (size_t)got)
        got = TEMP_FAILURE_RETRY(recv(fd, (char *)bytes + done, size - done, 0));
    return got > 0;
}

int packet_receive(int fd, struct packet *packet)
{
    size_t size;
    *packet = (struct packet){};
    if (!receive_all(fd, &size, sizeof size) || size > MOST_BYTES)
        return -1;
    char *bytes = must(malloc(size + 1));
    if (!receive_all(fd, bytes, size)) {
        free(bytes);
        return -1;
    }
    *packet = (struct packet){.bytes = bytes, .size = size, .reading = true};
    return 0;
}
