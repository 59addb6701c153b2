#include "video/reel.h"

enum { SHOT_SIDE = 1024, MEMORY_BYTES = 48 << 20, MOST_SHOTS = 256 };

static void on_frames(void *context, int number, const struct frame frames[VIDEO_SIDES])
{
    struct reel *reel = context;
    vec_push(&reel->shots, shot_take(number, frames, SHOT_SIDE));
    if (number == reel->wanted)
        reel->changed(reel->context);
}

/* What is wrong with a video is the survey's to say. */
static void on_ended(void *context, const char *const problems[VIDEO_SIDES])
{
    struct reel *reel = context;
    (void)problems;
    decoder_free(reel->decoder);
    reel->decoder = NULL;
    reel->changed(reel->context);
}

static struct shot *shot_of(struct reel *reel, int number)
{
    return number >= reel->first && (size_t)(number - reel->first) < reel->shots.count
               ? &reel->shots.items[number - reel->first]
               : NULL;
}

static void load(struct reel *reel, const struct video *video, int number)
{
    const struct video_file *files = video->files;
    struct shot *shown = shot_of(reel, reel->wanted), *kept = shown ? shown : &reel->last, last = *kept;
    int bytes = 3 * MIN_OF(files->width, SHOT_SIDE) * MIN_OF(files->height, SHOT_SIDE) *
                (files[SIDE_BASE].path ? SHOT_IMAGES : 1);
    int count = MIN_OF(MEMORY_BYTES / MAX_OF(bytes, 1), MOST_SHOTS);
    /* Most of the stretch lies in the direction of travel. */
    int first = MAX_OF(number - (number < reel->wanted ? count - 1 : count / 4), 0);
    *kept = (struct shot){0};
    reel_clear(reel);
    reel->last = last;
    reel->first = first;
    reel->count = count;
    struct decoder_spec spec = {{video_file_source(&files[SIDE_OWN]), video_file_source(&files[SIDE_BASE])},
                                first,
                                count,
                                on_frames,
                                on_ended,
                                reel};
    reel->decoder = decoder_start(reel->loop, &spec, &reel->error);
}

const struct shot *reel_seek(struct reel *reel, const struct video *video, int number)
{
    if (number < reel->first || number >= reel->first + reel->count)
        load(reel, video, number);
    reel->wanted = number;
    const struct shot *shot = shot_of(reel, number);
    return shot ? shot : reel->last.images[SIDE_OWN].pixels ? &reel->last : NULL;
}

void reel_clear(struct reel *reel)
{
    decoder_free(reel->decoder);
    vec_each (shot, &reel->shots)
        shot_free(shot);
    vec_free(&reel->shots);
    shot_free(&reel->last);
    *reel = (struct reel){reel->loop, reel->changed, reel->context};
}
