/* A table that scrolls, sorts and filters. It draws a description (report/table.h).
 *
 * A filter is words that must all hold: a pattern found in any text cell (ignoring case; "!" before it for not found),
 * or a comparison with a column, such as tensor<15. Rows that tie keep the view's order. */
#ifndef RFTOP_TUI_WIDGETS_TABLE_H
#define RFTOP_TUI_WIDGETS_TABLE_H

#include "report/table.h"
#include "tui/core/canvas.h"
#include "tui/core/keys.h"
#include "tui/core/request.h"

#define TABLE_NO_ROW ((size_t)-1)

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
    VEC(int) widths; /* of each column, as last drawn */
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
