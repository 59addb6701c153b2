/* One moment of a video: its picture and figures, with the baseline's and the difference where there is a baseline. */
#ifndef RFTOP_VIDEO_SHOT_H
#define RFTOP_VIDEO_SHOT_H

#include "video/decoder.h"

enum { SHOT_DIFFERENCE = VIDEO_SIDES, SHOT_IMAGES };

struct shot {
    int number;                       /* of the frame, from 0 */
    struct image images[SHOT_IMAGES]; /* by side, and then the difference; any may be empty */
    double sharpness[VIDEO_SIDES];
    struct frame_error error;
};

/* Whether both frames are there, and of one size. */
bool frames_comparable(const struct frame frames[VIDEO_SIDES]);
/* Its images fit a square with that side. */
struct shot shot_take(int number, const struct frame frames[VIDEO_SIDES], int side);
void shot_free(struct shot *shot);

struct tile {
    const struct image *image;
    char caption[100];
};
/* One for each of its images, and returns how many. */
int shot_tiles(const struct shot *shot, struct tile tiles[SHOT_IMAGES]);

#endif
