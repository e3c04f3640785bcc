#include "render/grid.h"

#include <sys/param.h>

#include "base/text.h"

/* A longer cell pushes the rest of its own line along, rather than widen every line. */
enum { MAX_WIDTH = 100 };

void grid_line(struct grid *grid)
{
    LIST_ADD(&grid->lines, (cell_list){});
}

struct cell *grid_text(struct grid *grid, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = text_vformat(format, args);
    va_end(args);
    cell_list *line = &grid->lines.at[grid->lines.count - 1];
    LIST_ADD(line, (struct cell){.text = text, .span = 1});
    return &line->at[line->count - 1];
}

struct cell *grid_figure(struct grid *grid, struct number_text figure)
{
    struct cell *cell = grid_text(grid, "%s", figure.text);
    cell->right = true;
    return cell;
}

void grid_heading(struct grid *grid, const char *titles)
{
    text_list pieces = {};
    text_split(&pieces, titles, ',');
    grid_line(grid);
    LIST_EACH(title, &pieces) {
        bool right = **title == '>';
        struct cell *cell = grid_text(grid, "%s", *title + right);
        cell->right = right;
        cell->tone = TONE_FAINT;
    }
    text_list_free(&pieces);
}

void tone_print(FILE *out, enum tone tone, bool colour, const char *text)
{
    static const char *const codes[] = {
        [TONE_STRONG] = "1", [TONE_FAINT] = "2",  [TONE_GOOD] = "32",
        [TONE_DOUBT] = "33", [TONE_BAD] = "1;31",
    };
    if (colour && tone != TONE_PLAIN)
        fprintf(out, "\033[%sm%s\033[0m", codes[tone], text);
    else
        fputs(text, out);
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* Where each column starts, and where one more would. */
static size_t *column_starts(const struct grid *grid, size_t gap)
{
    size_t columns = 0;
    LIST_EACH(line, &grid->lines) {
        size_t covered = 0;
        LIST_EACH(cell, line)
            covered += cell->span;
        columns = MAX(columns, covered);
    }
    size_t *starts = must(calloc(columns + 1, sizeof *starts));
    for (size_t end = 1; end <= columns; end++) {
        starts[end] = starts[end - 1];
        LIST_EACH(line, &grid->lines) {
            size_t column = 0;
            LIST_EACH(cell, line) {
                if (column + cell->span == end && *cell->text) {
                    size_t width = width_of(cell->text);
                    starts[end] = MAX(starts[end], starts[column] + MIN(width, MAX_WIDTH) + gap);
                }
                column += cell->span;
            }
        }
    }
    return starts;
}

void grid_print(FILE *out, const struct grid *grid, size_t gap, bool colour)
{
    size_t *starts = column_starts(grid, gap);
    LIST_EACH(line, &grid->lines) {
        size_t column = 0;
        size_t at = 0;
        LIST_EACH(cell, line) {
            size_t width = width_of(cell->text);
            size_t from = MAX(starts[column], at ? at + gap : 0);
            column += cell->span;
            if (!width)
                continue;
            if (cell->right && from + width + gap < starts[column])
                from = starts[column] - gap - width;
            fprintf(out, "%*s", (int)(from - at), "");
            tone_print(out, cell->tone, colour, cell->text);
            at = from + width;
        }
        fputc('\n', out);
    }
    free(starts);
}

void grid_free(struct grid *grid)
{
    LIST_EACH(line, &grid->lines) {
        LIST_EACH(cell, line)
            free(cell->text);
        free(line->at);
    }
    free(grid->lines.at);
    *grid = (struct grid){};
}
