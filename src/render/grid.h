/* Lines of printable cells: the one form of a table, whether it is bound for a terminal, Markdown
 * or HTML. All zero is empty. */
#ifndef RENDER_GRID_H
#define RENDER_GRID_H

#include <stdio.h>

#include "base/list.h"
#include "base/number.h"

enum tone { TONE_PLAIN, TONE_STRONG, TONE_FAINT, TONE_GOOD, TONE_DOUBT, TONE_BAD };

struct cell {
    char *text;
    enum tone tone;
    bool right;
    size_t span; /* how many columns it covers */
};
typedef LIST(struct cell) cell_list;

struct grid {
    LIST(cell_list) lines;
};

/* Starts a line. */
void grid_line(struct grid *grid);

/* These add a cell to the last line. It may be adjusted until the next is added. */
struct cell *grid_text(struct grid *grid, const char *format, ...) PRINTF(2);
struct cell *grid_figure(struct grid *grid, struct number_text figure);

/* Adds a line of comma-separated titles; one that starts with '>' is set to the right. */
void grid_heading(struct grid *grid, const char *titles);

/* Prints in aligned columns, `gap` spaces apart. */
void grid_print(FILE *out, const struct grid *grid, size_t gap, bool colour);

void grid_free(struct grid *grid);

/* Prints text in a terminal's colour for the tone. */
void tone_print(FILE *out, enum tone tone, bool colour, const char *text);

#endif
