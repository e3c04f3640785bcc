/* Random123's block function in a loop over counters, with the usual rounds as a constant. */
#include <Random123/threefry.h>

#include "suites/threefry/suite.h"

#define INLINE [[gnu::always_inline]] static inline

#define DEFINE_RUN(name, Word, Real)                                                  \
    INLINE void name##_put(void *out, size_t i, Word value, bool real)                \
    {                                                                                 \
        if (real)                                                                     \
            ((Real *)out)[i] = assay_##name##_real(value);                            \
        else                                                                          \
            ((Word *)out)[i] = value;                                                 \
    }                                                                                 \
                                                                                      \
    INLINE void name##_write(const struct assay_job *job, unsigned rounds, bool real) \
    {                                                                                 \
        const struct assay_##name from = name##_start(job);                           \
        const name##_key_t key = {{from.key[0], from.key[1]}};                        \
        const size_t count = job->items;                                              \
        name##_ctr_t counter = {{from.counter[0], from.counter[1]}};                  \
        void *out = job->buffer[THREEFRY_OUT].data;                                   \
        size_t i = 0;                                                                 \
        if (from.odd && count) {                                                      \
            name##_put(out, i++, name##_R(rounds, counter, key).v[1], real);          \
            counter.v[1] += ++counter.v[0] == 0;                                      \
        }                                                                             \
        for (; i + 2 <= count; i += 2) {                                              \
            name##_ctr_t block = name##_R(rounds, counter, key);                      \
            name##_put(out, i, block.v[0], real);                                     \
            name##_put(out, i + 1, block.v[1], real);                                 \
            counter.v[1] += ++counter.v[0] == 0;                                      \
        }                                                                             \
        if (i < count)                                                                \
            name##_put(out, i, name##_R(rounds, counter, key).v[0], real);            \
    }                                                                                 \
                                                                                      \
    static int name##_run(const struct assay_job *job)                                \
    {                                                                                 \
        bool real = threefry_output(job) == ASSAY_REAL;                               \
        if (threefry_rounds(job) != ASSAY_THREEFRY_ROUNDS)                            \
            name##_write(job, threefry_rounds(job), real);                            \
        else if (real)                                                                \
            name##_write(job, ASSAY_THREEFRY_ROUNDS, true);                           \
        else                                                                          \
            name##_write(job, ASSAY_THREEFRY_ROUNDS, false);                          \
        return 0;                                                                     \
    }

DEFINE_RUN(threefry2x32, uint32_t, float)
DEFINE_RUN(threefry2x64, uint64_t, double)

static const struct assay_variant variants[] = {
    {.suite = "threefry2x32", .name = "cpu-random123", .role = ASSAY_PEER, .run = threefry2x32_run},
    {.suite = "threefry2x64", .name = "cpu-random123", .role = ASSAY_PEER, .run = threefry2x64_run},
};

ASSAY_MODULE(threefry_random123_module, ASSAY_NONE, ASSAY_ALL(variants));
