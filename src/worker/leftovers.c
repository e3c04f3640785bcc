#include "worker/leftovers.h"

#include <sys/stat.h>

#include "base/fp_mode.h"
#include "base/machine.h"
#include "base/text.h"

#ifdef _OPENMP
#include <omp.h>
#endif

static struct {
    nlink_t threads;
    int cores;
} start;

/* Plus a constant. */
static nlink_t count_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) ? 0 : tasks.st_nlink;
}

void leftovers_save(void)
{
    start.threads = count_threads();
    start.cores = machine_cores();
    leftovers_restore();
}

void leftovers_restore(void)
{
    machine_unbind();
    leftovers_use_cores(start.cores);
}

void leftovers_use_cores([[maybe_unused]] int cores)
{
#ifdef _OPENMP
    omp_set_num_threads(cores);
#endif
}

const char *leftovers_reset_fp_modes(void)
{
    const char *found = NULL;
    if (count_threads() == start.threads)
        return NULL;
#pragma omp parallel
    {
        const char *own = fp_mode_reset();
#pragma omp critical
        found = own ? own : found;
    }
    return found;
}

void leftovers_end_pool(void)
{
#ifdef _OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
}

bool leftovers_have_threads(void)
{
    leftovers_end_pool();
    return count_threads() > start.threads;
}

char *leftovers_word_fp_mode(const char *mode)
{
    return text_format("it left %s, which would change all later arithmetic; restore the "
                       "floating-point mode before returning",
                       mode);
}
