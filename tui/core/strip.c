#include "tui/core/strip.h"

#define WIDE_GAP 3
#define NARROW_GAP 2

void strip_add(struct strip *strip, int priority, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(&strip->spans, (struct strip_span){mem_vprintf(format, arguments), style, priority, false, strip->right});
    va_end(arguments);
}

void strip_join(struct strip *strip, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(&strip->spans, (struct strip_span){mem_vprintf(format, arguments), style, 0, true, strip->right});
    va_end(arguments);
}

static int measure(const struct strip *strip, const struct canvas *canvas, int gap, bool right_only)
{
    int width = 0;
    vec_each (span, &strip->spans)
        if (!span->dropped && (span->right || !right_only))
            width += canvas_measure(canvas, span->text) + (width && !span->joined ? gap : 0);
    return width;
}

/* Of equals, the last goes first. */
static bool drop_one(struct strip *strip)
{
    struct strip_span *least = NULL;
    vec_each (span, &strip->spans)
        if (!span->joined && !span->dropped && span->priority < STRIP_ESSENTIAL &&
            (!least || span->priority <= least->priority))
            least = span;
    if (!least)
        return false;
    for (struct strip_span *span = least; span <= vec_last(&strip->spans) && (span == least || span->joined); span++)
        span->dropped = true;
    return true;
}

void strip_keep(struct strip *strip, size_t most)
{
    size_t count = 0;
    vec_each (span, &strip->spans)
        count += !span->joined && !span->dropped;
    while (count > most && drop_one(strip))
        count--;
}

static void draw_side(const struct strip *strip, struct canvas *canvas, struct rect line, int gap, bool right)
{
    int start = line.x;
    vec_each (span, &strip->spans)
        if (!span->dropped && span->right == right) {
            rect_take_left(&line, line.x > start && !span->joined ? gap : 0);
            canvas_add(canvas, &line, span->style, "%s", span->text);
        }
}

void strip_draw(struct strip *strip, struct canvas *canvas, struct rect area)
{
    while (measure(strip, canvas, NARROW_GAP, false) > area.width && drop_one(strip))
        continue;
    int gap = measure(strip, canvas, WIDE_GAP, false) <= area.width ? WIDE_GAP : NARROW_GAP;
    struct rect right = rect_take_right(&area, measure(strip, canvas, gap, true));
    rect_take_right(&area, right.width ? 1 : 0);
    draw_side(strip, canvas, area, gap, false);
    draw_side(strip, canvas, right, gap, true);
    vec_each (span, &strip->spans)
        free(span->text);
    vec_free(&strip->spans);
}
