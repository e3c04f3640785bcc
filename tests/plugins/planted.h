/* The suite `planted` and its faults, for the CPU and the GPU alike. A variant's `arg` is its
 * fault, which strikes only from FAULTY_FROM items on: the size that shrinking must find. */
#ifndef TESTS_PLANTED_H
#define TESTS_PLANTED_H

#include <stdio.h>
#include <stdlib.h>

#include "assay.h"

#ifdef __CUDACC__
#define ANYWHERE static __host__ __device__ inline
#else
#define ANYWHERE static inline
#endif

enum { IN, OUT };
enum { FAULTY_FROM = 150, MOST_ITEMS = 256 };

enum fault {
    NONE,
    LAST_BIT,
    DROPPED_TAIL,
    ODD_ADDRESS,
    WRITES_BEFORE,
    WRITES_PAST,
    USES_PAST,
    READS_PAST,
    READS_NEXT_BYTE,
    READS_BEFORE,
    CHANGES_INPUT,
    RARELY_CHANGES_INPUT,
    NOT_ZEROED,
    ONE_IN_TEN,
    KEEPS_ANSWER,
    BAD_ADDRESS,
    EXITS,
    HANGS,
    FAILS,
    PRINTS,
    /* Only on a GPU. */
    FAILS_QUIETLY,
    OTHER_STREAM,
    DEFAULT_STREAM,
    LATE_STREAM,
    SYNCHRONISES,
    MANY_LAUNCHES,
    IDLE_RACE,
};

struct call {
    uint8_t *in;
    uint32_t *out;
    uint32_t *nowhere;
    size_t count;
    int fault;  /* that strikes in this call */
    bool keeps; /* the answer is stored for later calls */
};

ANYWHERE uint32_t planted_answer(uint8_t byte)
{
    return 0x01000193U * (byte + 1U);
}

/* What a fault adds to the call, done along with the last item. */
ANYWHERE void planted_mischief(struct call call)
{
    const volatile uint8_t *in = call.in;
    uint32_t *last = &call.out[call.count - 1];
    if (call.fault == LAST_BIT || call.fault == ONE_IN_TEN ||
        (call.fault == ODD_ADDRESS && (uintptr_t)call.in % 2))
        *last ^= 1;
    else if (call.fault == WRITES_BEFORE)
        call.out[-1] = 0;
    else if (call.fault == WRITES_PAST)
        last[1] = 0;
    else if (call.fault == USES_PAST)
        *last += in[call.count];
    else if (call.fault == READS_PAST)
        *last += in[call.count + 63] >> 8;
    else if (call.fault == READS_NEXT_BYTE)
        *last += in[call.count] >> 8;
    else if (call.fault == READS_BEFORE)
        *last += in[-64] >> 8;
    else if (call.fault == CHANGES_INPUT || call.fault == RARELY_CHANGES_INPUT)
        call.in[call.count - 1] += 1;
    else if (call.fault == BAD_ADDRESS)
        *call.nowhere = 0;
}

ANYWHERE void planted_item(struct call call, uint32_t *kept, size_t i)
{
    const uint32_t answer = call.fault == KEEPS_ANSWER ? kept[i] : planted_answer(call.in[i]);
    if (call.keeps)
        kept[i] = answer;
    if (call.fault != DROPPED_TAIL || i < call.count / 8 * 8)
        call.out[i] = answer + (call.fault == NOT_ZEROED ? call.out[i] : 0);
    if (i + 1 == call.count)
        planted_mischief(call);
}

static bool strikes(const struct assay_job *job)
{
    static unsigned calls;
    static size_t kept_items;
    bool is_due = true;
    if (job->arg == ONE_IN_TEN || job->arg == RARELY_CHANGES_INPUT)
        is_due = ++calls % 10 == 0;
    if (job->arg == KEEPS_ANSWER) {
        is_due = job->items == kept_items;
        kept_items = job->items;
    }
    return is_due && job->items >= FAULTY_FROM;
}

/* Starts a call, and commits those faults that are the host's. */
static struct call planted_call(const struct assay_job *job)
{
    const struct call call = {.in = ASSAY_DATA(job, IN, uint8_t),
                              .out = ASSAY_DATA(job, OUT, uint32_t),
                              .nowhere = (uint32_t *)job->scratch, /* NULL: none is asked for */
                              .count = job->items,
                              .fault = strikes(job) ? job->arg : NONE,
                              .keeps = job->arg == KEEPS_ANSWER};
    if (call.fault == EXITS)
        exit(0);
    if (call.fault == PRINTS)
        puts("{\"outcome\": \"wrong\", \"chatter\": 1}");
    return call;
}

static const char *plan(struct assay_job *job)
{
    job->items = job->size;
    assay_declare(job, IN, "in", ASSAY_IN, ASSAY_U8, job->items);
    assay_declare(job, OUT, "out", ASSAY_OUT, ASSAY_U32, job->items);
    return job->items > MOST_ITEMS ? "it takes at most 256 bytes" : NULL;
}

static void reference(const struct assay_job *job)
{
    for (size_t i = 0; i < job->items; i++)
        ASSAY_DATA(job, OUT, uint32_t)[i] = planted_answer(ASSAY_DATA(job, IN, uint8_t)[i]);
}

static const struct assay_suite suites[] = {
    {.name = "planted", .help = "a word for each byte", .plan = plan, .reference = reference},
};

/* The including file defines VARIANT(name, fault). */
#define PLANTED_VARIANTS                                                              \
    VARIANT("last-bit", LAST_BIT), VARIANT("dropped-tail", DROPPED_TAIL),             \
        VARIANT("odd-address", ODD_ADDRESS), VARIANT("writes-before", WRITES_BEFORE), \
        VARIANT("writes-past", WRITES_PAST), VARIANT("uses-past", USES_PAST),         \
        VARIANT("reads-past", READS_PAST), VARIANT("changes-input", CHANGES_INPUT),   \
        VARIANT("not-zeroed", NOT_ZEROED), VARIANT("one-in-ten", ONE_IN_TEN),         \
        VARIANT("keeps-answer", KEEPS_ANSWER), VARIANT("bad-address", BAD_ADDRESS),   \
        VARIANT("exits", EXITS), VARIANT("hangs", HANGS), VARIANT("fails", FAILS),    \
        VARIANT("prints", PRINTS)

#endif
