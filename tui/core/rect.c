#include "tui/core/rect.h"

static int within(int size, int most)
{
    return size < 0 || most < 0 ? 0 : size > most ? most : size;
}

struct rect rect_take_top(struct rect *rest, int size)
{
    struct rect taken = {rest->x, rest->y, rest->width, within(size, rest->height)};
    rest->y += taken.height;
    rest->height -= taken.height;
    return taken;
}

struct rect rect_take_bottom(struct rect *rest, int size)
{
    size = within(size, rest->height);
    rest->height -= size;
    return (struct rect){rest->x, rest->y + rest->height, rest->width, size};
}

struct rect rect_take_left(struct rect *rest, int size)
{
    struct rect taken = {rest->x, rest->y, within(size, rest->width), rest->height};
    rest->x += taken.width;
    rest->width -= taken.width;
    return taken;
}

struct rect rect_take_right(struct rect *rest, int size)
{
    size = within(size, rest->width);
    rest->width -= size;
    return (struct rect){rest->x + rest->width, rest->y, size, rest->height};
}

struct rect rect_row(struct rect rect, int row)
{
    if (row < 0 || row >= rect.height)
        return (struct rect){rect.x, rect.y, 0, 0};
    return (struct rect){rect.x, rect.y + row, rect.width, 1};
}

struct rect rect_inset(struct rect rect, int columns, int rows)
{
    rect_take_left(&rect, columns);
    rect_take_right(&rect, columns);
    rect_take_top(&rect, rows);
    rect_take_bottom(&rect, rows);
    return rect;
}

struct rect rect_centre(struct rect rect, int width, int height)
{
    width = within(width, rect.width);
    height = within(height, rect.height);
    return (struct rect){rect.x + (rect.width - width) / 2, rect.y + (rect.height - height) / 2, width, height};
}

bool rect_empty(struct rect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

bool rect_holds(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}
