/* The signature's parser: known lines, random right ones, and random damage to those. */
#include "base/text.h"
#include "plugin/signature.h"
#include "tap.h"

enum { LINES = 3000, AXES = 3 };

static const size_t lengths[AXES] = {5, 12, 40};

static unsigned roll(unsigned sides)
{
    static uint64_t rolls;
    return (unsigned)(assay_random(1, 8, rolls++) % sides);
}

static const char *gap(void)
{
    return (const char *[]){"", "", " ", "  ", "\t", "\n"}[roll(6)];
}

static struct signature *read_line(const char *line)
{
    return signature_read(&(struct assay_suite){.signature = line, .types = "bf16"});
}

/* Appends a random dimension, and returns its length. */
static size_t add_dimension(char **line)
{
    const unsigned axis = roll(AXES);
    const unsigned number = 1 + roll(9);
    const size_t length = lengths[axis];
    switch (roll(5)) {
    case 0:
        text_append(line, "%u", number);
        return number;
    case 1:
        text_append(line, "(%sv%u%s+%u-1)%s/%u", gap(), axis, gap(), number, gap(), number);
        return (length + number - 1) / number;
    case 2:
        text_append(line, "1+%u*%sv%u-1", number, gap(), axis);
        return number * length;
    default:
        text_append(line, "v%u", axis);
        return length;
    }
}

static void add_buffer(char **line, struct assay_job *job, unsigned slot, enum assay_use use)
{
    struct assay_buffer *buffer = &job->buffer[slot];
    const bool is_generic = !roll(4);
    *buffer = (struct assay_buffer){.use = use,
                                    .type = is_generic ? ASSAY_BF16 : roll(ASSAY_TYPE_COUNT),
                                    .count = 1,
                                    .rank = roll(4),
                                    .constant = use == ASSAY_IN && !roll(4),
                                    .unordered = use == ASSAY_OUT && !roll(4)};
    text_append(line, "%sb%u%s:%s%s%s%s", gap(), slot, gap(), gap(),
                buffer->constant ? "const " : "",
                is_generic ? "T" : assay_format_of(buffer->type).name, gap());
    for (unsigned d = 0; d < buffer->rank; d++) {
        text_append(line, "%s%s", d ? "," : "[", gap());
        buffer->count *= buffer->shape[d] = add_dimension(line);
    }
    text_append(line, "%s%s%s%s", buffer->rank ? "]" : "", buffer->unordered ? " unordered" : "",
                use == ASSAY_IN && !roll(3) ? "~uniform(-1.5, 2)" : "", gap());
}

/* A right line, and in *job what it says. */
static char *random_line(struct assay_job *job)
{
    const unsigned inputs = roll(20);
    const unsigned all = inputs + 1 + roll(ASSAY_BUFFER_SLOTS - inputs);
    char *line = NULL;
    *job = (struct assay_job){};
    for (unsigned slot = 0; slot < all; slot++) {
        text_append(&line, "%s", slot == inputs ? "->" : slot ? "," : "");
        add_buffer(&line, job, slot, slot < inputs ? ASSAY_IN : ASSAY_OUT);
    }
    if (inputs && !job->buffer[0].constant && roll(2)) {
        text_append(&line, ", b0");
        job->buffer[0].use = ASSAY_INOUT;
    }
    return line;
}

static int plan(const struct signature *signature, struct assay_job *job)
{
    *job = (struct assay_job){.type = ASSAY_BF16};
    for (unsigned i = 0; i < signature->variables.count; i++)
        job->param[i] =
            param_number(lengths[(unsigned char)(signature->variables.name[i][1] - '0') % AXES]);
    return signature_plan(signature, &(struct assay_suite){}, job);
}

static bool says(const char *line, const struct assay_job *meant)
{
    struct signature *signature = read_line(line);
    struct assay_job job;
    bool same = signature && plan(signature, &job) == 0;
    for (int i = 0; same && i < ASSAY_BUFFER_SLOTS; i++) {
        const struct assay_buffer *a = &job.buffer[i];
        const struct assay_buffer *b = &meant->buffer[i];
        same = a->use == b->use && a->type == b->type && a->count == b->count &&
               a->rank == b->rank && !memcmp(a->shape, b->shape, sizeof a->shape) &&
               a->constant == b->constant && a->unordered == b->unordered;
    }
    if (!same)
        printf("# %s\n", error_text());
    free(signature);
    return same;
}

/* The column of the last error, or 0. */
static size_t error_column(void)
{
    const char *start = "signature, column ";
    return strncmp(error_text(), start, strlen(start)) || !strstr(error_text(), "<HERE>")
               ? 0
               : strtoul(error_text() + strlen(start), NULL, 10);
}

static void test_random_lines(void)
{
    bool read_back = true;
    bool survives = true;
    bool points = true;
    unsigned refused = 0;
    for (int i = 0; i < LINES; i++) {
        struct assay_job job;
        char *line = random_line(&job);
        const size_t length = strlen(line);
        read_back &= says(line, &job);

        /* No line holds this character, so the fault is at it, or at the start of its word. */
        const size_t at = roll((unsigned)length);
        const char was = line[at];
        line[at] = '?';
        struct signature *signature = read_line(line);
        points &= !signature && error_column() <= at + 1 && error_column() + 16 > at;
        free(signature);
        line[at] = was;

        for (unsigned blows = 1 + roll(3); blows; blows--)
            line[roll((unsigned)length)] = "[](),:;~-><=%/*T0x \xff"[roll(21)];
        if ((signature = read_line(line)))
            plan(signature, &job);
        else
            survives &= error_column() >= 1 && error_column() <= strlen(line) + 1;
        refused += !signature;
        free(signature);
        free(line);
    }
    tap_ok(read_back, "%d random signatures say what they were written to", LINES);
    tap_ok(points, "a stray character anywhere is pointed at");
    tap_ok(survives && refused > LINES / 2,
           "a damaged signature is read, or refused at a place within it");
}

static void test_messages(void)
{
    static const char *const known[][2] = {
        {"", "expected a buffer's name, at \"<HERE>\""},
        {"x: f32[n] y: f32[n]", "expected ',' or '->', at \"x: f32[n] <HERE>y: f32[n]\""},
        {"x: float[n] -> y: f32[n]", "f8e5m2, at \"x: <HERE>float[n]"},
        {"x: f32[n -> y: f32[n]", "expected ']', at \"x: f32[n <HERE>->"},
        {"x: f32[n] -> x: f32[n]", "to update it in place, write only its name"},
        {"x: f32[n] -> y", "'y' needs a type"},
        {"x: const f32[n] -> x", "'x' is constant"},
        {"x: f32[n] -> y: f32[c <= n]", "as in 'c: u32', at \"x: f32[n] -> y: f32[<HERE>c"},
        {"x: f32[n] ~ gauss -> y: f32", "expected uniform, normal, whole or bits"},
        {"x: i32[n] ~ whole(0, q) -> y: f32", "no axis or parameter 'q'"},
        {"x: f32[n] -> y: f32; k % 16", "expected an axis of the shapes"},
        {"x: f32[n] -> y: f32; n % 0", "a whole number from 1 on"},
        {"x: f32[n,n,n,n,n,n,n] -> y: f32", "at most 6 dimensions"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        struct signature *signature = read_line(known[i][0]);
        if (!tap_ok(!signature && strstr(error_text(), known[i][1]), "'%s' is explained",
                    known[i][0]))
            printf("# %s\n", error_text());
        free(signature);
    }
    char *deep = text_format("x: f32[%0*d] -> y: f32", 100000, 0);
    memset(deep + strlen("x: f32["), '(', 100000);
    tap_ok(!read_line(deep) && strstr(error_text(), "too long"), "deep brackets are refused");
    free(deep);
}

int main(void)
{
    test_random_lines();
    test_messages();
    return tap_done();
}
