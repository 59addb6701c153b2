/* Decodes a video, and its baseline in step with it, with ffmpeg as a child on the loop. ffmpeg may read only that
 * local file, as the container that its name claims. A side is read only while it has no frame waiting, so memory holds
 * one frame of each. */
#ifndef RFTOP_VIDEO_DECODER_H
#define RFTOP_VIDEO_DECODER_H

#include "base/error.h"
#include "base/loop.h"
#include "video/frame.h"
#include "video/video_files.h"

#define DECODER_NO_FFMPEG "videos are decoded by ffmpeg, which is not on PATH. Install the ffmpeg package."

enum video_side { SIDE_OWN, SIDE_BASE, VIDEO_SIDES };

struct decoder_spec {
    struct video_source sources[VIDEO_SIDES]; /* borrowed; the baseline's path may be NULL */
    int first, count;                         /* which frames; a count of 0 for all the rest */
    /* A side that has ended, or is absent, has no pixels. This must not free the decoder. */
    void (*frames)(void *context, int number, const struct frame frames[VIDEO_SIDES]);
    /* Called once. Each problem is NULL, or why that side was not read whole, safe to print. It must free the decoder.
     */
    void (*ended)(void *context, const char *const problems[VIDEO_SIDES]);
    void *context;
};

struct decoder;

/* Fails, saying what to install, if ffmpeg cannot be started. */
struct decoder *decoder_start(struct loop *loop, const struct decoder_spec *spec, struct error *error);
/* Accepts NULL. */
void decoder_free(struct decoder *decoder);

#endif
