#include "tui/widgets/tiles.h"

#include "video/graphics.h"

struct tile_grid tiles_fit(struct rect area, int count, const struct image *image)
{
    struct tile_grid best = {1, 0, 0};
    for (int columns = 1; columns <= count && image->height; columns++) {
        int rows = (count + columns - 1) / columns, most_height = area.height / rows - 1;
        int width = MIN_OF((area.width + 1) / columns - 1, 2 * most_height * image->width / image->height);
        if (width > 0 && width * 10 >= best.width * 9) /* side by side is worth a little size */
            best = (struct tile_grid){columns, width, MIN_OF(graphics_rows(image, width), most_height)};
    }
    return best;
}

void tiles_draw(struct canvas *canvas, struct rect area, struct tile_grid grid, const struct tile *tiles, int count,
                int chosen)
{
    for (int at = 0; at < count && grid.width; at++) {
        struct rect place = {area.x + at % grid.columns * (grid.width + 1),
                             area.y + at / grid.columns * (grid.height + 1), grid.width, grid.height + 1};
        struct rect caption = rect_take_top(&place, 1);
        canvas_text(canvas, caption, ALIGN_LEFT, at == chosen ? ROLE_TEXT : ROLE_DIM, tiles[at].caption);
        canvas_mark(canvas, caption, at == chosen ? STYLE_SELECTED : 0);
        if (tiles[at].image && tiles[at].image->pixels)
            canvas_image(canvas, place, tiles[at].image);
    }
}
