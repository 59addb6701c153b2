/* Which files are videos, and where a run has them. */
#ifndef RFTOP_VIDEO_VIDEO_FILES_H
#define RFTOP_VIDEO_VIDEO_FILES_H

#include <stdbool.h>

#include "base/vec.h"

#define VIDEO_MAX_FILES 100

/* ffmpeg's name for the container that a file's ending claims; NULL if it is not a video's. */
const char *video_container(const char *path);

/* Appends the paths of the videos in and below a directory, in order, or the path itself if that is a video. It stops
 * at one more than VIDEO_MAX_FILES. `place` may be NULL. */
void video_files_find(const char *place, strings *paths);
bool video_files_exist(const char *place);
/* The end of a path that video_files_find gave: "prompt_000.mp4", or "sp4/prompt_000.mp4" in a folder of its own. */
const char *video_name(const char *place, const char *path);

#endif
