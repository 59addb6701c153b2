/* What the dialogs that show a plan share: paragraphs in an area that scrolls, and labelled fields. */
#ifndef RFTOP_TUI_DIALOGS_PLAN_PANE_H
#define RFTOP_TUI_DIALOGS_PLAN_PANE_H

#include "action/launch/launch.h"
#include "tui/dialogs/dialog.h"

#define PANE_PAGE_ROWS 5

struct pane {
    struct canvas *canvas;
    struct rect area;
    int row; /* of the next paragraph, from the area's top */
    bool measuring;
};

void pane_add(struct pane *pane, int indent, unsigned style, const char *mark, const char *text);
void pane_add_plan_line(struct pane *pane, const struct plan_line *line);
/* Calls `fill` twice, first to learn the height. Keeps `scroll` in range, and returns the rows below the area. */
int pane_draw(struct canvas *canvas, struct rect area, int *scroll,
              void (*fill)(struct pane *pane, const void *context), const void *context);

/* Returns what is left of the line, for the field. */
struct rect field_draw_label(struct canvas *canvas, struct rect line, int width, const char *label, bool focused);
/* Draws the field with an asterisk for each byte from `clear` on. */
void field_draw_masked(const struct field *field, size_t clear, struct canvas *canvas, struct rect line, bool focused);

#endif
