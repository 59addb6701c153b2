/* A page of headings, labelled values and paragraphs, written top to bottom without regard to the room, and then shown
 * in columns and scrolled. It lives for one frame: sheet_open, write, sheet_show. */
#ifndef RFTOP_TUI_WIDGETS_SHEET_H
#define RFTOP_TUI_WIDGETS_SHEET_H

#include "tui/core/canvas.h"
#include "tui/core/keys.h"

struct sheet {
    struct canvas page;
    struct rect area; /* where it will be shown */
    int columns;
    int rows;         /* written so far */
    int column_break; /* the row before which a column ends early, or 0 */
};

/* Takes as many columns of at least that width as fit. */
struct sheet sheet_open(const struct canvas *canvas, struct rect area, int column_width);
/* The next row of sheet.page, to draw on. Empty once the page is full. */
struct rect sheet_row(struct sheet *sheet);
/* Returns what is left of the heading's row. */
struct rect sheet_heading(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2, 3);
/* The label at the left, and the value at the right or, if it is too long, below. */
void sheet_pair(struct sheet *sheet, const char *label, unsigned style, const char *format, ...) PRINTF_LIKE(4, 5);
/* A paragraph that hangs from its mark, which may be "". */
void sheet_paragraph(struct sheet *sheet, const char *mark, unsigned style, const char *text);
/* Between sections: what follows starts another column, if there is one. */
void sheet_break(struct sheet *sheet);
/* Draws it from row `*top`, which is brought within range, and frees the page. */
void sheet_show(struct sheet *sheet, struct canvas *canvas, int *top);

/* Returns whether the action was one that scrolls. */
bool sheet_scroll(int *top, enum action action);

#endif
