#include "supervisor/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/number.h"

#define REDRAW_NS 100000000U
#define LOG_NS 10000000000U

static double work_of(const struct progress *progress, const struct selected *selected)
{
    return progress->overhead +
           (double)(selected->traffic.buffers +
                    MIN(selected->traffic.cost - selected->traffic.size, 1U << 31)) /
               2e9;
}

struct progress progress_start(const struct selection *selection, double overhead)
{
    struct progress progress = {
        .cases = selection->cases, .overhead = overhead, .on_terminal = isatty(STDERR_FILENO)};
    progress.started = progress.shown = number_now();
    LIST_EACH(selected, &selection->workloads)
        progress.work += (double)selected->variants.count * work_of(&progress, selected);
    return progress;
}

static void show(struct progress *progress, const char *name)
{
    char *line = text_format("%zu/%zu", progress->done, progress->cases);
    if (progress->work_done > 0) {
        double spent = (double)(progress->shown - progress->started) / 1e9;
        text_append(&line, ", about %.0f s left",
                    1 + spent * (progress->work / progress->work_done - 1));
    }
    text_append(&line, ": %s", name);
    if (progress->on_terminal) {
        struct winsize window = {};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, line);
        progress->drawn = true;
    } else {
        notice("%s", line);
    }
    free(line);
}

void progress_step(struct progress *progress, const struct selected *selected,
                   const struct assay_variant *variant)
{
    uint64_t now = number_now();
    progress->done++;
    if (now - progress->shown >= (progress->on_terminal ? REDRAW_NS : LOG_NS)) {
        char *name = case_name(&selected->workload, variant);
        progress->shown = now;
        show(progress, name);
        free(name);
    }
    progress->work_done += work_of(progress, selected);
}

void progress_discount(struct progress *progress, const struct selected *selected)
{
    progress->work -= work_of(progress, selected);
    progress->work_done -= work_of(progress, selected);
    if (progress->work_done < progress->overhead / 2)
        progress->work_done = 0;
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
