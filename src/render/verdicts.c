#include "render/verdicts.h"

#include "render/figure.h"

char *verdicts_headline(const struct outcome *outcome)
{
    return text_format("%s%s: %s", outcome_word(outcome), outcome->accepted ? ", accepted" : "",
                       outcome->summary);
}

enum tone verdicts_tone(const struct outcome *outcome)
{
    if (outcome->code == EXIT_WELL)
        return TONE_GOOD;
    return outcome->code == EXIT_TROUBLE || outcome->accepted ? TONE_DOUBT : TONE_BAD;
}

static enum tone tone_of(const struct assessment *assessment)
{
    if (!assessment->counts || assessment->verdict >= VERDICT_NEW)
        return TONE_PLAIN;
    return assessment->verdict == VERDICT_FASTER  ? TONE_GOOD
           : assessment->verdict == VERDICT_NOISY ? TONE_DOUBT
                                                  : TONE_BAD;
}

struct grid verdicts_grid(const struct outcome *outcome, enum verdict worst, enum verdict mildest)
{
    struct grid grid = {};
    LIST_EACH(assessment, &outcome->assessments) {
        if (assessment->verdict < worst || assessment->verdict > mildest)
            continue;
        if (!grid.lines.count)
            grid_heading(&grid, "verdict,case,>before,>after,>change,>interval,note");
        grid_line(&grid);
        grid_text(&grid, "%s", verdict_word(assessment->verdict))->tone = tone_of(assessment);
        grid_text(&grid, "%s", assessment->name);
        grid_figure(&grid, figure_time(assessment->before));
        grid_figure(&grid, figure_time(assessment->after));
        grid_figure(&grid, figure_change(assessment_ratio(assessment)))->tone = tone_of(assessment);
        grid_text(&grid, "%s%s%s", figure_change(assessment->interval[0]).text,
                  assessment->interval[0] > 0 ? " to " : "",
                  figure_change(assessment->interval[1]).text)
            ->right = true;
        const char *aside = assessment->counts  ? ""
                            : *assessment->note ? "; does not gate"
                                                : "does not gate";
        grid_text(&grid, "%s%s", assessment->note, aside);
    }
    return grid;
}

void verdicts_print(FILE *out, const struct outcome *outcome, enum verdict mildest, bool colour)
{
    if (outcome->differences.count)
        fputs("Changed since the baseline:\n", out);
    LIST_EACH(difference, &outcome->differences)
        fprintf(out, "  %s\n", *difference);
    if (outcome->differences.count)
        fputc('\n', out);

    struct grid grid = verdicts_grid(outcome, VERDICT_FAILED, mildest);
    grid_print(out, &grid, 2, colour);
    if (grid.lines.count)
        fputc('\n', out);
    grid_free(&grid);

    char *headline = verdicts_headline(outcome);
    tone_print(out, verdicts_tone(outcome), colour, headline);
    fputc('\n', out);
    free(headline);
}
