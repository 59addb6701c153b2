/* One decoded frame of a video, and what is measured of it. */
#ifndef RFTOP_VIDEO_FRAME_H
#define RFTOP_VIDEO_FRAME_H

#include "base/text.h"
#include "video/image.h"

#define FRAME_MAX_SIDE 4096
#define FRAME_BYTES_A_PIXEL 4
#define FRAME_DIFFERENCE_GAIN 4 /* or a difference that matters would look black */

struct frame {
    int width, height;
    const uint8_t *pixels; /* borrowed: red, green, blue, and grey as ffmpeg makes it from the video's luma */
};

/* Reads the frame at the start of a stream of PAM pictures. Returns its length, which may be more than there is; then
 * `frame` has no pixels yet. Returns 0 if the bytes are not such a picture, or it is over the limit. */
size_t frame_parse(struct slice bytes, struct frame *frame);

/* The variance of the 3x3 Laplacian over the inner pixels of the grey plane, as the Job works it out. */
double frame_sharpness(const struct frame *frame);

/* Over the red, green and blue values. Sums for several frames may be added up. */
struct frame_error {
    double squares, values;
    int largest;
};
/* The two must be of one size. */
struct frame_error frame_compare(const struct frame *a, const struct frame *b);
/* INFINITY where nothing differs, and NAN where nothing was compared. */
double frame_psnr_db(struct frame_error error);

/* These fit a square with that side. */
struct image frame_image(const struct frame *frame, int side);
struct image frame_difference_image(const struct frame *a, const struct frame *b, int side);

#endif
