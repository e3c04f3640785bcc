/* What a supervisor and its worker say to each other. The supervisor sends an order; the worker
 * announces each phase of its work, and then answers. */
#ifndef WORKER_PROTOCOL_H
#define WORKER_PROTOCOL_H

#include <signal.h>

#include "assay.h"
#include "base/packet.h"
#include "case/sampling.h"
#include "report/measurement.h"

/* What a worker gets when its supervisor ends, however it ends. Uncaught, it is fatal. */
#define SIGNAL_ORPHANED (SIGRTMIN + 1)

enum mode {
    MODE_OPEN,  /* a worker with no GPU starts `gpu`, and answers as a new worker first does */
    MODE_LOAD,  /* `name` is a plug-in's path, and `words` as in plugin_words. The payload describes
                   it: plugin/description.h */
    MODE_PLAN,  /* `name` is a suite, whose plan hook gets `job`. The payload is the job after */
    MODE_VOUCH, /* `name` is a suite, whose reference is held to known answers */
    MODE_TIME,  /* from here on, `name` is a case */
    MODE_MAKE,  /* an example of its workload, for another worker to take */
    MODE_RANK,  /* `words` are variants of its workload. The payload has a struct place for each */
    MODE_CHECK, /* many calls, with no timing */
    MODE_BARE_CALL, /* one unchecked call: for a sanitizer to watch, or to compile it */
    MODE_EMIT,      /* writes the output */
    MODE_PROFILE,   /* one call in an NVTX range named like the case */
};

/* In MODE_RANK, one of these comes before each name. */
enum { FINISH_APART = '-', FINISH_TIMED = '+' };

enum { OWN_EXAMPLE, UNSEEN_EXAMPLE, EXAMPLES };

/* An example in the memory of the process that made it. All zero is none. */
struct handover {
    pid_t maker;
    const struct example *example;
};

struct order {
    enum mode mode;
    const char *name;
    text_list words;                /* the reader frees them */
    bool new_inputs;                /* rank: each round has its own */
    int gpu;                        /* open */
    enum sampling sampling;         /* time */
    struct handover made[EXAMPLES]; /* time: examples of this workload */
    bool uploads;                   /* time: they go to the GPU at once */
    bool gpu_will_do;               /* time: and no variant needs them on the host */
    bool unseen;                    /* make: of a random draw */
    int cores;                      /* how many it may use; 0 for all */
    bool hex;                       /* emit */
    bool stand_in;                  /* the suite's stand-in makes the expected output */
    bool lean;                      /* memory holds only one input and its answer at a time */
    unsigned repeats;               /* check: further calls, for faults that strike now and then */
    unsigned contended;             /* check, on a GPU: calls beside a hog */
    double contended_time;          /* ns, after which it starts no more of them */
    struct assay_job job;           /* plan */
};

enum result { RIGHT_ANSWER, SKIPPED_CASE, WRONG_ANSWER, CRASH, TIMEOUT, HOOK_ERROR };

/* Whose failure it is. */
enum blame {
    BLAME_VARIANT,
    BLAME_SUITE, /* its plan, inputs, tolerance or reference: no variant can be checked */
    BLAME_MACHINE,
};

/* Failures of one result, blame and cause are taken for one bug. */
enum cause {
    CAUSE_UNKNOWN,
    CAUSE_UNWRITTEN,
    CAUSE_WRITES_BEFORE,
    CAUSE_WRITES_AFTER,
    CAUSE_CHANGES_INPUT,
    CAUSE_READS_OUTSIDE,
    CAUSE_NOT_ZEROED,
    CAUSE_INTERMITTENT,
    CAUSE_KEPT_ANSWER,
    CAUSE_UNTIMED_WORK,
    CAUSE_FP_MODE,
    CAUSE_PLACEMENT,
    CAUSE_SHARED_MEMORY,
    CAUSE_CONTENTION,
    CAUSE_RARE_CONTENTION, /* too seldom to shrink */
    CAUSE_SANITIZER,
    CAUSE_JUDGE_REFUSES, /* the reference's own answer */
    CAUSE_WEAK_CHECK,
};

struct answer {
    enum result result;
    enum blame blame;
    enum cause cause;
    char *message;   /* NULL in a right answer */
    char *traceback; /* NULL, or the lines of an exception in Python */

    uint64_t draw;    /* of the input on which the case failed, which may not be its own */
    size_t candidate; /* rank: which of the variants failed */
    bool ends_worker; /* the worker is not fit for another case */
    bool misfit;      /* skipped for want of memory */
    bool unfenced;    /* check: the device cannot put inputs beside unmapped pages */
    bool uncontended; /* check: no hog stayed beside any of its calls */
    char *weakness;   /* check: NULL, or why this workload's check proves nothing */

    double compile_time;   /* ns that the first call took beyond the next, where that is long */
    double reference_time; /* check: ns of one run of the reference */
    struct handover made;  /* make */
    struct measurement measurement; /* time */
    struct packet payload;          /* load, plan, and a worker's first answer: its GPU as JSON */
};

/* What a crash or a hang would mean, from now on. */
struct phase {
    const char *text; /* ends the message: "in the reference"; "" in a plain call of the variant */
    enum blame blame;
    uint64_t draw;    /* of the input in use */
    size_t candidate; /* rank: which of the variants is called */
    bool waits;       /* for the reader of its output, so no time limit holds */
};

/* Takes the message. */
static inline struct answer answer_of(enum result result, enum blame blame, char *message)
{
    return (struct answer){.result = result, .blame = blame, .message = message};
}

/* Likewise, for what happened in that phase. */
struct answer answer_in_phase(enum result result, char *message, const struct phase *phase);

static inline bool answer_failed(const struct answer *answer)
{
    return answer->result != RIGHT_ANSWER && answer->result != SKIPPED_CASE;
}

static inline bool answers_fail_alike(const struct answer *a, const struct answer *b)
{
    return a->result == b->result && a->blame == b->blame && a->cause == b->cause;
}

/* With the last error as its message. */
struct answer answer_of_error(enum result result, enum blame blame);

/* As reports spell a failure's `kind`. */
const char *answer_word(const struct answer *answer);

void answer_free(struct answer *answer);

/* These write to a packet or read from one, as packet.h says. A phase and an answer follow a bool
 * that is true for an answer. */
void packet_order(struct packet *packet, struct order *order);
void packet_phase(struct packet *packet, struct phase *phase);
void packet_answer(struct packet *packet, struct answer *answer);

/* A planned job: its numbers and its buffers' names. */
void packet_job(struct packet *packet, struct assay_job *job);

#endif
