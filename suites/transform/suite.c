#include "suites/transform/suite.h"

#include "reference/reference.h"
#include "suites/cpu.h"

static const char *plan(struct assay_job *job)
{
    static const char *const names[TRANSFORM_MAX_INPUTS] = {"a", "b", "c", "d"};
    struct transform_shape shape = transform_shape_of(transform_call_of(job).op);
    job->unit = sizeof(uint32_t);
    job->items = job->size / sizeof(uint32_t);
    for (int n = 0; n < TRANSFORM_MAX_INPUTS; n++) {
        bool used = n < shape.inputs;
        assay_declare(job, TRANSFORM_A + n, names[n], used ? ASSAY_IN : ASSAY_ABSENT, ASSAY_U32,
                      used ? job->items : 0);
    }
    assay_declare(job, TRANSFORM_OUT, "out", shape.conditional ? ASSAY_INOUT : ASSAY_OUT, ASSAY_U32,
                  job->items);
    return NULL;
}

/* By a random word's top two bits: `other` half of the time, `other` with one bit changed a
 * quarter of the time, and else the word itself. Masks, since no branch could be predicted. */
static inline uint32_t near(uint32_t word, uint32_t other)
{
    uint32_t differs = 0 - (word >> 31);
    uint32_t wholly = 0 - (word >> 30 & 1);
    return other ^ (differs & ((wholly & (word ^ other)) | (~wholly & 1U << word % 32)));
}

/* Brings a buffer near the words of `other`, or near `value` where that is NULL. */
static void bring_near(const struct assay_job *job, int slot, const uint32_t *other, uint32_t value)
{
    uint32_t *words = ASSAY_DATA(job, slot, uint32_t);
    SUITE_PARALLEL_FOR(job->size)
    for (size_t i = 0; i < job->items; i++)
        words[i] = near(words[i], other ? other[i] : value);
}

/* Random words are odd often enough, but almost never equal. */
static void fill(const struct assay_job *job)
{
    struct transform_call call = transform_call_of(job);
    if (call.op == ASSAY_OP_FLAGS) {
        bring_near(job, TRANSFORM_A, NULL, call.value);
    } else if (call.op == ASSAY_OP_NOT_EQUAL) {
        bring_near(job, TRANSFORM_B, call.in[TRANSFORM_A], 0);
    } else if (call.op == ASSAY_OP_PAIR_LESS) {
        bring_near(job, TRANSFORM_C, call.in[TRANSFORM_A], 0);
        bring_near(job, TRANSFORM_D, call.in[TRANSFORM_B], 0);
    }
}

static void reference(const struct assay_job *job)
{
    struct transform_call call = transform_call_of(job);
    reference_transform(call.out, (enum reference_op)call.op, call.in, call.value, job->items);
}

static const char *vouch(void)
{
    /* Thrust's hash32 of 0, 1 and 2, and what the output holds beforehand. */
    enum { H1 = 0x12d60bf6, H2 = 0x25ac1fe5, OLD = 9 };
    const uint32_t h0 = 0xcaa3caa3;
    const uint32_t a[] = {2, 1, 0}, b[] = {2, 5, UINT32_MAX}, c[] = {2, 1, 1}, d[] = {3, 5, 0};
    const uint32_t known[][3] = {
        [ASSAY_OP_UNARY] = {H2, H1, h0},       [ASSAY_OP_FILL] = {1, 1, 1},
        [ASSAY_OP_GENERATE] = {h0, H1, H2},    [ASSAY_OP_BINARY] = {4, 6, UINT32_MAX},
        [ASSAY_OP_IF] = {OLD, H1, OLD},        [ASSAY_OP_IF_NOT] = {H2, OLD, h0},
        [ASSAY_OP_IF_STENCIL] = {OLD, H1, h0}, [ASSAY_OP_BINARY_IF] = {OLD, 6, UINT32_MAX},
        [ASSAY_OP_FLAGS] = {0, 1, 0},          [ASSAY_OP_NOT_EQUAL] = {0, 1, 1},
        [ASSAY_OP_PAIR_LESS] = {1, 0, 1},
    };
    for (size_t op = 0; op < sizeof known / sizeof *known; op++) {
        uint32_t out[] = {OLD, OLD, OLD};
        reference_transform(out, (enum reference_op)op, (const uint32_t *[]){a, b, c, d}, 1, 3);
        if (memcmp(out, known[op], sizeof out) != 0)
            return "an op gives the wrong answer for three known items";
    }
    return NULL;
}

static const struct assay_suite suites[] = {{
    .name = "transform",
    .help = "Thrust's element-wise building blocks, on 32-bit items",
    .params =
        {
            {.name = "op",
             .words = "unary,fill,generate,binary,if,if_not,if_stencil,binary_if,flags,not_equal,"
                      "pair_less",
             .help = "what each item becomes"},
            {.name = "value",
             .preset = "7",
             .max = UINT32_MAX,
             .awkward = "0,0x80000001,0xffffffff",
             .help = "what fill writes and flags looks for"},
        },
    .sweep = "op=fill op=generate op=binary op=if op=if_not op=if_stencil op=binary_if op=flags "
             "op=not_equal op=pair_less",
    .plan = plan,
    .fill = fill,
    .reference = reference,
    .vouch = vouch,
    .special_values = true,
}};

static int run_cpu(const struct assay_job *job)
{
    struct transform_call call = transform_call_of(job);
    return assay_cpu_transform(call.out, call.op, call.in, call.value, job->items, suite_cpu(job));
}

static const struct assay_variant variants[] = {
    SUITE_CPU_VARIANTS("transform", run_cpu),
};

ASSAY_MODULE(transform_module, ASSAY_ALL(suites), ASSAY_ALL(variants));
