#include "supervisor/counters.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "render/figure.h"

enum metric { TIME, READ, WRITTEN, HITS, WARPS, MOST_WARPS, CONFLICTS, PASSES, FIRST_PIPE };

#define OF_PEAK ".avg.pct_of_peak_sustained_active"

static const struct {
    const char *name, *pipe;
} metrics[] = {
    [TIME] = {"gpu__time_duration.sum", NULL},
    [READ] = {"dram__bytes_read.sum", NULL},
    [WRITTEN] = {"dram__bytes_write.sum", NULL},
    [HITS] = {"lts__t_sector_hit_rate.pct", NULL},
    [WARPS] = {"sm__warps_active" OF_PEAK, NULL},
    [MOST_WARPS] = {"sm__maximum_warps_per_active_cycle_pct", NULL},
    [CONFLICTS] = {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", NULL},
    [PASSES] = {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", NULL},
    {"sm__pipe_alu_cycles_active" OF_PEAK, "integers and logic (ALU)"},
    {"sm__pipe_fma_cycles_active" OF_PEAK, "f32 and integer products (FMA)"},
    {"sm__pipe_fp64_cycles_active" OF_PEAK, "f64"},
    {"sm__pipe_tensor_cycles_active" OF_PEAK, "tensor cores"},
    {"sm__inst_executed_pipe_lsu" OF_PEAK, "loads and stores (LSU)"},
    {"sm__inst_executed_pipe_xu" OF_PEAK, "special functions and conversions (XU)"},
};

struct kernel {
    char *id, *name;
    double values[COUNT_OF(metrics)]; /* NaN where the card has no such counter */
};
typedef LIST(struct kernel) kernel_list;

char *counters_metrics(void)
{
    char *all = NULL;
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        text_append(&all, "%s%s", i ? "," : "", metrics[i].name);
    return all;
}

/* ncu puts every field in quotes. */
static text_list fields_in(const char *line)
{
    text_list fields = {};
    while (*line == '"') {
        const char *end = strstr(++line, "\",");
        end = end ? end : strrchr(line, '"');
        if (!end)
            break;
        LIST_ADD(&fields, must(strndup(line, (size_t)(end - line))));
        line = end + 1 + (end[1] == ',');
    }
    return fields;
}

static const char *field_of(const text_list *heading, const text_list *fields, const char *title)
{
    for (size_t i = 0; i < heading->count && i < fields->count; i++) {
        if (strcmp(heading->at[i], title) == 0)
            return fields->at[i];
    }
    return "";
}

/* It may have commas between its thousands. */
static double number_in(const char *text)
{
    char *digits = text_copy(text);
    char *end = digits;
    for (; *text; text++) {
        if (*text != ',')
            *end++ = *text;
    }
    *end = '\0';
    const double value = isdigit((unsigned char)*digits) ? strtod(digits, NULL) : NAN;
    free(digits);
    return value;
}

static void add_line(kernel_list *kernels, const text_list *heading, const text_list *fields)
{
    const char *id = field_of(heading, fields, "ID");
    if (!kernels->count || strcmp(kernels->at[kernels->count - 1].id, id) != 0) {
        struct kernel kernel = {
            text_copy(id), text_printable(field_of(heading, fields, "Kernel Name")), {0}};
        for (size_t i = 0; i < COUNT_OF(metrics); i++)
            kernel.values[i] = NAN;
        LIST_ADD(kernels, kernel);
    }
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (strcmp(field_of(heading, fields, "Metric Name"), metrics[i].name) == 0)
            kernels->at[kernels->count - 1].values[i] =
                number_in(field_of(heading, fields, "Metric Value"));
    }
}

static kernel_list kernels_in(const char *csv)
{
    kernel_list kernels = {};
    text_list lines = {};
    text_list heading = {};
    text_split(&lines, csv, '\n');
    LIST_EACH(line, &lines) {
        text_list fields = fields_in(*line);
        if (!heading.count) {
            heading = fields;
            continue;
        }
        if (fields.count)
            add_line(&kernels, &heading, &fields);
        text_list_free(&fields);
    }
    text_list_free(&heading);
    text_list_free(&lines);
    return kernels;
}

static void print_kernel(FILE *out, const struct kernel *kernel)
{
    const double *value = kernel->values;
    size_t busiest = FIRST_PIPE;
    for (size_t i = FIRST_PIPE; i < COUNT_OF(metrics); i++)
        busiest = value[i] > value[busiest] || isnan(value[busiest]) ? i : busiest;
    fprintf(out, "\n%s\n", kernel->name);
    if (value[TIME] > 0)
        fprintf(out, "  time            %s under the profiler\n", figure_time(value[TIME]).text);
    if (!isnan(value[HITS]))
        fprintf(out, "  L2 hit rate     %.0f%%\n", value[HITS]);
    if (!isnan(value[WARPS] + value[MOST_WARPS]))
        fprintf(out,
                "  occupancy       %.0f%%; its block, registers and shared memory allow %.0f%%\n",
                value[WARPS], value[MOST_WARPS]);
    if (value[PASSES] > 0)
        fprintf(out,
                "  bank conflicts  %.0f, which is %.0f%% of its passes through shared memory\n",
                value[CONFLICTS], 100 * value[CONFLICTS] / value[PASSES]);
    else if (value[PASSES] == 0)
        fprintf(out, "  bank conflicts  none: it uses no shared memory\n");
    if (!isnan(value[busiest]))
        fprintf(out, "  busiest pipe    %s, at %.0f%% of its peak\n", metrics[busiest].pipe,
                value[busiest]);
}

static void print_bytes(FILE *out, const char *title, double moved, double own)
{
    if (isnan(moved))
        return;
    fprintf(out, "  %-15s %s", title, number_bytes((uint64_t)moved).text);
    if (own > 0)
        fprintf(out, ", %.2f× the workload's %s", moved / own, number_bytes((uint64_t)own).text);
    fputc('\n', out);
}

int counters_print(FILE *out, const char *csv, double bytes_read, double bytes_written)
{
    kernel_list kernels = kernels_in(csv);
    double read = 0;
    double written = 0;
    LIST_EACH(kernel, &kernels) {
        print_kernel(out, kernel);
        read += kernel->values[READ];
        written += kernel->values[WRITTEN];
        free(kernel->id);
        free(kernel->name);
    }
    free(kernels.at);
    if (!kernels.count)
        return fail("ncu saw no kernel in the call");
    fputs("\nthe whole call\n", out);
    print_bytes(out, "DRAM read", read, bytes_read);
    print_bytes(out, "DRAM written", written, bytes_written);
    if (written < 0.9 * bytes_written)
        fputs("  what is still in the L2 when a kernel ends is not counted as written\n", out);
    return 0;
}
