/* A large copy whose hooks tell the diary which process calls them, and when. $QUIRK makes the
 * reference behave in a way that a maker must leave to the worker. */
#include <dlfcn.h>
#include <unistd.h>

#include "assay.h"
#include "diary.h"

static bool is_set_to(const char *variable, const char *text)
{
    const char *value = getenv(variable);
    return value && strcmp(value, text) == 0;
}

static bool has_quirk(const char *name)
{
    return is_set_to("QUIRK", name);
}

static bool sees_no_gpu(void)
{
    return is_set_to("CUDA_VISIBLE_DEVICES", "");
}

static void copy(const char *who, const struct assay_job *job)
{
    diary("%s %s %zu %llu", who, sees_no_gpu() ? "maker" : "worker", job->buffer[0].count,
          (unsigned long long)job->draw);
    memcpy(job->buffer[1].data, job->buffer[0].data, assay_bytes(&job->buffer[0]));
}

static void reference(const struct assay_job *job)
{
    if (has_quirk("prints"))
        puts("the reference speaks");
    if (has_quirk("crashes"))
        abort();
    if (has_quirk("hangs"))
        sleep(100);
    /* As one that finds no GPU, and ignores the error. */
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the test names the library */
    if (has_quirk("needs-gpu") && sees_no_gpu() && dlopen(getenv("DRIVER"), RTLD_NOW))
        return;
    copy("reference", job);
    static uint8_t calls;
    if (has_quirk("varies"))
        ASSAY_DATA(job, "y", uint8_t)[0] ^= ++calls;
    if (has_quirk("all-nan"))
        memset(job->buffer[1].data, 0xff, assay_bytes(&job->buffer[1]));
    if (has_quirk("sleeps"))
        usleep(sees_no_gpu() ? 300000 : 1000);
    diary("end");
}

static int run(const struct assay_job *job)
{
    copy("run", job);
    return 0;
}

static int run_wrong_on_unseen(const struct assay_job *job)
{
    run(job);
    ASSAY_DATA(job, "y", uint8_t)[job->buffer[1].count - 1] ^= job->draw != 0;
    return 0;
}

static int run_wrong(const struct assay_job *job)
{
    run(job);
    ASSAY_DATA(job, "y", uint8_t)[job->buffer[1].count / 2] ^= 1;
    return 0;
}

static int run_slow_on_unseen(const struct assay_job *job)
{
    if (job->draw)
        usleep(100000);
    return run(job);
}

static struct assay_suite suites[] = {{.name = "made",
                                       .reference = reference,
                                       .signature = "x: u8[n] ~ bits -> y: u8[n]",
                                       .flops = "100 * n",
                                       .shapes = "n=64 n=5000001 n=65 n=3000001"}};

__attribute__((constructor)) static void choose_signature(void)
{
    if (has_quirk("unordered"))
        suites[0].signature = "x: u8[n] ~ bits -> y: u8[n] unordered";
    if (has_quirk("all-nan"))
        suites[0].signature = "x: f32[n] -> y: f32[n]";
}

static const struct assay_variant variants[] = {
    {.name = "cpu", .run = run},
    {.name = "gpu", .where = ASSAY_CUDA, .run = run},
    {.name = "wrong", .role = ASSAY_CHECK_ONLY, .run = run_wrong_on_unseen},
    {.name = "gpu-wrong-later",
     .where = ASSAY_CUDA,
     .role = ASSAY_CHECK_ONLY,
     .run = run_wrong_on_unseen},
    {.name = "gpu-wrong", .where = ASSAY_CUDA, .role = ASSAY_CHECK_ONLY, .run = run_wrong},
    {.name = "slow-later", .role = ASSAY_CHECK_ONLY, .run = run_slow_on_unseen},
};

ASSAY_MODULE(assay_plugin, ASSAY_ALL(suites), ASSAY_ALL(variants));
