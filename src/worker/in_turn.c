#include "worker/in_turn.h"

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

struct turns {
    struct runner *runners;
    const struct order *order;
    struct contest contest;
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
static int take_turn(struct turns *turns, size_t i)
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
    return status ? status : call(turns, runner, counted, &turns->contest.entrants[i]);
}

/* In another order each time, so that no candidate always follows the same one. */
static int take_round(struct turns *turns, size_t *order)
{
    const size_t count = turns->contest.count;
    int status = 0;
    if (turns->order->new_inputs) {
        turns->runners->workspace->other.draw = unseen_draw();
        turns->runners->workspace->other.made = false;
    }
    for (size_t i = 0; i < count && !status; i++) {
        const size_t other = i + assay_random(0, 0, turns->shuffles++) % (count - i);
        const size_t next = order[other];
        order[other] = order[i];
        order[i] = next;
        if (!turns->contest.entrants[next].beaten_by)
            status = take_turn(turns, next);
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

static int take_rounds(struct turns *turns)
{
    const size_t count = turns->contest.count;
    const uint64_t started = number_now();
    size_t *order = must(calloc(count, sizeof *order));
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    int status = 0;
    for (size_t rounds = 1, look = CONTEST_FIRST_LOOK; rounds <= CONTEST_ROUNDS; rounds++) {
        if ((status = take_round(turns, order)) ||
            (double)(number_now() - started) > patience(count, rounds))
            break;
        if (rounds < look)
            continue;
        look *= 2;
        take_kernel_times(turns);
        if (contest_look(&turns->contest))
            break;
    }
    take_kernel_times(turns);
    free(order);
    return status;
}

int in_turn_rank(struct runner *runners, size_t count, const struct order *order,
                 struct place *places)
{
    struct turns turns = {.runners = runners,
                          .order = order,
                          .contest = {must(calloc(count, sizeof(struct entrant))), count, 1}};
    struct device *gpu = NULL;
    int status = 0;
    trace_push("in turn");
    for (size_t i = 0; i < count && !status; i++) {
        in_turn_announce(i);
        gpu = runners[i].device->is_gpu ? runners[i].device : gpu;
        turns.contest.step = fmax(turns.contest.step, runners[i].device->resolution);
        /* The first may compile. The second shows how long a call takes, and whether it waits. */
        if (!(status = runner_call_alone(&runners[i])))
            status = runner_round(&runners[i],
                                  &(struct round){.samples = 1, .gate = runner_gate(&runners[i])});
    }
    if (!status && gpu && gpu->ops->record(gpu, true) == 0)
        turns.recorded = gpu;
    if (!status && !(status = take_rounds(&turns)))
        contest_conclude(&turns.contest, places);
    if (turns.recorded)
        turns.recorded->ops->record(turns.recorded, false);
    trace_pop();
    free(turns.calls.at);
    free(turns.contest.entrants);
    return status;
}
