/* The frames around one place in a video and its baseline, for stepping through them. A stretch of frames is decoded
 * at a time, on the loop, within a fixed amount of memory. */
#ifndef RFTOP_VIDEO_REEL_H
#define RFTOP_VIDEO_REEL_H

#include "video/survey.h"

/* The holder zeroes it, sets the first three, and calls reel_clear. */
struct reel {
    struct loop *loop;
    loop_callback *changed; /* the frame that was asked for has come, or will not */
    void *context;
    struct error error;

    /* The reel's own. */
    struct decoder *decoder;
    VEC(struct shot) shots;
    struct shot last; /* from the stretch before, to show until the next has come */
    int first, count, wanted;
};

/* The shot of that frame of a measured video. Until it has been decoded, this gives an earlier one, or NULL. Call
 * reel_clear before asking for another video's. */
const struct shot *reel_seek(struct reel *reel, const struct video *video, int number);
void reel_clear(struct reel *reel);

#endif
