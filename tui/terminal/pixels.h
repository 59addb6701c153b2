/* Real pixels over a canvas's images, where the terminal has them. An image is shown as blocks until chafa has encoded
 * it, which it does on the loop, one image at a time. The terminal is asked about itself only once there is an image.
 */
#ifndef RFTOP_TUI_TERMINAL_PIXELS_H
#define RFTOP_TUI_TERMINAL_PIXELS_H

#include "tui/core/canvas.h"
#include "video/graphics.h"

struct encoded_image {
    struct rect area;
    unsigned long serial; /* of the image that `bytes` draw */
    struct buf bytes;
};

/* The holder zeroes it, sets the first five, and calls pixels_free. */
struct pixels {
    struct loop *loop;
    const char *chosen; /* one of graphics_names, or NULL */
    loop_callback *redraw, *no_chafa;
    void *context;

    bool asked;         /* once it is, send GRAPHICS_QUERY */
    bool has_sixel;     /* set this when the terminal says so */
    struct buf overlay; /* what to send after the canvas is painted */

    /* Its own. */
    bool failed, stale;
    VEC(struct encoded_image) images;
    struct graphics_job *job;
    struct encoded_image encoding;
};
void pixels_free(struct pixels *pixels);

enum overlay_change {
    OVERLAY_SAME,
    OVERLAY_NEW,
    OVERLAY_SHRUNK, /* pixels have gone, which only a fresh screen is sure to erase */
};
/* Brings the overlay up to date with the canvas, and blanks the cells that it covers. */
enum overlay_change pixels_cover(struct pixels *pixels, struct canvas *canvas, const struct winsize *window);

#endif
