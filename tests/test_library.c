/* libassay-kernels: bad arguments, and the CPU kernels on what `assay check` does not reach: every
 * key length and count of rounds, and more threads than the machine has. */
#include <errno.h>

#include "config.h"
#if HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

#include "assay/kernels.h"
#include "tests/tap.h"
#include "tests/workload.h"

#define GIVES(status, call) tap_ok((call) == (status), "%s gives %s", #call, #status)

static const uint8_t bytes[8];
static const uint32_t offsets32[] = {0, 8};
static const uint64_t offsets64[] = {0, 8};
static const struct assay_keys too_many = {bytes, sizeof bytes, 3, 3, NULL, NULL};
static const struct assay_keys overflowing = {bytes, sizeof bytes, SIZE_MAX / 2 + 1, 2, NULL, NULL};
static const struct assay_keys two_offsets = {bytes, sizeof bytes, 1, 0, offsets32, offsets64};
static const struct assay_threefry2x32 from32;
static const struct assay_threefry2x64 from64;
static const enum assay_op no_op = (enum assay_op)(ASSAY_OP_PAIR_LESS + 1);
static const struct assay_bins four_bins = {4, 0, 8};
static const struct assay_bins no_range = {4, 8, 8};

static void test_cpu_refusals(void)
{
    const struct assay_cpu cpu = {};
    /* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): these must be refused */
    const struct assay_cpu no_isa = {(enum assay_isa)(ASSAY_ISA_AVX512 + 1), 1};
    const struct assay_cpu no_threads = {ASSAY_ISA_BEST, -1};
    const enum assay_output no_output = (enum assay_output)(ASSAY_REAL + 1);
    /* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */
    uint64_t out[256] = {1};
    uint32_t out32[4] = {1};

    GIVES(EINVAL, assay_cpu_hash32(out32, NULL, 0, 1, no_output, cpu));
    GIVES(EINVAL, assay_cpu_hash64(out, NULL, 0, 1, no_output, cpu));
    GIVES(EINVAL, assay_cpu_hash32(out32, NULL, 0, 1, ASSAY_BITS, no_isa));
    GIVES(EINVAL, assay_cpu_hash64(out, NULL, 0, 1, ASSAY_BITS, no_threads));
    GIVES(EINVAL, assay_cpu_murmur32(out32, &too_many, 0, cpu));
    GIVES(EINVAL, assay_cpu_murmur32(out32, &overflowing, 0, cpu));
    GIVES(EINVAL, assay_cpu_murmur128(out, &two_offsets, 0, cpu));
    GIVES(EINVAL, assay_cpu_threefry2x32(out32, 1, &from32, 33, ASSAY_BITS, cpu));
    GIVES(EINVAL, assay_cpu_threefry2x64(out, 1, &from64, 20, no_output, cpu));
    GIVES(EINVAL, assay_cpu_histogram(out, 128, bytes, sizeof bytes, cpu));
    GIVES(EINVAL, assay_cpu_histogram(out, 256, bytes, sizeof bytes, no_isa));
    GIVES(EINVAL, assay_cpu_wide_histogram(out, four_bins, ASSAY_U32, offsets32, 2, no_isa));
    GIVES(EINVAL, assay_cpu_wide_histogram(out, four_bins, ASSAY_U32, offsets32, 2, no_threads));
    GIVES(EINVAL, assay_cpu_wide_histogram(out, no_range, ASSAY_U32, offsets32, 2, cpu));
    GIVES(EINVAL, assay_cpu_wide_histogram(out, four_bins, ASSAY_U8, bytes, 2, cpu));
    GIVES(EINVAL, assay_cpu_transform(out32, no_op, NULL, 0, 1, cpu));
    tap_ok(out[0] == 1 && out32[0] == 1, "a refused call writes nothing");

    GIVES(0, assay_cpu_hash32(NULL, NULL, 0, 0, ASSAY_BITS, cpu));
    GIVES(0, assay_cpu_murmur32(NULL, &(struct assay_keys){}, 0, cpu));
    GIVES(0, assay_cpu_wide_histogram(out, four_bins, ASSAY_F32, NULL, 0, cpu));
    GIVES(0, assay_cpu_transform(out32, ASSAY_OP_FILL, NULL, 0, 1, cpu));
    for (enum assay_isa isa = ASSAY_ISA_BEST; isa <= ASSAY_ISA_AVX512; isa++) {
        int status = assay_cpu_hash32(out32, NULL, 0, 1, ASSAY_BITS, (struct assay_cpu){isa, 1});
        tap_ok(status == (isa <= ASSAY_ISA_BASE || assay_cpu_has(isa) ? 0 : ENOTSUP),
               "instruction set %d runs if this processor has it", isa);
    }
}

/* These are refused before any device is touched. */
static void test_cuda_refusals(void)
{
#if HAVE_CUDA
    GIVES(cudaErrorInvalidValue, assay_cuda_murmur32(NULL, &too_many, 0, NULL));
    GIVES(cudaErrorInvalidValue, assay_cuda_murmur128(NULL, &two_offsets, 0, NULL));
    GIVES(cudaErrorInvalidValue, assay_cuda_threefry2x32(NULL, 1, &from32, 33, ASSAY_BITS, NULL));
    GIVES(cudaErrorInvalidValue, assay_cuda_threefry2x64(NULL, 1, &from64, 33, ASSAY_BITS, NULL));
    GIVES(cudaErrorInvalidValue, assay_cuda_histogram(NULL, 128, NULL, 1, NULL));
    GIVES(cudaErrorInvalidValue,
          assay_cuda_wide_histogram(NULL, no_range, ASSAY_F32, NULL, 1, NULL));
    GIVES(cudaErrorInvalidValue,
          assay_cuda_wide_histogram(NULL, four_bins, ASSAY_U8, NULL, 1, NULL));
    GIVES(cudaErrorInvalidValue, assay_cuda_transform(NULL, no_op, NULL, 0, 1, NULL));
#else
    tap_skip("built without CUDA", "bad arguments of the CUDA kernels");
#endif
}

/* A slice of a column, whose offsets do not start at 0; and fixed keys of no bytes. */
static void test_unusual_columns(void)
{
    enum { COUNT = 40 };
    uint8_t text[4 * COUNT];
    uint32_t offsets[COUNT + 1], whole[COUNT], part[COUNT];
    const struct assay_cpu cpu = {};
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (uint8_t)(7 * i);
    for (uint32_t i = 0; i <= COUNT; i++)
        offsets[i] = 3 * i;

    assay_cpu_murmur32(whole, &(struct assay_keys){text, sizeof text, COUNT, 3, NULL, NULL}, 0,
                       cpu);
    assay_cpu_murmur32(
        part, &(struct assay_keys){text, sizeof text, COUNT - 1, 0, offsets + 1, NULL}, 0, cpu);
    tap_ok(memcmp(part, whole + 1, (COUNT - 1) * sizeof *part) == 0, "a slice of a column");

    assay_cpu_murmur32(whole, &(struct assay_keys){.bytes = text, .count = COUNT}, 1, cpu);
    tap_ok(whole[0] == 0x514e28b7 && whole[COUNT - 1] == 0x514e28b7, "keys of width 0");
}

static struct assay_buffer *output_of(struct assay_job *job)
{
    struct assay_buffer *buffer = job->buffer;
    while (buffer->use != ASSAY_OUT && buffer->use != ASSAY_INOUT)
        buffer++;
    return buffer;
}

/* How many of the suite's CPU variants differ from its reference. */
static size_t count_wrong(const char *name, const struct assay_job workload)
{
    const struct assay_suite *suite = suite_named(name);
    struct assay_job expected = workload;
    size_t wrong = 0;
    if (workload_make(suite, &expected))
        return 1;
    suite->reference(&expected);

    for (const struct assay_module *const *module = suite_modules; *module; module++) {
        for (size_t n = 0; n < (*module)->variant_count; n++) {
            const struct assay_variant *variant = &(*module)->variants[n];
            struct assay_job job = workload;
            if (strcmp(variant->suite, name) != 0 || (variant->declines && variant->declines(&job)))
                continue;
            job.arg = variant->arg;
            job.threads = variant->where == ASSAY_CORES ? 5 : 1;
            if (workload_make(suite, &job) || variant->run(&job) ||
                memcmp(output_of(&job)->data, output_of(&expected)->data,
                       assay_bytes(output_of(&job))) != 0) {
                printf("# %s.%s is wrong at size %zu\n", name, variant->name, job.size);
                wrong++;
            }
            workload_free(&job);
        }
    }
    workload_free(&expected);
    return wrong;
}

static void test_every_length(const char *name)
{
    size_t wrong = 0;
    for (uint64_t len = 1; len <= 100; len++) {
        struct assay_job job = {.size = len * (33 + len),
                                .param = {NUMBER(len), NUMBER(~0U - len)}};
        wrong += count_wrong(name, job);
        job.param[0] = (struct assay_value)RANGE(len / 3, len);
        job.param[2].word = len % 2;
        wrong += count_wrong(name, job);
    }
    tap_ok(!wrong, "%s on every length and range to 100", name);
}

static void test_every_round(const char *name)
{
    size_t wrong = 0;
    for (uint64_t rounds = 0; rounds <= ASSAY_THREEFRY_MAX_ROUNDS; rounds++) {
        const uint64_t offset = (UINT64_C(1) << 33) - 17 * rounds;
        struct assay_job job = {
            .size = 8 * (400 + 5 * rounds),
            .param = {NUMBER(~rounds), NUMBER(~0U), NUMBER(offset), NUMBER(rounds)}};
        wrong += count_wrong(name, job);
        job.param[4].word = ASSAY_REAL;
        wrong += count_wrong(name, job);
    }
    tap_ok(!wrong, "%s on every count of rounds, across a carry", name);
}

/* Large enough to be shared among threads, in parts that do not divide it. */
static void test_threads(void)
{
    static const struct {
        const char *suite;
        struct assay_job job;
    } workloads[] = {
        {"hash32", {.size = 6000004, .param = {WORD(0), NUMBER(0xfff00001), WORD(1)}}},
        {"hash64", {.size = 6000008, .param = {WORD(1), NUMBER(0), WORD(1)}}},
        {"murmur32", {.size = 3000000, .param = {NUMBER(13)}}},
        {"murmur32", {.size = 3000000, .param = {NUMBER(999999)}}},
        {"murmur128", {.size = 3000000, .param = {WORD(0)}}},
        {"threefry2x32", {.size = 2000004, .param = {[2] = NUMBER(0x1fffe0001), NUMBER(20)}}},
        {"threefry2x64", {.size = 2000008, .param = {[2] = NUMBER(1), NUMBER(20)}}},
        {"histogram64", {.size = 1000003}},
        {"histogram256", {.size = 1000003}},
        {"histogram",
         {.size = 3000002, .param = {[1] = WORD(HISTOGRAM_U16), NUMBER(9001), NUMBER(7)}}},
        {"histogram",
         {.size = 3000004, .param = {[1] = WORD(HISTOGRAM_F32), NUMBER(100), NUMBER(0)}}},
        {"transform", {.size = 6000004, .param = {WORD(ASSAY_OP_GENERATE)}}},
        {"transform", {.size = 3000004, .param = {WORD(ASSAY_OP_BINARY_IF)}}},
    };
    for (size_t n = 0; n < sizeof workloads / sizeof *workloads; n++)
        tap_ok(!count_wrong(workloads[n].suite, workloads[n].job), "%s on five threads",
               workloads[n].suite);
}

int main(void)
{
    test_cpu_refusals();
    test_cuda_refusals();
    test_unusual_columns();
    test_every_length("murmur32");
    test_every_length("murmur128");
    test_every_round("threefry2x32");
    test_every_round("threefry2x64");
    test_threads();
    return tap_done();
}
