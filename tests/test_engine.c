/* The Threefry engine, a value at a time, from host C and inside a kernel. */
#include "assay.h"
#include "config.h"
#include "reference/reference.h"
#include "tests/engine.h"
#include "tests/vectors.h"
#if HAVE_CUDA
#include "tests/gpu.h"
#endif

static void (*run)(struct script *script);

static uint64_t reference_value(bool wide, struct reference_stream at)
{
    uint64_t value64;
    uint32_t value32;
    reference_threefry2x64(&value64, 1, at, false);
    reference_threefry2x32(&value32, 1, at, false);
    return wide ? value64 : value32;
}

/* Starts just short of a carry out of 32 bits. Its offset stays within 64 bits, as the
 * reference's must; rocRAND's answers go further. */
static struct script random_script(uint64_t draw)
{
    static const enum step_kind kinds[] = {NEXT, NEXT, NEXT2, DISCARD, DISCARD_SUBSEQUENCE};
    struct script script = {.wide = draw % 2,
                            .seed = assay_random(draw, 0, 0),
                            .subsequence = assay_random(draw, 0, 1),
                            .offset = (UINT64_C(1) << 33) - draw / 2 % 8,
                            .steps = SCRIPT_STEPS};
    for (unsigned i = 0; i < SCRIPT_STEPS; i++) {
        script.step[i].kind = kinds[assay_random(draw, 1, i) % 5];
        script.step[i].amount = assay_random(draw, 2, i) >> (assay_random(draw, 3, i) % 2 ? 62 : 6);
    }
    return script;
}

static bool follows_reference(const struct script *script)
{
    struct reference_stream at = {script->seed, script->subsequence, script->offset, 20};
    unsigned count = 0;
    for (unsigned i = 0; i < script->steps; i++) {
        const enum step_kind kind = script->step[i].kind;
        at.offset += kind == DISCARD ? script->step[i].amount : 0;
        at.subsequence += kind == DISCARD_SUBSEQUENCE ? script->step[i].amount : 0;
        for (int values = kind == NEXT2 ? 2 : kind == NEXT; values; values--, at.offset++)
            if (script->value[count++] != reference_value(script->wide, at))
                return false;
    }
    return count == script->count;
}

static struct script script_of(const struct row *row)
{
    return (struct script){.wide = row_is(row, "threefry2x64_20"),
                           .seed = row_hex(row, 1),
                           .subsequence = row_hex(row, 2),
                           .offset = row_hex(row, 3)};
}

static enum row_verdict draws(struct script *script, const struct row *row, unsigned first_field,
                              unsigned count)
{
    run(script);
    bool right = script->count == count;
    for (unsigned i = 0; right && i < count; i++)
        right = script->value[i] == row_hex(row, first_field + i);
    return row_holds(right);
}

static enum row_verdict stream_row(const struct row *row)
{
    struct script script = script_of(row);
    while (script.steps < 8)
        script.step[script.steps++].kind = NEXT;
    return draws(&script, row, 4, 8);
}

/* Calls are written as "n,v,dHEX,sHEX". */
static enum row_verdict calls_row(const struct row *row)
{
    struct script script = script_of(row);
    for (const char *call = row->field[4]; *call && script.steps < SCRIPT_STEPS; script.steps++) {
        char *end;
        script.step[script.steps].kind = (enum step_kind)call[0];
        script.step[script.steps].amount = strtoull(call + 1, &end, 16);
        call = end + (*end == ',');
    }
    return draws(&script, row, 6, row_decimal(row, 5));
}

static void test_engine(const char *subject, void (*runner)(struct script *script))
{
    size_t wrong = 0;
    run = runner;
    for (uint64_t draw = 0; draw < 256; draw++) {
        struct script script = random_script(draw);
        run(&script);
        wrong += !follows_reference(&script);
    }
    tap_ok(!wrong, "%s against the reference: %zu wrong", subject, wrong);
    vectors_test(subject, "rocrand_threefry2_streams.txt", stream_row);
    vectors_test(subject, "rocrand_threefry2_ops.txt", calls_row);
}

int main(void)
{
    test_engine("the engine in host C", script_run);
#if HAVE_CUDA
    if (has_gpu())
        test_engine("the engine in a kernel", script_run_in_kernel);
    else
        tap_skip("no GPU", "the engine in a kernel");
#else
    tap_skip("built without CUDA", "the engine in a kernel");
#endif
    return tap_done();
}
