/* Pictures with captions, laid out in the grid that makes them largest. */
#ifndef RFTOP_TUI_WIDGETS_TILES_H
#define RFTOP_TUI_WIDGETS_TILES_H

#include "tui/core/canvas.h"
#include "video/shot.h"

struct tile_grid {
    int columns, width, height; /* the last two are of one picture, in cells; 0 if there is no room */
};
/* For that many pictures of this one's shape. */
struct tile_grid tiles_fit(struct rect area, int count, const struct image *image);
/* The caption of the tile at `chosen` is marked; -1 for none. The images must last until the canvas has been shown. */
void tiles_draw(struct canvas *canvas, struct rect area, struct tile_grid grid, const struct tile *tiles, int count,
                int chosen);

#endif
