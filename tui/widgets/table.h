/* A table that scrolls, sorts and filters. A view describes the columns and supplies cell values; this draws them.
 *
 * A filter is words that must all hold: a pattern found in any text cell (ignoring case; "!" before it for not found),
 * or a comparison with a column, such as tensor<15. Rows that tie keep the view's order. */
#ifndef RFTOP_TUI_WIDGETS_TABLE_H
#define RFTOP_TUI_WIDGETS_TABLE_H

#include "base/units.h"
#include "tui/core/canvas.h"
#include "tui/core/keys.h"
#include "tui/core/request.h"

#define TABLE_MAX_COLUMNS 24
#define TABLE_NO_ROW ((size_t)-1)

struct table_column {
    const char *title;
    int width;    /* the least it needs, title and sort mark included; 0 hides it */
    int most;     /* it takes spare room up to this width; 0 for none */
    int optional; /* when the columns do not fit, the highest goes first; 0 never goes */
    bool numeric; /* aligned right, and sorted largest first */
    int decimals;
    struct units_text (*format)(double number); /* instead of `decimals` */
    int bar_after; /* if not 0, the value takes this many cells, and the cell's bar takes the rest */
    bool signed_bar;
};

/* It comes with no text, and NAN for the numbers. */
struct table_cell {
    const char *text; /* borrowed, or `buffer`. NULL shows the number, or a dash for NAN. */
    double number;    /* what the row sorts by; without one, it sorts by its text. Unknown sorts last. */
    unsigned style;
    double bar; /* a fraction */
    unsigned bar_style;
    char buffer[160];
};
void table_cell_printf(struct table_cell *cell, const char *format, ...) PRINTF_LIKE(2, 3);

/* Made afresh for each call. */
struct table_source {
    const struct table_column *columns;
    int column_count;
    size_t rows;
    void (*cell)(const void *context, size_t row, int column, struct table_cell *cell);
    const void *context;
    unsigned long revision; /* rows are sorted and filtered again when this, or their number, changes */
};

/* A zeroed one shows every row in the view's order. The holder calls table_free. */
struct table {
    bool sorted, reversed; /* set `sorted` and `sort_column` to start on a column */
    int sort_column;
    char *filter;
    bool unfocused; /* draw no selection */

    /* The table's own. */
    VEC(size_t) order;
    size_t selected, top; /* indexes into `order` */
    bool current;
    size_t rows;
    unsigned long revision;
    struct rect area;
    int widths[TABLE_MAX_COLUMNS];
};
void table_free(struct table *table);

/* The first row of the area has the titles. When rows are hidden, the last column of the area is a scroll bar. */
void table_draw(struct table *table, const struct table_source *source, struct canvas *canvas, struct rect area);
/* Appends "760 rows" or "12 of 760 rows match gpsimd>50", with the noun given. */
void table_describe(struct table *table, const struct table_source *source, const char *noun, struct buf *out);

/* Moving, sorting, asking for a filter and dropping it. Returns whether the action was one of those. */
bool table_act(struct table *table, const struct table_source *source, enum action action, struct request *request);
/* For the view's `typed`. */
void table_typed(struct table *table, enum typing typing, const char *text);
/* A title sorts, and a row is selected. */
void table_click(struct table *table, const struct table_source *source, int x, int y);

/* The selected row, as the source numbers it, or TABLE_NO_ROW. */
size_t table_selected(struct table *table, const struct table_source *source);
/* Does nothing if the filter hides that row. */
void table_select(struct table *table, const struct table_source *source, size_t row);

/* Gives each column its width, or 0. One cell parts neighbours. */
void table_layout(const struct table_column *columns, int count, int width, int *widths);

#endif
