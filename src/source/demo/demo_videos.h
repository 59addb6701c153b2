/* The demo's videos: a few short clips that ffmpeg generates. */
#ifndef RFTOP_SOURCE_DEMO_DEMO_VIDEOS_H
#define RFTOP_SOURCE_DEMO_DEMO_VIDEOS_H

#include "base/child.h"

/* Where they are made, for the caller to free. */
NEVER_NULL char *demo_videos_directory(void);
/* Fails if there is no ffmpeg. */
struct child *demo_videos_make(struct loop *loop, child_callback *done, void *context, struct error *error);

#endif
