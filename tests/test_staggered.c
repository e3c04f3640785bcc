/* The GPU kernels on buffers that each have an alignment of their own. A caller of the library may
 * pass those, but `misalign` moves all of a workload's buffers alike. */
#include <cuda_runtime_api.h>

#include "assay/kernels.h"
#include "tests/gpu.h"
#include "tests/tap.h"
#include "tests/workload.h"

extern const struct assay_module hash_cuda_module, murmur_cuda_module, transform_cuda_module;

static const struct assay_variant *tuned(const struct assay_module *module, const char *suite)
{
    const struct assay_variant *variant = module->variants;
    while (strcmp(variant->suite, suite) != 0 || strcmp(variant->name, "cuda") != 0)
        variant++;
    return variant;
}

/* Buffer n starts turn * (n + 1) words into its allocation. */
static bool is_right(const struct assay_module *module, const char *name, struct assay_job host,
                     size_t turn)
{
    const struct assay_suite *suite = suite_named(name);
    if (workload_make(suite, &host))
        return false;
    struct assay_job job = host;
    void *memory[ASSAY_BUFFER_SLOTS] = {};
    bool right = true;
    for (size_t n = 0; right && n < ASSAY_BUFFER_SLOTS; n++) {
        struct assay_buffer *buffer = &job.buffer[n];
        if (buffer->use == ASSAY_ABSENT)
            continue;
        const size_t start = turn * (n + 1) * assay_type_size(buffer->type);
        right = !cudaMalloc(&memory[n], start + assay_bytes(buffer));
        buffer->data = (char *)memory[n] + start;
        right = right && !cudaMemcpy(buffer->data, host.buffer[n].data, assay_bytes(buffer),
                                     cudaMemcpyDefault);
    }

    right = right && !tuned(module, name)->run(&job);
    suite->reference(&host);
    for (size_t n = 0; n < ASSAY_BUFFER_SLOTS; n++) {
        if (right && memory[n]) {
            const size_t size = assay_bytes(&job.buffer[n]);
            void *got = malloc(size);
            right = got && !cudaMemcpy(got, job.buffer[n].data, size, cudaMemcpyDefault) &&
                    memcmp(got, host.buffer[n].data, size) == 0;
            free(got);
        }
        cudaFree(memory[n]);
    }
    workload_free(&host);
    return right;
}

static void test(const struct assay_module *module, const char *name, struct assay_job job)
{
    tap_ok(is_right(module, name, job, 1) && is_right(module, name, job, 3),
           "%s of %zu bytes (first parameter: word %d, value %d)", name, job.size,
           job.param[0].word, (int)job.param[0].hi);
}

int main(void)
{
    if (!has_gpu()) {
        tap_skip("no GPU", "staggered buffers");
        return tap_done();
    }

    const struct assay_job array = {.size = 100008, .param = {WORD(1)}};
    test(&hash_cuda_module, "hash32", array);
    test(&hash_cuda_module, "hash64", array);

    const struct assay_value lengths[] = {NUMBER(16), RANGE(0, 40), RANGE(64, 512), NUMBER(1040)};
    for (size_t n = 0; n < sizeof lengths / sizeof *lengths; n++) {
        const struct assay_job keys = {.size = 5000000, .param = {lengths[n]}};
        test(&murmur_cuda_module, "murmur32", keys);
        test(&murmur_cuda_module, "murmur128", keys);
    }

    /* A size for each of transform's launch shapes. */
    for (int op = ASSAY_OP_UNARY; op <= ASSAY_OP_PAIR_LESS; op++)
        for (size_t size = 20004; size < 30 << 20; size += 28 << 20)
            test(&transform_cuda_module, "transform",
                 (struct assay_job){.size = size, .param = {WORD(op), NUMBER(7)}});
    test(&transform_cuda_module, "transform",
         (struct assay_job){.size = (128 << 20) + 20, .param = {WORD(ASSAY_OP_IF)}});
    return tap_done();
}
