/* Runs a built-in suite's hooks without the harness, in buffers of exactly their size. */
#ifndef ASSAY_TESTS_WORKLOAD_H
#define ASSAY_TESTS_WORKLOAD_H

#include <stdlib.h>

#include "assay.h"
#include "suites/histogram/data.h"
#include "suites/histogram/wide.h"

extern const struct assay_module hash_module, murmur_module, threefry_module, histogram_module,
    wide_histogram_module, transform_module;

#define NUMBER(n) {ASSAY_NUMBER, (n), (n)}
#define RANGE(a, b) {ASSAY_RANGE, (a), (b)}
#define WORD(index) {(index), 0, 0}

static inline struct assay_value real_value(double real)
{
    const uint64_t bits = assay_encode(ASSAY_F64, real);
    return (struct assay_value){ASSAY_DOUBLE, bits, bits};
}

/* A workload of the suite `histogram`. */
static inline struct assay_job wide_job(enum assay_type type, enum histogram_data data,
                                        struct assay_bins bins, size_t size)
{
    const int word = type == ASSAY_U16   ? HISTOGRAM_U16
                     : type == ASSAY_U32 ? HISTOGRAM_U32
                                         : HISTOGRAM_F32;
    return (struct assay_job){.size = size,
                              .param = {WORD((int)data), WORD(word), NUMBER(bins.count),
                                        real_value(bins.lower), real_value(bins.upper)}};
}

static const struct assay_module *const suite_modules[] = {&hash_module,
                                                           &murmur_module,
                                                           &threefry_module,
                                                           &histogram_module,
                                                           &wide_histogram_module,
                                                           &transform_module,
                                                           NULL};

/* NULL past the last. */
static inline const struct assay_suite *suite_at(size_t n)
{
    const struct assay_module *const *module = suite_modules;
    for (; *module && n >= (*module)->suite_count; module++)
        n -= (*module)->suite_count;
    return *module ? &(*module)->suites[n] : NULL;
}

static inline const struct assay_suite *suite_named(const char *name)
{
    size_t n = 0;
    while (strcmp(suite_at(n)->name, name) != 0)
        n++;
    return suite_at(n);
}

/* Plans the job and makes its input as the harness does. Returns plan's refusal, or NULL. */
static inline const char *workload_make(const struct assay_suite *suite, struct assay_job *job)
{
    const uint64_t draw = job->draw;
    job->draw = 0;
    const char *refusal = suite->plan(job);
    job->draw = draw;
    if (refusal)
        return refusal;
    for (unsigned n = 0; n < ASSAY_BUFFER_SLOTS; n++) {
        struct assay_buffer *buffer = &job->buffer[n];
        const size_t size = assay_bytes(buffer);
        if (buffer->use == ASSAY_ABSENT)
            continue;
        if (!(buffer->data = malloc(size ? size : 1)))
            abort();
        for (size_t i = 0; i < size; i += 8) {
            uint64_t word = assay_random(draw, n, i / 8);
            memcpy((char *)buffer->data + i, &word, size - i < 8 ? size - i : 8);
        }
    }
    if (job->file)
        suite->load(job);
    else if (suite->fill)
        suite->fill(job);
    return NULL;
}

static inline void workload_free(struct assay_job *job)
{
    for (unsigned n = 0; n < ASSAY_BUFFER_SLOTS; n++) {
        free(job->buffer[n].data);
        job->buffer[n].data = NULL;
    }
}

#endif
