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

static enum tone tone_of(const struct finding *finding)
{
    if (!finding->counts || finding->verdict >= VERDICT_NEW)
        return TONE_PLAIN;
    return finding->verdict == VERDICT_FASTER  ? TONE_GOOD
           : finding->verdict == VERDICT_NOISY ? TONE_DOUBT
                                               : TONE_BAD;
}

struct grid verdicts_grid(const struct outcome *outcome, enum verdict worst, enum verdict mildest)
{
    struct grid grid = {0};
    LIST_EACH(finding, &outcome->findings) {
        if (finding->verdict < worst || finding->verdict > mildest)
            continue;
        if (!grid.lines.count)
            grid_heading(&grid, "verdict,case,>before,>after,>change,>interval,note");
        grid_line(&grid);
        grid_text(&grid, "%s", verdict_word(finding->verdict))->tone = tone_of(finding);
        grid_text(&grid, "%s", finding->name);
        grid_figure(&grid, figure_time(finding->before));
        grid_figure(&grid, figure_time(finding->after));
        grid_figure(&grid, figure_change(finding_ratio(finding)))->tone = tone_of(finding);
        grid_text(&grid, "%s%s%s", figure_change(finding->interval[0]).text,
                  finding->interval[0] > 0 ? " to " : "", figure_change(finding->interval[1]).text)
            ->right = true;
        const char *aside = finding->counts  ? ""
                            : *finding->note ? "; does not gate"
                                             : "does not gate";
        grid_text(&grid, "%s%s", finding->note, aside);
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
