/* CUPTI's records of kernels, copies and memsets. The library is loaded when first needed, so that
 * assay runs without it. */
#include "base/number.h"
#include "base/text.h"
#include "config.h"
#include "device/gpu.h"

#ifdef HAVE_CUPTI
#include <cupti_activity.h>
#include <dlfcn.h>
#include <libgen.h>
#include <pthread.h>
#include <sys/param.h>

#include "build-info.h"

enum { BUFFER_BYTES = 1 << 20, CLOCK_SLACK_NS = 1000000 };
static constexpr size_t MOST_HELD_BYTES = (size_t)2 << 30;

#define FUNCTIONS(X)                          \
    X(cuptiActivityRegisterCallbacks)         \
    X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiActivityEnable)                    \
    X(cuptiActivityDisable)                   \
    X(cuptiActivityFlushAll)                  \
    X(cuptiActivityGetNextRecord)             \
    X(cuptiGetResultString)

#define MEMBER(name) typeof(name) *name;
static struct {
    FUNCTIONS(MEMBER)
} cupti;

static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

/* CUPTI may deliver records from a thread of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static launch_list records;

static uint64_t recording_since;

static int check(CUptiResult result)
{
    const char *text = "an unknown error";
    if (result == CUPTI_SUCCESS)
        return 0;
    cupti.cuptiGetResultString(result, &text);
    return fail("CUPTI gave %s", text);
}

/* Later versions of these records only add members. */
static struct launch launch_of(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const CUpti_ActivityMemcpy5 *copy = (const void *)record;
        return (struct launch){.start = copy->start, .end = copy->end, .stream = copy->streamId};
    }
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const CUpti_ActivityMemset4 *set = (const void *)record;
        return (struct launch){.start = set->start, .end = set->end, .stream = set->streamId};
    }
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        return (struct launch){};
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    return (struct launch){
        .name = kernel->name ? kernel->name : "",
        .start = kernel->start,
        .end = kernel->end,
        .stream = kernel->streamId,
        .grid = {(unsigned)kernel->gridX, (unsigned)kernel->gridY, (unsigned)kernel->gridZ},
        .block = {(unsigned)kernel->blockX, (unsigned)kernel->blockY, (unsigned)kernel->blockZ},
        .registers = kernel->registersPerThread,
        .shared_memory = (unsigned)(kernel->staticSharedMemory + kernel->dynamicSharedMemory),
        .local_memory = kernel->localMemoryTotal_v2};
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = must(malloc(*size = BUFFER_BYTES));
    *most_records = 0;
}

static void take_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used)
{
    pthread_mutex_lock(&lock);
    for (CUpti_Activity *record = NULL;
         cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        const struct launch launch = launch_of(record);
        if (launch.start && launch.end >= launch.start)
            LIST_ADD(&records, launch);
    }
    pthread_mutex_unlock(&lock);
    free(buffer);
}

/* The one that ASSAY_CUPTI names; else where the system looks, and then in the build's toolkit. */
static void *open_library(void)
{
    static const char *const folders[] = {"lib64", "lib", "extras/CUPTI/lib64"};
    const char *chosen = getenv("ASSAY_CUPTI");
    char *name = chosen ? text_copy(chosen) : text_format("libcupti.so.%d", CUDART_VERSION / 1000);
    char *nvcc = text_copy(BUILD_NVCC);
    const char *toolkit = dirname(dirname(nvcc));
    void *library = *name ? dlopen(name, RTLD_NOW) : NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !library && !chosen; i++) {
        char *path = text_format("%s/%s/%s", toolkit, folders[i], name);
        library = dlopen(path, RTLD_NOW);
        free(path);
    }
    if (!library)
        error_set("cannot load '%s'; ASSAY_CUPTI can name that library", name);
    free(nvcc);
    free(name);
    return library;
}

static int load(void)
{
    void *library = open_library();
    if (!library)
        return -1;
#define FIND(name)                             \
    if (!(cupti.name = dlsym(library, #name))) \
        return fail("libcupti has no " #name);
    FUNCTIONS(FIND)
    return 0;
}

/* Gives none where any lies outside the recording, since CUPTI then has another's clock. */
static launch_list take_records(void)
{
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_lock(&lock);
    launch_list all = records;
    records = (launch_list){};
    pthread_mutex_unlock(&lock);
    const uint64_t now = number_now();
    bool is_sound = true;
    LIST_EACH(launch, &all)
        is_sound &=
            launch->start + CLOCK_SLACK_NS > recording_since && launch->end < now + CLOCK_SLACK_NS;
    all.count = is_sound ? all.count : 0;
    return all;
}

/* CUPTI has one owner of its buffers and one clock in a process, and a plug-in may have replaced
 * both: PyTorch's profiler leaves a clock that counts the processor's cycles. The flush comes
 * first, so that buffers go back to whoever gave them. */
static int take_over(void)
{
    free(take_records().at);
    recording_since = number_now();
    if (check(cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer)))
        return -1;
    return check(cupti.cuptiActivityRegisterTimestampCallback(number_now));
}

/* CUPTI's first recording takes 12 MiB of the GPU for good. That would move the buffers of later
 * cases, and with them a short kernel's time by up to 2%. So the memory that those cases will get
 * is held meanwhile. Returns NULL where it cannot be had. */
static void *hold_memory(void)
{
    size_t free_bytes, total;
    void *held;
    return CUDA(cudaMemGetInfo(&free_bytes, &total)) ||
                   CUDA(cudaMalloc(&held, MIN(free_bytes / 8, MOST_HELD_BYTES)))
               ? NULL
               : held;
}

int cupti_record(bool on)
{
    static bool is_tried;
    static char *failure;
    static void *held;
    if (!is_tried && load())
        failure = text_copy(error_text());
    if (!is_tried && !failure)
        held = hold_memory();
    is_tried = true;
    if (on && !failure && take_over())
        failure = text_copy(error_text());
    for (size_t i = 0; i < COUNT_OF(kinds) && !failure; i++) {
        if (check(on ? cupti.cuptiActivityEnable(kinds[i]) : cupti.cuptiActivityDisable(kinds[i])))
            failure = text_copy(error_text());
    }
    if (held && (!on || failure)) {
        (void)cudaFree(held);
        held = NULL;
    }
    return failure ? fail("%s", failure) : 0;
}

bool cupti_saw_one_stream(void)
{
    const launch_list all = take_records();
    bool is_one = all.count;
    LIST_EACH(launch, &all)
        is_one &= launch->stream == all.at->stream;
    free(all.at);
    return is_one;
}

static int by_start(const void *a, const void *b)
{
    const uint64_t x = ((const struct launch *)a)->start;
    const uint64_t y = ((const struct launch *)b)->start;
    return (x > y) - (x < y);
}

static bool is_marker(const struct launch *launch, const char *which)
{
    return launch->name && strstr(launch->name, "assay_harness") && strstr(launch->name, which);
}

/* CUPTI gives local memory only for all the threads that the GPU can hold, with a reserve for each.
 * A marker has nothing but that reserve. */
call_list cupti_take_calls(unsigned threads)
{
    uint64_t reserve = 0;
    launch_list all = take_records();
    call_list calls = {};
    bool in_call = false;
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, by_start);
    LIST_EACH(launch, &all) {
        if (is_marker(launch, "call_starts")) {
            LIST_ADD(&calls, (launch_list){});
            in_call = true;
            reserve = launch->local_memory;
        } else if (is_marker(launch, "call_ends")) {
            in_call = false;
        } else if (in_call) {
            launch->local_memory =
                launch->local_memory > reserve ? (launch->local_memory - reserve) / threads : 0;
            LIST_ADD(&calls.at[calls.count - 1], *launch);
        }
    }
    free(all.at);
    return calls;
}
#else
int cupti_record(bool)
{
    return fail("assay was built without CUPTI's headers");
}

call_list cupti_take_calls(unsigned)
{
    return (call_list){};
}

bool cupti_saw_one_stream(void)
{
    return false;
}
#endif
