/* JUnit XML: a testsuite for each report and a testcase for each case. Whatever the regression
 * check fails, fails here. */
#include <string.h>

#include "case/name.h"
#include "render/figure.h"
#include "render/parts.h"
#include "render/render.h"
#include "render/view.h"
#include "report/context.h"
#include "report/fields.h"

enum result { PASSED, FAILURE, ERROR, SKIPPED, RESULTS };

static const char *const elements[RESULTS] = {
    [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};

struct test {
    const char *name;
    enum result result;
    const char *type, *message, *detail;
    double time;
    text_list traceback;
};

/* A testsuite's opening tag holds its counts, so its testcases are buffered until those are
 * known. */
struct suite {
    FILE *out;
    char *text;
    size_t size, tests, results[RESULTS];
};

static void put_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    parts_escape(out, value, "");
    fputc('"', out);
}

static void suite_open(struct suite *suite)
{
    *suite = (struct suite){};
    suite->out = must(open_memstream(&suite->text, &suite->size));
}

static void suite_add(struct suite *suite, struct test test)
{
    FILE *out = suite->out;
    suite->tests++;
    suite->results[test.result]++;
    char *class = name_suite(test.name);
    fputs("    <testcase", out);
    put_attribute(out, "classname", class);
    put_attribute(out, "name", test.name);
    fprintf(out, " time=\"%.9f\"", test.time / 1e9);
    free(class);
    if (test.result == PASSED) {
        fputs("/>\n", out);
        return;
    }
    fprintf(out, "><%s", elements[test.result]);
    if (test.result != SKIPPED)
        put_attribute(out, "type", test.type);
    put_attribute(out, "message", test.message);
    fputc('>', out);
    /* GitLab shows a failure's body and not its message. */
    parts_escape(out, test.message, "");
    LIST_EACH(line, &test.traceback) {
        fputc('\n', out);
        parts_escape(out, *line, "");
    }
    if (test.detail && *test.detail) {
        fputc('\n', out);
        parts_escape(out, test.detail, "");
    }
    fprintf(out, "</%s></testcase>\n", elements[test.result]);
}

static void put_printable(FILE *out, const char *name, const char *value)
{
    char *printable = text_printable(value);
    put_attribute(out, name, printable);
    free(printable);
}

/* Tests are followed from run to run by their suite's name, so that holds no host and no time.
 * `context` may be NULL. */
static void suite_close(struct suite *suite, FILE *out, const char *name, const json_t *context)
{
    fclose(suite->out);
    fputs("  <testsuite", out);
    put_printable(out, "name", name);
    if (context) {
        put_printable(out, "hostname", member_text(context, "host_name"));
        put_printable(out, "timestamp", member_text(context, "date"));
    }
    fprintf(out,
            " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n%s  </testsuite>\n",
            suite->tests, suite->results[FAILURE], suite->results[ERROR], suite->results[SKIPPED],
            suite->text);
    free(suite->text);
}

/* Adds the cases that make a regression, and lists them. */
static struct groups add_regressions(struct suite *suite, const struct outcome *outcome)
{
    struct groups regressed = {};
    if (outcome->accepted || outcome->code == EXIT_TROUBLE)
        return regressed;
    LIST_EACH(assessment, &outcome->assessments) {
        if (!assessment->counts || assessment->verdict < VERDICT_SLOWER ||
            assessment->verdict > VERDICT_CHANGED)
            continue;
        const char *word = verdict_word(assessment->verdict);
        char *message =
            text_format("%s: %s before, %s now", word, figure_time(assessment->before).text,
                        assessment->after > 0 ? figure_time(assessment->after).text : "no time");
        suite_add(suite, (struct test){assessment->name, FAILURE, word, message, assessment->note,
                                       .time = assessment->after});
        groups_add(&regressed, assessment->name, assessment);
        free(message);
    }
    return regressed;
}

static void put_report(FILE *out, const struct report *report)
{
    const struct outcome *outcome = &report->outcome;
    struct suite suite;
    suite_open(&suite);
    if (!report->complete)
        suite_add(&suite,
                  (struct test){"run", ERROR, "incomplete", .message = "the run was cut short"});
    else if (outcome->code == EXIT_TROUBLE && !outcome->accepted)
        suite_add(&suite, (struct test){"gate", ERROR, "undecided", .message = outcome->summary});
    LIST_EACH(failure, &report->failures)
        suite_add(&suite, (struct test){failure->name,
                                        strcmp(failure->kind, "wrong") == 0 ? FAILURE : ERROR,
                                        failure->kind, failure->message, .detail = failure->replay,
                                        .traceback = failure->traceback});
    struct groups regressed = add_regressions(&suite, outcome);
    LIST_EACH(row, &report->rows)
        if (!groups_find(&regressed, row->name))
            suite_add(&suite, (struct test){row->name, .time = row->time});
    LIST_EACH(skip, &report->skipped)
        if (!groups_find(&regressed, skip->name))
            suite_add(&suite, (struct test){skip->name, SKIPPED, .message = skip->message});
    groups_free(&regressed);

    char *title = text_format("assay on %s", context_model(report->context));
    suite_close(&suite, out, title, report->context);
    free(title);
}

static void put_fleet(FILE *out, const struct fleet *fleet)
{
    struct suite suite;
    suite_open(&suite);
    LIST_EACH(outlier, &fleet->outliers) {
        char *evidence = view_outlier_evidence(outlier);
        suite_add(&suite, (struct test){outlier->device, FAILURE, view_outlier_kind(outlier),
                                        evidence, .detail = outlier->host});
        free(evidence);
    }
    suite_close(&suite, out, "fleet", NULL);
}

void render_junit(FILE *out, const struct view *view)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\">\n", out);
    LIST_EACH(shown, &view->shown)
        put_report(out, *shown);
    if (view->fleet.outliers.count)
        put_fleet(out, &view->fleet);
    fputs("</testsuites>\n", out);
}
