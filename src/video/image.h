/* A picture in memory: red, green and blue bytes, row by row. */
#ifndef RFTOP_VIDEO_IMAGE_H
#define RFTOP_VIDEO_IMAGE_H

#include <stdint.h>

#include "base/buf.h"

/* A zeroed one is empty. */
struct image {
    int width, height;
    uint8_t *pixels;      /* owned */
    unsigned long serial; /* no other image of this process has it, so it can be a cache's key */
};

/* Black. */
struct image image_new(int width, int height);
/* Leaves it empty. */
void image_free(struct image *image);

/* Averages pixels of `stride` bytes, the first three of which are the colour, into an image of another size. */
struct image image_resample(const uint8_t *pixels, int stride, int width, int height, int new_width, int new_height);
/* The same, only ever smaller and keeping its shape, to fit a square. */
struct image image_shrink(const uint8_t *pixels, int stride, int width, int height, int side);
/* Scales it into that part of another. */
void image_paste(struct image *onto, const struct image *image, int x, int y, int width, int height);

/* Appends it as a PNG file. */
void image_add_png(struct buf *out, const struct image *image);

#endif
