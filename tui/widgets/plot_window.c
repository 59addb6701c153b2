#include "tui/widgets/plot_window.h"

#include "tui/widgets/plot.h"

#define FEWEST_SLOTS 8
#define FIRST_GUESS 32

static size_t widest_for(size_t count, size_t expected)
{
    if (expected >= count && expected)
        return expected;
    size_t slots = FIRST_GUESS;
    while (slots < count)
        slots *= 2;
    return slots;
}

void plot_window_place(struct plot_window *window, size_t count, size_t expected, size_t most_slots)
{
    window->count = count;
    window->widest = MAX_OF(MIN_OF(widest_for(count, expected), most_slots), 1);
    if (!window->zoomed)
        window->zoom = 0;
    while (!window->zoomed && window->usual_slots && window->widest >> window->zoom > window->usual_slots)
        window->zoom++;
    while (window->zoom && window->widest >> window->zoom < FEWEST_SLOTS)
        window->zoom--;
    window->slots = window->widest >> window->zoom;
    window->has_cursor = window->has_cursor && count;

    size_t half = MAX_OF(window->slots / 2, 1), hidden = count > window->slots ? count - window->slots : 0;
    size_t newest = expected == count ? hidden : (hidden + half - 1) / half * half;
    if (!window->has_cursor) {
        window->first = newest;
        return;
    }
    window->cursor = MIN_OF(window->cursor, count - 1);
    if (window->cursor < window->first || window->cursor >= window->first + window->slots)
        window->first = window->cursor - MIN_OF(window->cursor, window->slots / 2);
    window->first = MIN_OF(window->first, newest);
}

size_t plot_window_cursor(const struct plot_window *window)
{
    return window->has_cursor ? window->cursor - window->first : PLOT_NO_CURSOR;
}

void plot_window_point_at(struct plot_window *window, size_t slot)
{
    window->has_cursor = window->count;
    window->cursor = window->count ? MIN_OF(window->first + slot, window->count - 1) : 0;
}

/* The first step shows the cursor on the newest point. */
static bool move_cursor(struct plot_window *window, bool back, size_t distance)
{
    if (!window->count)
        return false;
    size_t last = window->count - 1, from = window->has_cursor ? window->cursor : last;
    if (!window->has_cursor && distance == 1)
        distance = 0;
    window->cursor = back ? from - MIN_OF(from, distance) : MIN_OF(from + distance, last);
    window->has_cursor = true;
    return true;
}

static bool zoom(struct plot_window *window, int by)
{
    if (window->zoom + by < 0 || window->widest >> (window->zoom + by) < FEWEST_SLOTS)
        return true;
    window->zoom += by;
    window->zoomed = true;
    window->slots = window->widest >> window->zoom;
    window->first = window->cursor - MIN_OF(window->cursor, window->slots / 2);
    return true;
}

bool plot_window_act(struct plot_window *window, enum action action)
{
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        return move_cursor(window, action == ACTION_LEFT, 1);
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        return move_cursor(window, action == ACTION_PAGE_UP, MAX_OF(window->slots / 4, 2));
    case ACTION_FIRST:
    case ACTION_LAST:
        return move_cursor(window, action == ACTION_FIRST, window->count + 1);
    case ACTION_ZOOM_IN:
    case ACTION_ZOOM_OUT:
        return zoom(window, action == ACTION_ZOOM_IN ? 1 : -1);
    case ACTION_LOG_SCALE:
        window->log = !window->log;
        return true;
    case ACTION_BACK:
        if (window->has_cursor)
            window->has_cursor = false;
        else if (window->zoomed)
            window->zoomed = false;
        else
            return false;
        return true;
    default:
        return false;
    }
}
