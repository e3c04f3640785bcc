#include "report/outcome.h"

#include <math.h>
#include <string.h>

#include "render/figure.h"
#include "report/fields.h"

static const char *const outcome_words[] = {
    [EXIT_WELL] = "passed",
    [EXIT_WRONG] = "failed",
    [EXIT_TROUBLE] = "undecided",
    [EXIT_REGRESSION] = "regression",
};

static const char *const verdict_words[VERDICT_COUNT] = {
    [VERDICT_FAILED] = "failed",   [VERDICT_SLOWER] = "slower", [VERDICT_MISSING] = "missing",
    [VERDICT_NOISY] = "too noisy", [VERDICT_FASTER] = "faster", [VERDICT_NEW] = "new",
    [VERDICT_SAME] = "same",
};

char *outcome_headline(const struct outcome *outcome)
{
    return text_format("%s%s: %s", outcome_words[outcome->code],
                       outcome->accepted ? ", accepted" : "", outcome->summary);
}

enum tone outcome_tone(const struct outcome *outcome)
{
    if (outcome->code == EXIT_WELL)
        return TONE_GOOD;
    return outcome->code == EXIT_TROUBLE || outcome->accepted ? TONE_DOUBT : TONE_BAD;
}

const char *verdict_word(enum verdict verdict)
{
    return verdict_words[verdict];
}

static int read_ruling(struct outcome *outcome, const json_t *object)
{
    struct fields fields = fields_of(object);
    fields_need(&fields, "name");
    fields_need(&fields, "verdict");
    struct ruling ruling = {
        .name = fields_text(&fields, "name", ""),
        .note = fields_text(&fields, "note", ""),
        .verdict = fields_choice(&fields, "verdict", verdict_words, VERDICT_COUNT),
        .gates = fields_flag(&fields, "gates"),
        .before = fields_amount(&fields, "before"),
        .after = fields_amount(&fields, "after"),
    };
    fields_amounts(&fields, "interval", ruling.interval, 2);
    LIST_ADD(&outcome->rulings, ruling);
    return fields.status;
}

int outcome_read(struct outcome *outcome, const json_t *gate)
{
    *outcome = (struct outcome){0};
    if (!gate)
        return 0;
    struct fields fields = fields_of(gate);
    outcome->judged = fields_get(&fields, "verdict", JSON_STRING);
    outcome->accepted = fields_flag(&fields, "accepted");
    outcome->code = fields_choice(&fields, "verdict", outcome_words, COUNT_OF(outcome_words));
    outcome->history = (size_t)fmin(fields_amount(&fields, "history"), 1e9);
    outcome->summary = fields_text(&fields, "summary", "");
    outcome->differences = fields_texts(&fields, "differences");
    const json_t *cases = fields_get(&fields, "cases", JSON_ARRAY);
    for (size_t i = 0; !fields.status && i < json_array_size(cases); i++)
        fields.status = read_ruling(outcome, json_array_get(cases, i));
    return fields.status ? fail("gate: %s", error_text()) : 0;
}

json_t *outcome_json(const struct outcome *outcome)
{
    if (!outcome->judged)
        return must(json_pack("{sb}", "accepted", outcome->accepted));

    json_t *differences = json_array();
    LIST_EACH(text, &outcome->differences)
        json_array_append_new(differences, text_json(*text));
    json_t *cases = json_array();
    LIST_EACH(ruling, &outcome->rulings) {
        if (ruling->verdict == VERDICT_SAME)
            continue;
        json_array_append_new(cases, json_pack("{ss ss sb sf sf s[ff] ss}", "name", ruling->name,
                                               "verdict", verdict_word(ruling->verdict), "gates",
                                               ruling->gates, "before", ruling->before, "after",
                                               ruling->after, "interval", ruling->interval[0],
                                               ruling->interval[1], "note", ruling->note));
    }
    return must(json_pack("{ss sb sI so so so}", "verdict", outcome_words[outcome->code],
                          "accepted", outcome->accepted, "history", (json_int_t)outcome->history,
                          "summary", text_json(outcome->summary), "differences", differences,
                          "cases", cases));
}

void outcome_free(struct outcome *outcome)
{
    LIST_EACH(ruling, &outcome->rulings) {
        free(ruling->name);
        free(ruling->note);
    }
    free(outcome->rulings.at);
    free(outcome->summary);
    text_list_free(&outcome->differences);
    *outcome = (struct outcome){0};
}

static double ratio_of(const struct ruling *ruling)
{
    return ruling->before > 0 && ruling->after > 0 ? ruling->after / ruling->before : 0;
}

/* Whatever counts against the run comes before anything that does not gate. */
static int rank_of(const struct ruling *ruling)
{
    int verdict = (int)ruling->verdict;
    return ruling->gates && verdict <= VERDICT_NOISY ? verdict
                                                     : VERDICT_COUNT + 2 * verdict + !ruling->gates;
}

static int worst_first(const void *first, const void *second)
{
    const struct ruling *a = first;
    const struct ruling *b = second;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    int order = (ratio_of(a) < ratio_of(b)) - (ratio_of(a) > ratio_of(b));
    return order ? order : strverscmp(a->name, b->name);
}

void outcome_sort(struct outcome *outcome)
{
    if (outcome->rulings.count)
        qsort(outcome->rulings.at, outcome->rulings.count, sizeof(struct ruling), worst_first);
}

static enum tone tone_of(const struct ruling *ruling)
{
    if (!ruling->gates || ruling->verdict >= VERDICT_NEW)
        return TONE_PLAIN;
    return ruling->verdict == VERDICT_FASTER  ? TONE_GOOD
           : ruling->verdict == VERDICT_NOISY ? TONE_DOUBT
                                              : TONE_BAD;
}

struct grid outcome_grid(const struct outcome *outcome, enum verdict worst, enum verdict mildest)
{
    struct grid grid = {0};
    LIST_EACH(ruling, &outcome->rulings) {
        if (ruling->verdict < worst || ruling->verdict > mildest)
            continue;
        if (!grid.lines.count)
            grid_heading(&grid, "verdict,case,>before,>after,>change,>interval,note");
        grid_line(&grid);
        grid_text(&grid, "%s", verdict_word(ruling->verdict))->tone = tone_of(ruling);
        grid_text(&grid, "%s", ruling->name);
        grid_figure(&grid, figure_time(ruling->before));
        grid_figure(&grid, figure_time(ruling->after));
        grid_figure(&grid, figure_change(ratio_of(ruling)))->tone = tone_of(ruling);
        grid_text(&grid, "%s%s%s", figure_change(ruling->interval[0]).text,
                  ruling->interval[0] > 0 ? " to " : "", figure_change(ruling->interval[1]).text)
            ->right = true;
        const char *aside = ruling->gates   ? ""
                            : *ruling->note ? "; does not gate"
                                            : "does not gate";
        grid_text(&grid, "%s%s", ruling->note, aside);
    }
    return grid;
}
