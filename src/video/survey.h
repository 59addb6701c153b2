/* Measures a run's videos, one at a time on the loop: the sharpness of each, how far it is from the baseline's video of
 * the same name, and small pictures for a contact sheet. A broken video gets a problem, and the rest go on. */
#ifndef RFTOP_VIDEO_SURVEY_H
#define RFTOP_VIDEO_SURVEY_H

#include "base/vec.h"
#include "video/shot.h"

#define SURVEY_STILLS 6
#define SURVEY_STILL_SIDE 256

/* One run's file. */
struct video_file {
    char *path;    /* NULL if that run has none of this name */
    int copy;      /* as in struct video_source, if there is a path */
    char *problem; /* why it was not read whole, safe to print; or NULL */
    int frames, width, height;
    double sharpness_sum;
};

struct still {
    int number;
    struct image image;
};

struct video {
    char *name; /* safe to print */
    struct video_file files[VIDEO_SIDES];
    struct frame_error error; /* over the frames that both have */
    VEC(struct still) stills; /* evenly spread, and at most SURVEY_STILLS once it has been measured */
    struct shot worst;        /* the frame that differs most, or the first if none does; empty without a pair */
};

struct video_source video_file_source(const struct video_file *file);
/* The mean over its frames; NAN if it has none. */
double video_sharpness(const struct video_file *file);
/* 1 or 0; NAN if a side is missing, or a broken one agrees as far as it goes. */
double video_identical(const struct video *video);

struct video_survey {
    VEC(struct video) videos; /* the run's by name, and then those that only the baseline has */
    size_t measured;          /* the first so many have their figures */
    char *places[VIDEO_SIDES];
    bool over_limit;    /* a run has more than VIDEO_MAX_FILES */
    struct error error; /* why it stopped short: there is no ffmpeg */

    /* The survey's own. */
    struct loop *loop;
    struct decoder *decoder;
    loop_callback *changed;
    void *context;
    int stride; /* between the stills of the video being measured */
};

/* It keeps nothing of the places, and the baseline's may be nowhere. `changed`, which may be NULL, is called from the
 * loop after each video. */
NEVER_NULL struct video_survey *video_survey_start(struct loop *loop, struct video_place place,
                                                   struct video_place base_place, loop_callback *changed,
                                                   void *context);
bool video_survey_busy(const struct video_survey *survey);
/* Accepts NULL. */
void video_survey_free(struct video_survey *survey);

/* What a contact sheet shows of a video: stills, the last three giving way to its worst frame if it has a baseline.
 * Fills at most `room` tiles, and returns how many. */
int video_tiles(const struct video *video, int room, struct tile tiles[SURVEY_STILLS]);

#endif
