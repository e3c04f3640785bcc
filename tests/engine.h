/* A list of calls of a Threefry engine, which runs on the host or in a kernel. */
#ifndef ASSAY_TESTS_ENGINE_H
#define ASSAY_TESTS_ENGINE_H

#include "assay/threefry.h"

enum { SCRIPT_STEPS = 32 };

enum step_kind { NEXT = 'n', NEXT2 = 'v', DISCARD = 'd', DISCARD_SUBSEQUENCE = 's' };

struct script {
    bool wide; /* 2x64 */
    uint64_t seed, subsequence, offset;
    unsigned steps;
    struct {
        enum step_kind kind;
        uint64_t amount;
    } step[SCRIPT_STEPS];

    unsigned count; /* of the values drawn */
    uint64_t value[2 * SCRIPT_STEPS];
};

#define DEFINE_SCRIPT_RUN(name, Word)                                            \
    ASSAY_INLINE void name##_script(struct script *script)                       \
    {                                                                            \
        struct name engine;                                                      \
        name##_init(&engine, script->seed, script->subsequence, script->offset); \
        for (unsigned i = 0; i < script->steps; i++) {                           \
            Word pair[2];                                                        \
            switch (script->step[i].kind) {                                      \
            case NEXT:                                                           \
                script->value[script->count++] = name##_next(&engine);           \
                break;                                                           \
            case NEXT2:                                                          \
                name##_next2(&engine, pair);                                     \
                script->value[script->count++] = pair[0];                        \
                script->value[script->count++] = pair[1];                        \
                break;                                                           \
            case DISCARD:                                                        \
                name##_discard(&engine, script->step[i].amount);                 \
                break;                                                           \
            case DISCARD_SUBSEQUENCE:                                            \
                name##_discard_subsequence(&engine, script->step[i].amount);     \
                break;                                                           \
            }                                                                    \
        }                                                                        \
    }

DEFINE_SCRIPT_RUN(assay_threefry2x32, uint32_t)
DEFINE_SCRIPT_RUN(assay_threefry2x64, uint64_t)

ASSAY_INLINE void script_run(struct script *script)
{
    if (script->wide)
        assay_threefry2x64_script(script);
    else
        assay_threefry2x32_script(script);
}

#ifdef __cplusplus
extern "C" {
#endif

/* Draws no values where CUDA fails. */
void script_run_in_kernel(struct script *script);

#ifdef __cplusplus
}
#endif

#endif
