#include "device/compute_ptx.h"

#include <stdio.h>

#include "base/list.h"

#define MMA_OF(shape, types) "mma.sync.aligned." shape ".row.col." types
#define WGMMA_OF(depth, types) \
    "wgmma.mma_async.sync.aligned.m64n256k" #depth "." types, 64 * 256 * (depth), 0, 0, 128

/* Data-centre cards from 10.0 on have faster instructions than these, so they get no tensor peak.
 */
const struct compute_way compute_ways[COMPUTE_WAYS] = {
    {ASSAY_MATH_F32, 0, 999, FMA, "fma.rn.f32", 32, 1, 1, 1, ""},
    {ASSAY_MATH_F64, 0, 999, FMA, "fma.rn.f64", 32, 1, 1, 1, ""},
    {ASSAY_MATH_F64, 80, 89, MMA, MMA_OF("m8n8k4", "f64.f64.f64.f64"), 8 * 8 * 4, 1, 1, 2, ""},
    {ASSAY_MATH_F64, 90, 999, MMA, MMA_OF("m16n8k8", "f64.f64.f64.f64"), 16 * 8 * 8, 4, 2, 4, ""},
    {ASSAY_MATH_TF32, 80, 89, MMA, MMA_OF("m16n8k8", "f32.tf32.tf32.f32"), 16 * 8 * 8, 4, 2, 4, ""},
    {ASSAY_MATH_F16, 80, 89, MMA, MMA_OF("m16n8k16", "f32.f16.f16.f32"), 16 * 8 * 16, 4, 2, 4, ""},
    {ASSAY_MATH_BF16, 80, 89, MMA, MMA_OF("m16n8k16", "f32.bf16.bf16.f32"), 16 * 8 * 16, 4, 2, 4,
     ""},
    {ASSAY_MATH_F8, 89, 89, MMA, MMA_OF("m16n8k32", "f32.e4m3.e4m3.f32"), 16 * 8 * 32, 4, 2, 4, ""},
    {ASSAY_MATH_I8, 80, 89, MMA, MMA_OF("m16n8k32", "s32.s8.s8.s32"), 16 * 8 * 32, 4, 2, 4, ""},
    {ASSAY_MATH_TF32, 90, 90, WGMMA, WGMMA_OF(8, "f32.tf32.tf32"), ", 1, 1"},
    {ASSAY_MATH_F16, 90, 90, WGMMA, WGMMA_OF(16, "f32.f16.f16"), ", 1, 1, 0, 0"},
    {ASSAY_MATH_BF16, 90, 90, WGMMA, WGMMA_OF(16, "f32.bf16.bf16"), ", 1, 1, 0, 0"},
    {ASSAY_MATH_F8, 90, 90, WGMMA, WGMMA_OF(32, "f32.e4m3.e4m3"), ", 1, 1"},
    {ASSAY_MATH_I8, 90, 90, WGMMA, WGMMA_OF(32, "s32.s8.s8"), ""},
};

/* A random word keeps the bits of `keep` and gains those of `set`, so that each float in it lies
 * between 1/8 and 2, with either sign. */
static const struct {
    uint32_t keep, set;
} masks[] = {
    [ASSAY_MATH_F32] = {0x81ffffff, 0x3e000000},
    [ASSAY_MATH_F64] = {0x803fffff, 0x3fc00000},
    [ASSAY_MATH_TF32] = {0x81ffffff, 0x3e000000},
    [ASSAY_MATH_F16] = {0x8fff8fff, 0x30003000},
    [ASSAY_MATH_BF16] = {0x81ff81ff, 0x3e003e00},
    [ASSAY_MATH_F8] = {0x9f9f9f9f, 0x20202020},
    [ASSAY_MATH_I8] = {0xffffffff, 0},
};

/* WGMMA's operands in shared memory are rows of 128 bytes, swizzled: 64 rows of A for each of a
 * block's two groups of warps, then 256 of B. Each instruction takes 32 bytes of every row. */
enum { ROW = 128, A_BYTES = 64 * ROW, TILE_BYTES = 2 * A_BYTES + 256 * ROW, SLICES = ROW / 32 };
#define DESCRIPTOR "0x4000004000010000" /* 128-byte swizzle, and 1,024 bytes to the next 8 rows */

const struct compute_way *compute_way_for(int capability, enum assay_math math, unsigned index)
{
    for (const struct compute_way *way = compute_ways; way < compute_ways + COMPUTE_WAYS; way++) {
        if (way->math == math && capability >= way->oldest && capability <= way->newest && !index--)
            return way;
    }
    return NULL;
}

/* Sums that do not wait for each other. */
static unsigned chains(const struct compute_way *way)
{
    return way->form == WGMMA ? 1 : 8;
}

static unsigned loop_instructions(const struct compute_way *way)
{
    return way->form == WGMMA ? 2 * SLICES : way->form == MMA ? 32 : 256;
}

unsigned compute_blocks(const struct compute_way *way)
{
    return way->form == WGMMA ? 1 : 4;
}

double compute_loop_flops(const struct compute_way *way)
{
    const unsigned issuers = COMPUTE_THREADS / (way->form == WGMMA ? 128 : 32);
    return 2. * way->multiply_adds * loop_instructions(way) * issuers;
}

/* Leaves the next random word in %word. */
static void put_random(FILE *out, const struct compute_way *way)
{
    fprintf(out,
            "mad.lo.u32 %%seed, %%seed, 747796405, 2891336453;\n"
            "shr.u32 %%word, %%seed, 15;\nxor.b32 %%word, %%word, %%seed;\n"
            "and.b32 %%word, %%word, %#x;\nor.b32 %%word, %%word, %#x;\n",
            masks[way->math].keep, masks[way->math].set);
}

static void put_register_operands(FILE *out, const struct compute_way *way)
{
    for (unsigned i = 0; i < way->a + way->b; i++) {
        put_random(out, way);
        fprintf(out,
                way->math == ASSAY_MATH_F64 ? "mov.b64 %%in%u, {%%seed, %%word};\n"
                                            : "mov.b32 %%in%u, %%word;\n",
                i);
    }
}

static void put_shared_operands(FILE *out, const struct compute_way *way)
{
    fputs("mov.u32 %base, tile;\nmad.lo.u32 %at, %thread, 4, %base;\n", out);
    for (unsigned offset = 0; offset < TILE_BYTES; offset += 4 * COMPUTE_THREADS) {
        put_random(out, way);
        fprintf(out, "st.shared.b32 [%%at+%u], %%word;\n", offset);
    }
    fprintf(out,
            "fence.proxy.async.shared::cta;\nbar.sync 0;\n"
            "shr.u32 %%at, %%thread, 7;\nshfl.sync.idx.b32 %%at, %%at, 0, 31, -1;\n"
            "mad.lo.u32 %%at, %%at, %d, %%base;\nadd.u32 %%base, %%base, %d;\n",
            A_BYTES, 2 * A_BYTES);
    for (unsigned i = 0; i < 2 * SLICES; i++)
        fprintf(out,
                "add.u32 %%word, %s, %u;\nbfe.u32 %%word, %%word, 4, 14;\n"
                "cvt.u64.u32 %%in%u, %%word;\nor.b64 %%in%u, %%in%u, " DESCRIPTOR ";\n",
                i < SLICES ? "%at" : "%base", 32 * (i % SLICES), i, i, i);
}

/* "{%sum4, %sum5}", with no braces where the instruction takes single registers. */
static void put_list(FILE *out, const struct compute_way *way, const char *name, unsigned first,
                     unsigned count)
{
    fputs(way->form == FMA ? "" : "{", out);
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "%s%%%s%u", i ? ", " : "", name, first + i);
    fputs(way->form == FMA ? "" : "}", out);
}

static void put_instruction(FILE *out, const struct compute_way *way, unsigned i)
{
    const unsigned sums = i % chains(way) * way->sums;
    fprintf(out, "%s ", way->instruction);
    put_list(out, way, "sum", sums, way->sums);
    if (way->form == WGMMA) {
        fprintf(out, ", %%in%u, %%in%u, %%adds%s;\n", i % SLICES, SLICES + i % SLICES, way->last);
        return;
    }
    fputs(", ", out);
    put_list(out, way, "in", 0, way->a);
    fputs(", ", out);
    put_list(out, way, "in", way->a, way->b);
    fputs(", ", out);
    put_list(out, way, "sum", sums, way->sums);
    fputs(";\n", out);
}

static void put_start(FILE *out, const struct compute_way *way, unsigned bits, unsigned sums)
{
    const bool is_wgmma = way->form == WGMMA;
    fprintf(
        out,
        ".version %s\n.target sm_%d%s\n.address_size 64\n"
        ".visible .entry compute(.param .u64 sink, .param .u32 loops) .maxntid %d, 1, 1\n{\n"
        ".reg .b%u %%sum<%u>;\n.reg .b%u %%in<8>;\n.reg .b64 %%sink;\n"
        ".reg .b32 %%thread, %%seed, %%word, %%loops, %%base, %%at;\n.reg .pred %%more, %%adds;\n",
        way->oldest == 89 ? "8.4" : "8.0", way->oldest ? way->oldest : 60, is_wgmma ? "a" : "",
        COMPUTE_THREADS, bits, sums, is_wgmma ? 64 : bits);
    if (is_wgmma)
        fprintf(out, ".shared .align 1024 .b8 tile[%d];\n", TILE_BYTES);
    fputs("ld.param.u64 %sink, [sink];\nld.param.u32 %loops, [loops];\nsetp.ne.u32 %adds, %loops, "
          "0;\n"
          "mov.u32 %thread, %tid.x;\nmov.u32 %seed, %ctaid.x;\nmad.lo.u32 %seed, %seed, 1024, "
          "%thread;\n"
          "mul.lo.u32 %seed, %seed, 2654435761;\n",
          out);
    /* Chains that started alike would be merged into one. */
    for (unsigned i = 0; i < sums; i++)
        fprintf(out, "mov.b%u %%sum%u, %u;\n", bits, i, i);
}

char *compute_ptx(const struct compute_way *way)
{
    const bool is_wgmma = way->form == WGMMA;
    const unsigned bits = way->math == ASSAY_MATH_F64 ? 64 : 32;
    const unsigned sums = chains(way) * way->sums;
    char *text = NULL;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    put_start(out, way, bits, sums);
    (is_wgmma ? put_shared_operands : put_register_operands)(out, way);

    fputs(is_wgmma ? "LOOP:\nwgmma.fence.sync.aligned;\n" : "LOOP:\n", out);
    for (unsigned i = 0; i < loop_instructions(way); i++)
        put_instruction(out, way, i);
    fputs(is_wgmma ? "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;\n" : "",
          out);
    fputs("sub.u32 %loops, %loops, 1;\nsetp.ne.u32 %more, %loops, 0;\n@%more bra.uni LOOP;\n", out);

    /* A store that never happens keeps every sum alive. */
    for (unsigned i = 1; i < sums; i++)
        fprintf(out, "xor.b%u %%sum0, %%sum0, %%sum%u;\n", bits, i);
    fprintf(out, "@!%%adds st.global.b%u [%%sink], %%sum0;\nret;\n}\n", bits);
    fclose(out);
    return text;
}
