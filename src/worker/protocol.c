#include "worker/protocol.h"

const char *answer_word(const struct answer *answer)
{
    static const char *const words[] = {
        [RIGHT_ANSWER] = "right", [SKIPPED_CASE] = "skipped", [WRONG_ANSWER] = "wrong",
        [CRASH] = "crash",        [TIMEOUT] = "timeout",      [HOOK_ERROR] = "error",
    };
    return words[answer->result];
}

struct answer answer_of_error(enum result result, enum blame blame)
{
    return answer_of(result, blame, text_copy(error_text()));
}

void answer_free(struct answer *answer)
{
    free(answer->message);
    free(answer->traceback);
    free(answer->weakness);
    free(answer->measurement.notes);
    free(answer->measurement.kernels);
    free(answer->payload.bytes);
    *answer = (struct answer){};
}

/* Each struct goes whole, and then what its pointers point at. */

void packet_order(struct packet *packet, struct order *order)
{
    PACKET_VALUE(packet, *order);
    packet_text(packet, &order->name);
    if (packet->reading)
        order->words.at = must(calloc(order->words.count + 1, sizeof *order->words.at));
    LIST_EACH(word, &order->words)
        packet_own_text(packet, word);
}

void packet_phase(struct packet *packet, struct phase *phase)
{
    PACKET_VALUE(packet, *phase);
    packet_text(packet, &phase->text);
}

void packet_answer(struct packet *packet, struct answer *answer)
{
    PACKET_VALUE(packet, *answer);
    packet_own_text(packet, &answer->message);
    packet_own_text(packet, &answer->traceback);
    packet_own_text(packet, &answer->weakness);
    packet_own_text(packet, &answer->measurement.notes);
    packet_own_text(packet, &answer->measurement.kernels);

    struct packet *payload = &answer->payload;
    if (packet->reading) {
        const size_t size = packet->size - packet->at;
        *payload = (struct packet){.bytes = must(malloc(size + 1)), .size = size, .reading = true};
    }
    if (payload->size)
        packet_bytes(packet, payload->bytes, payload->size);
}

void packet_job(struct packet *packet, struct assay_job *job)
{
    PACKET_VALUE(packet, *job);
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        packet_text(packet, &job->buffer[i].name);
        packet_text(packet, &job->buffer[i].length);
    }
}

struct answer answer_in_phase(enum result result, char *message, const struct phase *phase)
{
    if (phase->text && *phase->text)
        text_append(&message, " %s", phase->text);
    return (struct answer){.result = result,
                           .blame = phase->blame,
                           .message = message,
                           .draw = phase->draw,
                           .candidate = phase->candidate};
}
