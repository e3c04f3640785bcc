#include "supervisor/room.h"

#include "base/number.h"

/* Left for the variants' scratch and code. */
enum { GPU_RESERVE = 256 << 20 };

static uint64_t less_reserve(uint64_t bytes)
{
    return bytes > GPU_RESERVE ? bytes - GPU_RESERVE : 0;
}

struct room room_with_gpu(uint64_t host_free, uint64_t gpu_free, bool is_shared)
{
    /* A GPU that shares the host's memory does not count the file cache as free; the host does. */
    const uint64_t half = less_reserve(host_free) / 2;
    return is_shared ? (struct room){half, half} : (struct room){host_free, less_reserve(gpu_free)};
}

uint64_t room_need(const struct traffic *traffic, unsigned examples, bool with_buffers)
{
    return examples * (traffic->read + traffic->written) + (with_buffers ? traffic->buffers : 0);
}

char *room_misfit(struct room room, bool on_gpu, uint64_t need)
{
    const uint64_t free_bytes = on_gpu ? room.gpu : room.host;
    if (need <= free_bytes)
        return NULL;
    return text_format("does not fit in memory: it needs %s, and the %s has %s free",
                       number_bytes(need).text, on_gpu ? "GPU" : "host",
                       number_bytes(free_bytes).text);
}
