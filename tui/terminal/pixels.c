#include "tui/terminal/pixels.h"

static bool same_area(struct rect a, struct rect b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

/* Whether nothing, such as a dialog, was drawn over it. */
static bool is_whole(const struct canvas *canvas, struct rect area)
{
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            if (!(canvas_at(canvas, x, y).style & STYLE_BLOCKS))
                return false;
    return true;
}

static bool is_shown(const struct canvas *canvas, struct rect area)
{
    vec_each (placed, &canvas->images)
        if (same_area(placed->area, area))
            return is_whole(canvas, area);
    return false;
}

static struct encoded_image *encoded_at(const struct pixels *pixels, struct rect area)
{
    vec_each (image, &pixels->images)
        if (same_area(image->area, area))
            return image;
    return NULL;
}

static void on_encoded(void *context, struct slice bytes)
{
    struct pixels *pixels = context;
    pixels->job = NULL;
    pixels->failed = !bytes.length;
    if (!encoded_at(pixels, pixels->encoding.area))
        vec_push(&pixels->images, pixels->encoding);
    struct encoded_image *image = encoded_at(pixels, pixels->encoding.area);
    image->serial = pixels->encoding.serial;
    buf_truncate(&image->bytes, 0);
    buf_add(&image->bytes, bytes.data, bytes.length);
    pixels->stale = true;
    pixels->redraw(pixels->context);
}

static void encode_next(struct pixels *pixels, enum graphics graphics, const struct canvas *canvas,
                        const struct winsize *window)
{
    vec_each (placed, &canvas->images) {
        const struct encoded_image *has = encoded_at(pixels, placed->area);
        if (pixels->job || pixels->failed || (has && has->serial == placed->image->serial) ||
            !is_whole(canvas, placed->area))
            continue;
        struct graphics_spec spec = {graphics,   placed->image, placed->area.width, placed->area.height, window,
                                     on_encoded, pixels};
        pixels->encoding = (struct encoded_image){placed->area, placed->image->serial};
        pixels->failed = !(pixels->job = graphics_encode(pixels->loop, &spec));
        if (pixels->failed)
            pixels->no_chafa(pixels->context);
    }
}

/* Returns whether any went. */
static bool drop_hidden(struct pixels *pixels, const struct canvas *canvas)
{
    size_t kept = 0, before = pixels->images.count;
    vec_each (image, &pixels->images)
        if (!pixels->failed && is_shown(canvas, image->area))
            pixels->images.items[kept++] = *image;
        else
            buf_free(&image->bytes);
    pixels->images.count = kept;
    return kept < before;
}

/* The cursor is saved and restored around it, so that curses still knows where it is. */
static void write_overlay(struct pixels *pixels, enum graphics graphics)
{
    buf_truncate(&pixels->overlay, 0);
    buf_add_text(&pixels->overlay, graphics == GRAPHICS_KITTY ? GRAPHICS_KITTY_ERASE : "");
    vec_each (image, &pixels->images)
        buf_printf(&pixels->overlay, "\0337\033[%d;%dH%s\0338", image->area.y + 1, image->area.x + 1,
                   buf_text(&image->bytes));
    pixels->stale = false;
}

enum overlay_change pixels_cover(struct pixels *pixels, struct canvas *canvas, const struct winsize *window)
{
    if (!canvas->images.count && !pixels->images.count)
        return OVERLAY_SAME;
    enum graphics graphics = graphics_choose(pixels->chosen, window);
    pixels->asked |= graphics == GRAPHICS_AUTO;
    if (graphics == GRAPHICS_AUTO)
        graphics = pixels->has_sixel ? GRAPHICS_SIXEL : GRAPHICS_BLOCKS;
    enum overlay_change change = drop_hidden(pixels, canvas) ? OVERLAY_SHRUNK
                                 : pixels->stale             ? OVERLAY_NEW
                                                             : OVERLAY_SAME;
    if (graphics != GRAPHICS_BLOCKS)
        encode_next(pixels, graphics, canvas, window);
    if (change != OVERLAY_SAME)
        write_overlay(pixels, graphics);
    vec_each (image, &pixels->images)
        canvas_fill(canvas, image->area, STYLE_COVERED, ' ');
    return change;
}

void pixels_free(struct pixels *pixels)
{
    graphics_cancel(pixels->job);
    vec_each (image, &pixels->images)
        buf_free(&image->bytes);
    vec_free(&pixels->images);
    buf_free(&pixels->overlay);
}
