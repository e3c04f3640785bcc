/* Values packed into bytes, for another process of this same program. Each function writes the
 * value where the packet is being written and reads it where it is being read, so one function can
 * describe a message in both directions. */
#ifndef BASE_PACKET_H
#define BASE_PACKET_H

#include <stddef.h>

/* All zero is an empty packet to write. Free `bytes` when done. */
struct packet {
    char *bytes;
    size_t size;
    bool reading;
    size_t at;    /* the next byte to read */
    bool damaged; /* a read went past the end, and gave zeros */
};

void packet_bytes(struct packet *packet, void *bytes, size_t size);
#define PACKET_VALUE(packet, value) packet_bytes(packet, &(value), sizeof(value))

/* The text may be NULL. One that is read points into the packet. */
void packet_text(struct packet *packet, const char **text);

/* Likewise, but one that is read is a copy, which the caller frees. */
void packet_own_text(struct packet *packet, char **text);

/* These send and receive over a stream socket. They return -1, and set no message, where the other
 * side is gone. Sending frees the packet; one that is received is ready to read. */
int packet_send(int fd, struct packet *packet);
int packet_receive(int fd, struct packet *packet);

#endif
