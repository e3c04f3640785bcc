/* Planted faults on the CPU. */
#include "planted.h"

#include <unistd.h>

static int run(const struct assay_job *job)
{
    static uint32_t kept[MOST_ITEMS];
    const struct call call = planted_call(job);
    if (call.fault == HANGS)
        sleep(600);
    for (size_t i = 0; i < call.count; i++)
        planted_item(call, kept, i);
    return call.fault == FAILS ? 7 : 0;
}

#define VARIANT(title, fault) {.suite = "planted", .name = (title), .arg = (fault), .run = run}

static const struct assay_variant variants[] = {
    PLANTED_VARIANTS,
    VARIANT("reads-next-byte", READS_NEXT_BYTE),
    VARIANT("reads-before", READS_BEFORE),
    VARIANT("rarely-changes-input", RARELY_CHANGES_INPUT),
    VARIANT("right", NONE),
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
