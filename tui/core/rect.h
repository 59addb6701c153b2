/* Rectangles of cells, and layout by cutting pieces off them. No result has a negative size. */
#ifndef RFTOP_TUI_CORE_RECT_H
#define RFTOP_TUI_CORE_RECT_H

#include <stdbool.h>

struct rect {
    int x, y, width, height;
};

/* Each removes up to `size` rows or columns from one side of `rest`, and returns them. */
struct rect rect_take_top(struct rect *rest, int size);
struct rect rect_take_bottom(struct rect *rest, int size);
struct rect rect_take_left(struct rect *rest, int size);
struct rect rect_take_right(struct rect *rest, int size);
/* One row, counted from the rectangle's top; empty if there is no such row. */
struct rect rect_row(struct rect rect, int row);
struct rect rect_inset(struct rect rect, int columns, int rows);
/* A rectangle of at most that size in the middle. */
struct rect rect_centre(struct rect rect, int width, int height);
bool rect_empty(struct rect rect);
bool rect_holds(struct rect rect, int x, int y);

#endif
