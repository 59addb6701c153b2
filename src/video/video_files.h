/* Which files are videos, and where a run has them. */
#ifndef RFTOP_VIDEO_VIDEO_FILES_H
#define RFTOP_VIDEO_VIDEO_FILES_H

#include <stdbool.h>

#include "base/vec.h"

#define VIDEO_MAX_FILES 100

/* ffmpeg's name for the container that a file's ending claims; NULL if it is not a video's. */
const char *video_container(const char *path);

struct video_source {
    char *path; /* for a member of a tarball, the tarball's path and then its own */
    int copy;   /* of such a member, a temporary file with no name; otherwise -1 */
};
/* It owns the paths and the descriptors. */
typedef VEC(struct video_source) video_sources;
void video_sources_free(video_sources *sources);

struct video_place {
    char *path;                   /* a directory, a tarball or one video; NULL for nowhere */
    const video_sources *members; /* of a tarball, borrowed; otherwise NULL or empty */
};

/* Lists the videos in and below a place, in order, or the place itself if that is a video. It stops at one more than
 * VIDEO_MAX_FILES. Where a clean pass left a video, those of that name from the other passes are left out. */
video_sources video_files_find(struct video_place place);
bool video_files_exist(const char *directory);
/* The end of a path that video_files_find gave: "prompt_000.mp4", or "sp4/prompt_000.mp4" in a folder of its own. */
const char *video_name(const char *place, const char *path);

#endif
