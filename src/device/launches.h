/* What calls did on a GPU, as CUPTI records it. Times are in ns. */
#ifndef DEVICE_LAUNCHES_H
#define DEVICE_LAUNCHES_H

#include <stdint.h>

#include "base/list.h"

struct launch {
    const char *name; /* mangled, and CUPTI's own; NULL for a copy or a memset */
    uint64_t start, end;
    unsigned stream;
    unsigned grid[3], block[3];
    unsigned registers, shared_memory;
    uint64_t local_memory; /* bytes a thread */
};

/* Of one call, in the order of their starts. */
typedef LIST(struct launch) launch_list;

typedef LIST(launch_list) call_list;

/* From the start of the first to the end of the last; 0 where there is none. */
static inline double launches_time(const launch_list *launches)
{
    uint64_t end = 0;
    LIST_EACH(launch, launches)
        end = launch->end > end ? launch->end : end;
    return launches->count ? (double)(end - launches->at[0].start) : 0;
}

static inline void calls_free(call_list *calls)
{
    LIST_EACH(call, calls)
        free(call->at);
    free(calls->at);
    *calls = (call_list){};
}

#endif
