#include "regression/verdict.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

/* The cap on a CPU case's relative floor, low enough that a doubled time is still caught. */
#define MAX_CPU_FLOOR 0.8
/* A mean moves more than a median does, so its floors are this much higher. */
#define MEAN_FLOORS 1.5
/* A clock or ceiling that moves by more than this means that the card itself has changed. Two
 * healthy H100s differ by 2%. */
#define MACHINE_MOVE 0.05
/* A ceiling shorter than this many nanoseconds jitters too much to show such a change. */
#define STEADY_CEILING 20e3

/* A launch's cost on the host moves with the host and its load. */
static const struct floors host_floors = {.relative = 1, .absolute = 20e3};

/* A kernel's own time wanders far less from process to process than its events do. */
static const struct floors kernel_floors = {.relative = 0.03, .absolute = 60};

typedef LIST(double) number_list;

/* What a case's history says that it should take. */
struct baseline {
    number_list times, means, host_times, kernel_times;
    double time, noise, mean;
    double low, high; /* the interval over the time; 0 where it was only ever timed once */
    double sm_clock, ceiling_time;
    struct floors floors, kernel_floors;
    double ceiling_jitter;
};

/* The figure at an offset in each reading, where there is one. */
static number_list figures_at(const struct past_case *past, size_t offset)
{
    number_list figures = {};
    LIST_EACH(reading, &past->readings) {
        const float figure = *(const float *)((const char *)*reading + offset);
        if (figure > 0)
            LIST_ADD(&figures, figure);
    }
    return figures;
}

static double level_of(const number_list *figures)
{
    return figures->count ? series_level(figures->at, figures->count) : 0;
}

static double level_at(const struct past_case *past, size_t offset)
{
    number_list figures = figures_at(past, offset);
    double level = level_of(&figures);
    free(figures.at);
    return level;
}

static struct baseline baseline_of(const struct past_case *past, const struct row *row,
                                   struct floors chosen, double timer_step)
{
    struct baseline baseline = {
        .means = figures_at(past, offsetof(struct reading, mean)),
        .host_times = figures_at(past, offsetof(struct reading, host_time)),
        .kernel_times = figures_at(past, offsetof(struct reading, kernel_time)),
        .low = level_at(past, offsetof(struct reading, low)),
        .high = level_at(past, offsetof(struct reading, high)),
        .sm_clock = level_at(past, offsetof(struct reading, sm_clock)),
        .ceiling_time = level_at(past, offsetof(struct reading, ceiling_time)),
        .floors = series_floors(row->on_gpu, chosen, timer_step),
        .kernel_floors = series_floors(
            true,
            (struct floors){chosen.relative > 0 ? chosen.relative : kernel_floors.relative,
                            chosen.absolute > 0 ? chosen.absolute : kernel_floors.absolute},
            timer_step),
    };
    LIST_EACH(reading, &past->readings)
        LIST_ADD(&baseline.times, (*reading)->time);
    baseline.time = level_of(&baseline.times);
    baseline.mean = level_of(&baseline.means);
    baseline.noise = series_noise(baseline.times.at, baseline.times.count);
    /* A short ceiling jitters like any short kernel, which says nothing about the card. */
    baseline.ceiling_jitter =
        series_margin(baseline.ceiling_time, 0, series_floors(true, (struct floors){}, timer_step));
    /* CPU samples scatter where a case shares a cache with the neighbours, and then so do runs. */
    if (!row->on_gpu && chosen.relative <= 0)
        baseline.floors.relative =
            fmin(baseline.floors.relative + level_at(past, offsetof(struct reading, spread)),
                 MAX_CPU_FLOOR);
    return baseline;
}

static void conclude(struct assessment *assessment, enum verdict verdict, const char *note)
{
    assessment->verdict = verdict;
    assessment->note = text_copy(note);
}

/* NULL, or what about the machine explains a loss of this many nanoseconds. */
static const char *excuse_for(double loss, const struct row *row, const struct baseline *baseline)
{
    double ratio = 1;
    if (row->sm_clock > 0)
        ratio = fmax(ratio, baseline->sm_clock / row->sm_clock);
    double ceiling = baseline->ceiling_time;
    if (ceiling > 0 && row->ceiling_time > ceiling + baseline->ceiling_jitter)
        ratio = fmax(ratio, 1 + (row->ceiling_time - ceiling) / fmax(ceiling, baseline->time));
    if (loss <= baseline->time * (ratio - 1))
        return "the clock or the ceiling moved as much";
    return loss <= row->wait_time ? "other jobs took its cores for as long" : NULL;
}

/* One figure of the row, such as its mean, compared with that figure's history. */
struct test {
    double value;
    struct bound bound;
};

static struct test test_of(double value, const number_list *past, struct floors floors)
{
    return (struct test){value, past->count ? series_bound(past->at, past->count, floors, value)
                                            : (struct bound){0, INFINITY}};
}

static double loss_of(struct test test)
{
    return test.value - test.bound.limit;
}

static struct test mean_test(const struct row *row, const struct baseline *baseline)
{
    const struct floors floors = {MEAN_FLOORS * baseline->floors.relative,
                                  MEAN_FLOORS * baseline->floors.absolute};
    struct test test = test_of(row_trimmed_mean(row), &baseline->means, floors);
    /* Where some calls were always slow, the number of them among the samples varies. */
    test.bound.limit += fmax(0, baseline->mean - baseline->time);
    return test;
}

static struct test host_test(const struct row *row, const struct baseline *baseline)
{
    struct test test = test_of(row->host_time, &baseline->host_times, host_floors);
    /* A host that keeps ahead of the GPU slows nothing. */
    test.bound.limit =
        fmax(test.bound.limit, row->time + series_margin(row->time, 0, baseline->floors));
    return test;
}

/* A variant that waits for the host has gaps between its kernels, and a wide interval. Only a
 * change of more than that width counts. */
static double kernel_width(const struct row *row)
{
    return row->kernel_interval[1] - row->kernel_interval[0];
}

static struct test kernel_test(const struct row *row, const struct baseline *baseline)
{
    struct test test =
        test_of(row_steady_kernel_time(row), &baseline->kernel_times, baseline->kernel_floors);
    test.bound.limit = fmax(test.bound.limit, test.bound.level + kernel_width(row));
    return test;
}

static bool kernel_has_gained(const struct row *row, const struct baseline *baseline)
{
    const number_list *past = &baseline->kernel_times;
    const double level = level_of(past);
    const double margin =
        series_margin(level, series_noise(past->at, past->count), baseline->kernel_floors);
    const double time = row_steady_kernel_time(row);
    return time > 0 && level - time > fmax(margin, kernel_width(row));
}

/* Whether a lower clock could be why its kernels take longer. A short ceiling is measured by
 * events, and is too coarse to excuse them. */
static bool kernel_is_excused(struct test test, const struct row *row,
                              const struct baseline *baseline)
{
    return row->sm_clock > 0 &&
           loss_of(test) <= test.bound.level * (baseline->sm_clock / row->sm_clock - 1);
}

/* For a verdict that rests on another figure than the median. */
static void show_figure(struct assessment *assessment, double before, double after)
{
    assessment->before = before;
    assessment->after = after;
    assessment->interval[0] = assessment->interval[1] = 0;
}

static void conclude_slower(struct assessment *assessment, struct test test, const char *note)
{
    show_figure(assessment, test.bound.level, test.value);
    conclude(assessment, VERDICT_SLOWER, note);
}

static bool is_worst_yet(const struct row *row, const struct baseline *baseline)
{
    LIST_EACH(time, &baseline->times)
        if (row->time <= *time + series_margin(*time, 0, baseline->floors))
            return false;
    return true;
}

/* Gives the verdict on a case that is not slower. Returns whether its history varies too much to be
 * sure of that. */
static bool conclude_no_loss(struct assessment *assessment, const struct row *row,
                             const struct baseline *baseline)
{
    const struct floors floors = baseline->floors;
    const double level = baseline->time;
    const double margin = series_margin(level, baseline->noise, floors);
    const double change = fabs(row->time - level);
    const bool has_interval = assessment->interval[0] > 0;
    if (row->time < level - margin && !has_interval) {
        conclude(assessment, VERDICT_NOISY, "timed once");
    } else if (row->time < level - margin && assessment->interval[1] < 1) {
        conclude(assessment, VERDICT_FASTER, "");
    } else if (margin >= level && margin > series_margin(level, 0, floors)) {
        conclude(assessment, VERDICT_NOISY, "its history varies too much");
        return is_worst_yet(row, baseline);
    } else if (has_interval && row->interval[1] - level * baseline->low > 2 * margin) {
        conclude(assessment, VERDICT_NOISY, "the interval is too wide");
    } else if (kernel_has_gained(row, baseline)) {
        show_figure(assessment, level_of(&baseline->kernel_times), row->kernel_time);
        conclude(assessment, VERDICT_FASTER, "these are kernel times");
    } else if (change <= floors.relative * level || change > margin) {
        conclude(assessment, VERDICT_SAME, "");
    } else {
        conclude(assessment, VERDICT_SAME,
                 change <= floors.absolute ? "under the absolute floor" : "within its usual noise");
    }
    return false;
}

/* Returns whether the case is too noisy to call slower, yet reads slower. */
static bool compare_times(struct assessment *assessment, const struct row *row,
                          const struct baseline *baseline)
{
    const struct test median = test_of(row->time, &baseline->times, baseline->floors);
    const struct test mean = mean_test(row, baseline);
    const struct test host = host_test(row, baseline);
    const struct test kernel = kernel_test(row, baseline);
    const bool lost = loss_of(median) > 0;
    assessment->before = lost ? median.bound.level : baseline->time;
    if (!row->timed_once && baseline->low > 0) {
        assessment->interval[0] = row->interval[0] / (assessment->before * baseline->high);
        assessment->interval[1] = row->interval[1] / (assessment->before * baseline->low);
    }

    const double loss = fmax(loss_of(median), loss_of(mean));
    const char *excuse = loss > 0 ? excuse_for(loss, row, baseline) : NULL;
    if (!excuse && loss_of(kernel) > 0 && kernel_is_excused(kernel, row, baseline))
        excuse = "the clock moved as much";
    if (lost && assessment->interval[0] > 1 && !excuse_for(loss_of(median), row, baseline)) {
        conclude(assessment, VERDICT_SLOWER,
                 assessment->before == baseline->time ? ""
                 : row->time < baseline->time         ? "lost part of a gain"
                                                      : "crept up from its best level");
    } else if (loss_of(mean) > 0 && !excuse_for(loss_of(mean), row, baseline)) {
        conclude_slower(assessment, mean, "many of its calls are slower; these times are means");
    } else if (loss_of(host) > 0) {
        conclude_slower(assessment, host, "its calls hold the host longer; these are host times");
    } else if (loss_of(kernel) > 0 && !excuse) {
        conclude_slower(assessment, kernel, "its kernels take longer; these are kernel times");
    } else if (excuse) {
        assessment->excused = true;
        conclude(assessment, VERDICT_NOISY, excuse);
        return true;
    } else if (lost) {
        conclude(assessment, VERDICT_NOISY,
                 assessment->interval[0] > 0 ? "the intervals overlap" : "timed once");
        return true;
    } else {
        return conclude_no_loss(assessment, row, baseline);
    }
    return false;
}

/* A checksum that either report lacks is no change. */
static bool differs(const char *before, const char *after)
{
    return *before && *after && strcmp(before, after) != 0;
}

static void conclude_changed(struct assessment *assessment, const char *what, const char *before,
                             const char *after)
{
    assessment->verdict = VERDICT_CHANGED;
    assessment->note = text_format("the checksum of its %s was %s, and is %s", what, before, after);
}

static enum sign sign_of(double before, double after, double jitter)
{
    if (before <= 0 || after <= 0)
        return SIGN_UNKNOWN;
    return fabs(after - before) > fmax(MACHINE_MOVE * before, jitter) ? SIGN_MOVED : SIGN_STEADY;
}

struct signs verdict_reach(struct assessment *assessment, const struct row *row,
                           const struct history *history, const struct past_case *past,
                           struct floors chosen)
{
    const double timer_step = row->on_gpu ? fmax(row->timer_step, history->timer_step) : 0;
    const struct baseline baseline = baseline_of(past, row, chosen, timer_step);
    const struct work work = history_work(history, past);
    struct signs signs = {
        .checksum_moved = row->tolerant && differs(work.checksum, row->checksum),
        .clock = sign_of(baseline.sm_clock, row->sm_clock, 0),
        .ceiling = baseline.ceiling_time < STEADY_CEILING
                       ? SIGN_UNKNOWN
                       : sign_of(baseline.ceiling_time, row->ceiling_time, baseline.ceiling_jitter),
    };
    assessment->before = baseline.time;
    if (differs(work.input_checksum, row->input_checksum))
        conclude_changed(assessment, "input", work.input_checksum, row->input_checksum);
    else if (!row->tolerant && differs(work.checksum, row->checksum))
        conclude_changed(assessment, "output", work.checksum, row->checksum);
    else
        signs.unproven = compare_times(assessment, row, &baseline);
    free(baseline.times.at);
    free(baseline.means.at);
    free(baseline.kernel_times.at);
    free(baseline.host_times.at);
    return signs;
}
