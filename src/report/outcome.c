#include "report/outcome.h"

#include <math.h>
#include <string.h>

#include "report/fields.h"

static const char *const outcome_words[] = {
    [EXIT_WELL] = "passed",
    [EXIT_WRONG] = "failed",
    [EXIT_TROUBLE] = "undecided",
    [EXIT_REGRESSION] = "regression",
};

static const char *const verdict_words[VERDICT_COUNT] = {
    [VERDICT_FAILED] = "failed",   [VERDICT_SLOWER] = "slower",   [VERDICT_MISSING] = "missing",
    [VERDICT_CHANGED] = "changed", [VERDICT_NOISY] = "too noisy", [VERDICT_FASTER] = "faster",
    [VERDICT_NEW] = "new",         [VERDICT_SAME] = "same",
};

const char *outcome_word(const struct outcome *outcome)
{
    return outcome_words[outcome->code];
}

const char *verdict_word(enum verdict verdict)
{
    return verdict_words[verdict];
}

static int read_assessment(struct outcome *outcome, const json_t *object)
{
    struct fields fields = fields_of(object);
    fields_need(&fields, "name");
    fields_need(&fields, "verdict");
    struct assessment assessment = {
        .name = fields_text(&fields, "name", ""),
        .note = fields_text(&fields, "note", ""),
        .verdict = fields_choice(&fields, "verdict", verdict_words, VERDICT_COUNT),
        .counts = fields_flag(&fields, "gates"),
        .excused = fields_flag(&fields, "excused"),
        .before = fields_amount(&fields, "before"),
        .after = fields_amount(&fields, "after"),
    };
    fields_amounts(&fields, "interval", assessment.interval, 2);
    LIST_ADD(&outcome->assessments, assessment);
    return fields.status;
}

int outcome_read(struct outcome *outcome, const json_t *gate)
{
    *outcome = (struct outcome){};
    if (!gate)
        return 0;
    struct fields fields = fields_of(gate);
    outcome->has_verdict = fields_get(&fields, "verdict", JSON_STRING);
    outcome->accepted = fields_flag(&fields, "accepted");
    outcome->code = fields_choice(&fields, "verdict", outcome_words, COUNT_OF(outcome_words));
    outcome->history = (size_t)fmin(fields_amount(&fields, "history"), 1e9);
    outcome->summary = fields_text(&fields, "summary", "");
    outcome->differences = fields_texts(&fields, "differences");
    const json_t *cases = fields_get(&fields, "cases", JSON_ARRAY);
    for (size_t i = 0; !fields.status && i < json_array_size(cases); i++)
        fields.status = read_assessment(outcome, json_array_get(cases, i));
    return fields.status ? fail("gate: %s", error_text()) : 0;
}

json_t *outcome_json(const struct outcome *outcome)
{
    json_t *differences = json_array();
    LIST_EACH(text, &outcome->differences)
        json_array_append_new(differences, text_json(*text));
    json_t *cases = json_array();
    LIST_EACH(assessment, &outcome->assessments) {
        if (assessment->verdict == VERDICT_SAME)
            continue;
        json_array_append_new(
            cases, json_pack("{ss ss sb sb sf sf s[ff] ss}", "name", assessment->name, "verdict",
                             verdict_word(assessment->verdict), "gates", assessment->counts,
                             "excused", assessment->excused, "before", assessment->before, "after",
                             assessment->after, "interval", assessment->interval[0],
                             assessment->interval[1], "note", assessment->note));
    }
    return must(json_pack("{ss sb sI so so so}", "verdict", outcome_words[outcome->code],
                          "accepted", outcome->accepted, "history", (json_int_t)outcome->history,
                          "summary", text_json(outcome->summary), "differences", differences,
                          "cases", cases));
}

void outcome_drop_assessments(struct outcome *outcome)
{
    LIST_EACH(assessment, &outcome->assessments) {
        free(assessment->name);
        free(assessment->note);
    }
    free(outcome->assessments.at);
    outcome->assessments.at = NULL;
    outcome->assessments.count = 0;
}

void outcome_free(struct outcome *outcome)
{
    outcome_drop_assessments(outcome);
    free(outcome->summary);
    text_list_free(&outcome->differences);
    *outcome = (struct outcome){};
}

double assessment_ratio(const struct assessment *assessment)
{
    return assessment->before > 0 && assessment->after > 0 ? assessment->after / assessment->before
                                                           : 0;
}

/* Whatever counts against the run comes before anything that does not. */
static int rank_of(const struct assessment *assessment)
{
    int verdict = (int)assessment->verdict;
    return assessment->counts && verdict <= VERDICT_NOISY
               ? verdict
               : VERDICT_COUNT + 2 * verdict + !assessment->counts;
}

static int worst_first(const void *first, const void *second)
{
    const struct assessment *a = first;
    const struct assessment *b = second;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    int order =
        (assessment_ratio(a) < assessment_ratio(b)) - (assessment_ratio(a) > assessment_ratio(b));
    return order ? order : strverscmp(a->name, b->name);
}

void outcome_sort(struct outcome *outcome)
{
    if (outcome->assessments.count)
        qsort(outcome->assessments.at, outcome->assessments.count, sizeof(struct assessment),
              worst_first);
}
