/* Pictures for a terminal: real pixels through chafa, an optional child, and colours of the palette for blocks. */
#ifndef RFTOP_VIDEO_GRAPHICS_H
#define RFTOP_VIDEO_GRAPHICS_H

#include <sys/ioctl.h>

#include "base/loop.h"
#include "base/text.h"
#include "video/image.h"

enum graphics { GRAPHICS_AUTO, GRAPHICS_BLOCKS, GRAPHICS_SIXEL, GRAPHICS_KITTY, GRAPHICS_ITERM };
extern const char *const graphics_names[]; /* ended by NULL */

#define GRAPHICS_QUERY "\033[c" /* a terminal that has sixel lists a 4 in its answer */
#define GRAPHICS_NO_CHAFA "This terminal can show real pixels. Install the chafa package for that."
#define GRAPHICS_KITTY_ERASE "\033_Ga=d,d=A,q=2\033\\"

/* What the user chose (a name, or NULL), or else what the environment tells. GRAPHICS_AUTO if only the terminal's
 * answer to GRAPHICS_QUERY can tell sixel from blocks. */
enum graphics graphics_choose(const char *chosen, const struct winsize *window);

/* The nearest colour of the 256 that is the same in every terminal. */
int graphics_palette_colour(const uint8_t rgb[3]);
/* A character that is about as bright, for where there is no colour. */
char graphics_shade(const uint8_t rgb[3]);
/* How many rows of cells an image takes at that width. */
int graphics_rows(const struct image *image, int columns);

struct graphics_job;

struct graphics_spec {
    enum graphics graphics;
    const struct image *image; /* used at once */
    int columns, rows;
    const struct winsize *window;
    /* The bytes draw it at the cursor, and are empty if chafa failed. The job is freed afterwards. */
    void (*done)(void *context, struct slice bytes);
    void *context;
};
/* NULL if chafa cannot be started. */
struct graphics_job *graphics_encode(struct loop *loop, const struct graphics_spec *spec);
/* Accepts NULL. */
void graphics_cancel(struct graphics_job *job);

#endif
