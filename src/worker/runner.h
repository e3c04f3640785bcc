/* Calls a variant on the workload in hand. Every call is poisoned before and verified after.
 *
 * On a GPU the inputs exist only around the call: they arrive behind the gate, and are wiped as
 * they are verified. So work that starts too early or ends too late gives a wrong answer. */
#ifndef WORKER_RUNNER_H
#define WORKER_RUNNER_H

#include "worker/example.h"
#include "worker/finding.h"

/* Besides 0, and -1 where the harness or the device fails, a runner's functions return these. */
enum {
    WRONG = 1,       /* runner.finding says how */
    HOOK_FAILED = 2, /* worded by fail() */
    NO_EXAMPLE = 3,  /* runner.failure says why */
};

enum { SCRATCH = ASSAY_BUFFER_SLOTS }; /* its index among the spans */

enum placement {
    GUARDED,      /* guard bytes around every buffer */
    FENCE_AFTER,  /* inputs end at an unmapped page, as nearly as their alignment allows */
    FENCE_BEFORE, /* inputs start at one */
    EXACT,        /* an allocation a buffer, of just its size, for sanitizers to watch */
};

struct runner {
    struct workspace *workspace;
    enum side side;
    struct device *device;
    const struct assay_variant *variant;
    struct example *example; /* the one in use */
    struct assay_job job;
    struct span span[SAMPLE_SPANS];
    void *owned[SAMPLE_SPANS];
    bool inputs_in_place;
    bool makes;  /* it makes the example's answer, so its outputs are not compared */
    bool judges; /* some output is unordered or judged, which takes the host after each call */
    enum placement placement;
    enum pattern before_inputs, after_inputs;
    uint64_t prepared_constants; /* their checksum when `prepare` was called */
    float worst_error;           /* of all calls, as a share of its bound */
    unsigned calls, rounds;
    unsigned wrong_calls;     /* in the last round; at least 1 where it was wrong */
    unsigned hogs, hogs_left; /* how many ran beside its calls, and gave up before the call ended */
    double call_time; /* ns of the wall clock that a call of the last round took, with its checks */
    double compile_time; /* ns, as in struct answer */

    struct finding finding;
    struct answer failure;

    /* Each changes how calls are made, until it is cleared. */
    enum shared_fill shared; /* in place of the two poisons, which take turns in untimed calls */
    double hog_limit;        /* above 0, a hog runs beside each call for at most so many ns */
    bool zeroed;             /* outputs and scratch start as zeros, not as poison */
    bool isolated;           /* the whole device is idle before and after the call */
    bool finish_apart;       /* `finish` comes after the clock stops, and sees zeros for inputs */
    const char *range;       /* an NVTX range around the call alone */
};

/* Says who is called and where, and no more: the runner can make no call, and needs no closing. */
void runner_describe(struct runner *runner, struct workspace *workspace,
                     const struct assay_variant *variant);

/* Asks the variant for its scratch, and places the workload's own input. Close the runner even
 * where this fails. */
int runner_open(struct runner *runner, struct workspace *workspace,
                const struct assay_variant *variant);

/* Likewise, for a stand-in that is to make the answer of an example which has only its input. */
int runner_open_to_make(struct runner *runner, struct workspace *workspace,
                        const struct assay_variant *variant, struct example *example);

void runner_close(struct runner *runner);

/* Later calls get the input of this draw. */
int runner_use(struct runner *runner, uint64_t draw);

/* Likewise, for an example that is made and uploaded, and with no word to the supervisor. */
static inline void runner_switch(struct runner *runner, struct example *example)
{
    runner->example = example;
    runner->job.draw = example->draw;
    runner->inputs_in_place = false;
}

/* Later calls get their buffers so placed. */
int runner_place(struct runner *runner, enum placement placement);

static inline void runner_poison_around_inputs(struct runner *runner, enum pattern before,
                                               enum pattern after)
{
    runner->before_inputs = before;
    runner->after_inputs = after;
    runner->inputs_in_place = false;
}

/* For an untimed round: one that does not keep a variant which waits for the GPU waiting long. */
enum gate runner_gate(const struct runner *runner);

/* round->samples calls. On the host, the round is cut short at a wrong one. */
int runner_round(struct runner *runner, struct round *round);

/* One call, neither gated nor timed. */
int runner_call(struct runner *runner);

/* Likewise, and isolated. This suits a first call, which may compile or allocate. */
int runner_call_alone(struct runner *runner);

/* One call on allocations of their exact size, of which only the inputs are written, and with no
 * check: all that is left to a sanitizer. */
int runner_call_bare(struct runner *runner);

/* Whether the outputs, as they now are, pass for the example's. */
bool runner_outputs_match(struct runner *runner, const struct example *example);

/* Puts the input in place and calls the scratch and prepare hooks again, which never see it else.
 */
int runner_show_input_to_hooks(struct runner *runner);

/* Brings what the last call wrote into the host's work buffers. */
int runner_fetch(struct runner *runner);

/* Words the status that a variant's hook returned, and returns HOOK_FAILED; 0 for 0. */
int runner_check_hook(const struct device *device, const char *hook, int status);

#endif
