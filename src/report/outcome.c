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

int exit_graver(int a, int b)
{
    return a == EXIT_WELL || (b != EXIT_WELL && b < a) ? b : a;
}

const char *verdict_word(enum verdict verdict)
{
    return verdict_words[verdict];
}

static int read_finding(struct outcome *outcome, const json_t *object)
{
    struct fields fields = fields_of(object);
    fields_need(&fields, "name");
    fields_need(&fields, "verdict");
    struct finding finding = {
        .name = fields_text(&fields, "name", ""),
        .note = fields_text(&fields, "note", ""),
        .verdict = fields_choice(&fields, "verdict", verdict_words, VERDICT_COUNT),
        .counts = fields_flag(&fields, "gates"),
        .excused = fields_flag(&fields, "excused"),
        .before = fields_amount(&fields, "before"),
        .after = fields_amount(&fields, "after"),
    };
    fields_amounts(&fields, "interval", finding.interval, 2);
    LIST_ADD(&outcome->findings, finding);
    return fields.status;
}

int outcome_read(struct outcome *outcome, const json_t *gate)
{
    *outcome = (struct outcome){0};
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
        fields.status = read_finding(outcome, json_array_get(cases, i));
    return fields.status ? fail("gate: %s", error_text()) : 0;
}

json_t *outcome_json(const struct outcome *outcome)
{
    json_t *differences = json_array();
    LIST_EACH(text, &outcome->differences)
        json_array_append_new(differences, text_json(*text));
    json_t *cases = json_array();
    LIST_EACH(finding, &outcome->findings) {
        if (finding->verdict == VERDICT_SAME)
            continue;
        json_array_append_new(
            cases, json_pack("{ss ss sb sb sf sf s[ff] ss}", "name", finding->name, "verdict",
                             verdict_word(finding->verdict), "gates", finding->counts, "excused",
                             finding->excused, "before", finding->before, "after", finding->after,
                             "interval", finding->interval[0], finding->interval[1], "note",
                             finding->note));
    }
    return must(json_pack("{ss sb sI so so so}", "verdict", outcome_words[outcome->code],
                          "accepted", outcome->accepted, "history", (json_int_t)outcome->history,
                          "summary", text_json(outcome->summary), "differences", differences,
                          "cases", cases));
}

void outcome_drop_findings(struct outcome *outcome)
{
    LIST_EACH(finding, &outcome->findings) {
        free(finding->name);
        free(finding->note);
    }
    free(outcome->findings.at);
    outcome->findings.at = NULL;
    outcome->findings.count = 0;
}

void outcome_free(struct outcome *outcome)
{
    outcome_drop_findings(outcome);
    free(outcome->summary);
    text_list_free(&outcome->differences);
    *outcome = (struct outcome){0};
}

double finding_ratio(const struct finding *finding)
{
    return finding->before > 0 && finding->after > 0 ? finding->after / finding->before : 0;
}

/* Whatever counts against the run comes before anything that does not. */
static int rank_of(const struct finding *finding)
{
    int verdict = (int)finding->verdict;
    return finding->counts && verdict <= VERDICT_NOISY
               ? verdict
               : VERDICT_COUNT + 2 * verdict + !finding->counts;
}

static int worst_first(const void *first, const void *second)
{
    const struct finding *a = first;
    const struct finding *b = second;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    int order = (finding_ratio(a) < finding_ratio(b)) - (finding_ratio(a) > finding_ratio(b));
    return order ? order : strverscmp(a->name, b->name);
}

void outcome_sort(struct outcome *outcome)
{
    if (outcome->findings.count)
        qsort(outcome->findings.at, outcome->findings.count, sizeof(struct finding), worst_first);
}
