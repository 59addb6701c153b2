/* The demo's videos: a few short clips that ffmpeg generates, and the same for its baseline but for a blur in one. */
#ifndef RFTOP_SOURCE_DEMO_DEMO_VIDEOS_H
#define RFTOP_SOURCE_DEMO_DEMO_VIDEOS_H

#include "base/child.h"
#include "video/decoder.h"

/* Where they are made, for the caller to free. */
NEVER_NULL char *demo_videos_directory(enum video_side side);
/* Fails if there is no ffmpeg. */
struct child *demo_videos_make(struct loop *loop, child_callback *done, void *context, struct error *error);

#endif
