#include "video/shot.h"

#include <math.h>
#include <stdio.h>

bool frames_comparable(const struct frame frames[VIDEO_SIDES])
{
    const struct frame *own = &frames[SIDE_OWN], *base = &frames[SIDE_BASE];
    return own->pixels && base->pixels && own->width == base->width && own->height == base->height;
}

struct shot shot_take(int number, const struct frame frames[VIDEO_SIDES], int side)
{
    struct shot shot = {number, .sharpness = {NAN, NAN}};
    for (int at = 0; at < VIDEO_SIDES; at++)
        if (frames[at].pixels) {
            shot.images[at] = frame_image(&frames[at], side);
            shot.sharpness[at] = frame_sharpness(&frames[at]);
        }
    if (frames_comparable(frames)) {
        shot.images[SHOT_DIFFERENCE] = frame_difference_image(&frames[SIDE_OWN], &frames[SIDE_BASE], side);
        shot.error = frame_compare(&frames[SIDE_OWN], &frames[SIDE_BASE]);
    }
    return shot;
}

void shot_free(struct shot *shot)
{
    for (int at = 0; at < SHOT_IMAGES; at++)
        image_free(&shot->images[at]);
}

int shot_tiles(const struct shot *shot, struct tile tiles[SHOT_IMAGES])
{
    int count = 0;
    for (; count < SHOT_IMAGES && shot->images[count].pixels; count++) {
        struct tile *tile = &tiles[count];
        *tile = (struct tile){&shot->images[count], "baseline"};
        if (count == SIDE_OWN)
            snprintf(tile->caption, sizeof tile->caption, "frame %d", shot->number);
        else if (count == SHOT_DIFFERENCE)
            snprintf(tile->caption, sizeof tile->caption, "difference x%d", FRAME_DIFFERENCE_GAIN);
    }
    return count;
}
