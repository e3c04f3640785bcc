#include "worker/in_turn.h"

#include <sys/param.h>

#include "base/number.h"
#include "worker/phase.h"
#include "worker/trace.h"
#include "worker/unseen.h"

/* No round starts after this long, plus the second for each candidate. */
#define PATIENCE_NS 500e6
#define PATIENCE_EACH_NS 30e6

/* Fewer rounds than this give wide intervals, so up to there it waits so many times as long. The
 * first look's rounds are taken in any case. */
enum { USEFUL_ROUNDS = 32, FURTHER_PATIENCE = 10 };

/* A shorter call comes after one that is not counted, since the other candidates have pushed its
 * code out of the caches. */
#define SHORT_CALL_NS 5e6

/* A GPU call under this time comes after so many. After a single one, a copy of a kernel can still
 * read 25 ns slower than its equals. */
#define TINY_CALL_NS 10e3
enum { TINY_CALL_WARMINGS = 4 };

/* Beside GPU calls of this length, what the events add is too little to matter. */
#define LONG_CALL_NS 500e3

/* So many rounds with CUPTI and so many without show what recording costs each candidate. */
enum { PROBE_ROUNDS = 16 };

/* Rounds of one kind: with CUPTI's records, or without. */
struct pass {
    struct contest contest;
    size_t rounds;
    double spent; /* ns of the wall clock */
    bool is_over;
};

struct turns {
    struct runner *runners;
    const struct order *order;
    size_t *sequence;             /* of the candidates, in the latest round */
    struct device *recorded;      /* the GPU, where CUPTI records its calls */
    LIST(struct entrant *) calls; /* whose each recorded call was; NULL where it does not count */
    uint64_t shuffles;
    double last_time; /* of the latest call */
};

void in_turn_announce(size_t candidate)
{
    struct phase phase = phase_current();
    phase.candidate = candidate;
    phase_enter(phase);
}

static int call(struct turns *turns, struct runner *runner, struct example *example,
                struct entrant *counted)
{
    const bool gated = runner->device->is_gpu && runner_gate(runner) == GATE_FULL;
    struct round round = {.samples = 1, .timed = true, .gate = gated ? GATE_FULL : GATE_NONE};
    runner_switch(runner, example);
    const int status = runner_round(runner, &round);
    if (runner->device == turns->recorded)
        LIST_ADD(&turns->calls, counted);
    turns->last_time = round.sample[0].time;
    if (counted)
        counted->times[counted->rounds++] = turns->last_time;
    return status;
}

static int warm_up(struct turns *turns, struct runner *runner)
{
    int status = call(turns, runner, &runner->workspace->own, NULL);
    const bool is_tiny = runner->device->is_gpu && turns->last_time < TINY_CALL_NS;
    for (int calls = 1; is_tiny && calls < TINY_CALL_WARMINGS && !status; calls++)
        status = call(turns, runner, &runner->workspace->own, NULL);
    return status;
}

/* Where a candidate remembers answers, each round has an input that none has seen. */
static int take_turn(struct turns *turns, size_t i, struct entrant *entrant)
{
    struct runner *runner = &turns->runners[i];
    struct workspace *workspace = runner->workspace;
    struct example *counted = &workspace->own;
    in_turn_announce(i);
    int status = 0;
    if (turns->order->new_inputs) {
        status = runner_use(runner, workspace->other.draw);
        counted = runner->example;
    }
    if (!status && runner->call_time < SHORT_CALL_NS &&
        !(turns->order->new_inputs && workspace->lean))
        status = warm_up(turns, runner);
    return status ? status : call(turns, runner, counted, entrant);
}

/* In another order each time, so that no candidate always follows the same one. */
static int take_round(struct turns *turns, const struct contest *contest)
{
    const size_t count = contest->count;
    size_t *sequence = turns->sequence;
    int status = 0;
    if (turns->order->new_inputs) {
        turns->runners->workspace->other.draw = unseen_draw();
        turns->runners->workspace->other.made = false;
    }
    for (size_t i = 0; i < count && !status; i++) {
        const size_t other = i + assay_random(0, 0, turns->shuffles++) % (count - i);
        const size_t next = sequence[other];
        sequence[other] = sequence[i];
        sequence[i] = next;
        if (!contest->entrants[next].beaten_by)
            status = take_turn(turns, next, &contest->entrants[next]);
    }
    return status;
}

/* Where records are missing, an entrant has fewer of them than rounds, and goes by its events. */
static void take_kernel_times(struct turns *turns)
{
    if (!turns->recorded)
        return;
    call_list calls = turns->recorded->ops->take_calls(turns->recorded);
    for (size_t i = 0; i < calls.count && calls.count == turns->calls.count; i++) {
        struct entrant *entrant = turns->calls.at[i];
        if (entrant && calls.at[i].count)
            entrant->kernel_times[entrant->kernel_rounds++] = launches_time(&calls.at[i]);
    }
    calls_free(&calls);
    turns->calls.count = 0;
}

static double patience(size_t candidates, size_t rounds)
{
    const double usual = PATIENCE_NS + PATIENCE_EACH_NS * (double)candidates;
    return rounds < CONTEST_FIRST_LOOK ? INFINITY
           : rounds < USEFUL_ROUNDS    ? FURTHER_PATIENCE * usual
                                       : usual;
}

/* Goes on until the pass has that many rounds, or is over. */
static int take_rounds(struct turns *turns, struct pass *pass, size_t until)
{
    int status = 0;
    while (!status && !pass->is_over && pass->rounds < until) {
        const uint64_t started = number_now();
        status = take_round(turns, &pass->contest);
        pass->rounds++;
        if (!status && pass->rounds >= CONTEST_FIRST_LOOK && powerof2(pass->rounds)) {
            take_kernel_times(turns);
            pass->is_over = contest_look(&pass->contest);
        }
        pass->spent += (double)(number_now() - started);
        pass->is_over |= pass->spent > patience(pass->contest.count, pass->rounds);
    }
    take_kernel_times(turns);
    return status;
}

/* The GPU, where a candidate's calls on it are short enough to need kernel times. */
static struct device *gpu_of_short_calls(const struct turns *turns, const struct contest *contest)
{
    for (size_t i = 0; i < contest->count; i++) {
        struct device *device = turns->runners[i].device;
        if (device->is_gpu && contest_time(&contest->entrants[i]).mean < LONG_CALL_NS)
            return device;
    }
    return NULL;
}

/* Kernel times are finer than events, but recording slows large grids and memsets. So they decide
 * only where it slows all candidates alike. */
static int decide(struct turns *turns, struct pass *plain, struct pass *recorded,
                  struct place *places)
{
    int status = take_rounds(turns, plain, PROBE_ROUNDS);
    struct device *gpu = status ? NULL : gpu_of_short_calls(turns, &plain->contest);
    struct pass *deciding = plain;
    if (gpu && !trace_is_profiled() && gpu->ops->record(gpu, true) == 0) {
        turns->recorded = gpu;
        status = take_rounds(turns, recorded, PROBE_ROUNDS);
        if (!status && contest_is_slowed_alike(&plain->contest, &recorded->contest))
            status = take_rounds(turns, deciding = recorded, CONTEST_ROUNDS);
        turns->recorded = NULL;
        gpu->ops->record(gpu, false);
    }
    if (!status && deciding == plain)
        status = take_rounds(turns, plain, CONTEST_ROUNDS);
    if (!status)
        contest_conclude(&deciding->contest, places);
    return status;
}

static struct pass pass_of(size_t count, double step)
{
    return (struct pass){.contest = {must(calloc(count, sizeof(struct entrant))), count, step}};
}

int in_turn_rank(struct runner *runners, size_t count, const struct order *order,
                 struct place *places)
{
    struct turns turns = {
        .runners = runners, .order = order, .sequence = must(calloc(count, sizeof(size_t)))};
    double step = 1;
    int status = 0;
    trace_push("in turn");
    for (size_t i = 0; i < count && !status; i++) {
        in_turn_announce(i);
        turns.sequence[i] = i;
        step = fmax(step, runners[i].device->resolution);
        /* The first may compile. The second shows how long a call takes, and whether it waits. */
        if (!(status = runner_call_alone(&runners[i])))
            status = runner_round(&runners[i],
                                  &(struct round){.samples = 1, .gate = runner_gate(&runners[i])});
    }
    struct pass plain = pass_of(count, step);
    struct pass recorded = pass_of(count, step);
    if (!status)
        status = decide(&turns, &plain, &recorded, places);
    trace_pop();
    free(turns.calls.at);
    free(turns.sequence);
    free(plain.contest.entrants);
    free(recorded.contest.entrants);
    return status;
}
