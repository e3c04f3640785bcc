/* Whether a workload fits in memory. All in bytes. */
#ifndef SUPERVISOR_ROOM_H
#define SUPERVISOR_ROOM_H

#include "case/workload.h"

struct room {
    uint64_t host, gpu;
};

/* From the free memory of each. Where they share it, each gets half. */
struct room room_with_gpu(uint64_t host_free, uint64_t gpu_free, bool is_shared);

/* What each side holds: so many inputs with their answers, and perhaps a variant's buffers. */
uint64_t room_need(const struct traffic *traffic, unsigned examples, bool with_buffers);

/* NULL, or why that side cannot hold it; the caller frees it. */
char *room_misfit(struct room room, bool on_gpu, uint64_t need);

#endif
