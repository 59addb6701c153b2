#include "video/sheet.h"

enum { GAP = 4 };

static struct image blank_sheet(int columns, int rows, int width, int height)
{
    return image_new(columns * (width + GAP) - GAP, rows * (height + GAP) - GAP);
}

static void paste_row(struct image *sheet, const struct tile *tiles, int count, int y, int width, int height)
{
    for (int at = 0; at < count; at++)
        image_paste(sheet, tiles[at].image, at * (width + GAP), y, MIN_OF(tiles[at].image->width, width),
                    MIN_OF(tiles[at].image->height, height));
}

struct image sheet_strip(const struct tile *tiles, int count, int columns)
{
    if (!count)
        return (struct image){0};
    struct image strip = blank_sheet(columns, 1, tiles->image->width, tiles->image->height);
    paste_row(&strip, tiles, count, 0, tiles->image->width, tiles->image->height);
    return strip;
}

struct image sheet_of_survey(const struct video_survey *survey)
{
    int width = 1, height = 1, rows = 0;
    vec_each (video, &survey->videos) {
        rows += video->files[SIDE_OWN].path != NULL;
        width = MAX_OF(width, video->stills.count ? video->stills.items[0].image.width : 0);
        height = MAX_OF(height, video->stills.count ? video->stills.items[0].image.height : 0);
    }
    struct image sheet = blank_sheet(SURVEY_STILLS, MAX_OF(rows, 1), width, height);
    for (int row = 0; row < rows; row++) {
        struct tile tiles[SURVEY_STILLS];
        paste_row(&sheet, tiles, video_tiles(&survey->videos.items[row], SURVEY_STILLS, tiles), row * (height + GAP),
                  width, height);
    }
    return sheet;
}
