/* Reports for people and for other programs. Write errors are left in the stream. */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include <stdio.h>

#include "report/report.h"

struct view;

/* A block a suite and a line a workload; then notes and skips in brief; failures last. */
void render_table(FILE *out, const struct report *report, bool colour);

/* The formats of `assay report`. */
void render_text(FILE *out, const struct view *view);
void render_markdown(FILE *out, const struct view *view);
void render_csv(FILE *out, const struct view *view);
void render_junit(FILE *out, const struct view *view);
void render_html(FILE *out, const struct view *view);

#endif
