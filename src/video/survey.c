#include "video/survey.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/redact.h"
#include "video/video_files.h"

enum { MOST_STILLS = 4 * SURVEY_STILLS };

struct video_source video_file_source(const struct video_file *file)
{
    return (struct video_source){file->path, file->path ? file->copy : -1};
}

double video_sharpness(const struct video_file *file)
{
    return file->frames ? file->sharpness_sum / file->frames : NAN;
}

double video_identical(const struct video *video)
{
    const struct video_file *own = &video->files[SIDE_OWN], *base = &video->files[SIDE_BASE];
    if (!own->frames || !base->frames)
        return NAN;
    if (video->error.largest || video->error.values == 0)
        return 0;
    return own->problem || base->problem ? NAN : (double)(own->frames == base->frames);
}

/* ---- Measuring ---- */

/* A video's length is not known until it ends, so stills are taken ever further apart, and thinned out as it goes. */
static void thin_stills(struct video *video, size_t keep, size_t span)
{
    size_t kept = 0;
    for (size_t at = 0; at < video->stills.count; at++)
        if (kept < keep && at == kept * span / (keep - 1))
            video->stills.items[kept++] = video->stills.items[at];
        else
            image_free(&video->stills.items[at].image);
    video->stills.count = kept;
}

static void on_frames(void *context, int number, const struct frame frames[VIDEO_SIDES])
{
    struct video_survey *survey = context;
    struct video *video = &survey->videos.items[survey->measured];
    for (int at = 0; at < VIDEO_SIDES; at++)
        if (frames[at].pixels) {
            struct video_file *file = &video->files[at];
            file->frames++;
            file->width = frames[at].width;
            file->height = frames[at].height;
            file->sharpness_sum += frame_sharpness(&frames[at]);
        }
    if (frames[SIDE_OWN].pixels && number % survey->stride == 0)
        vec_push(&video->stills, (struct still){number, frame_image(&frames[SIDE_OWN], SURVEY_STILL_SIDE)});
    if (video->stills.count == MOST_STILLS) {
        thin_stills(video, MOST_STILLS / 2, MOST_STILLS - 2);
        survey->stride *= 2;
    }
    struct frame_error error =
        frames_comparable(frames) ? frame_compare(&frames[SIDE_OWN], &frames[SIDE_BASE]) : (struct frame_error){0};
    if (frames[SIDE_OWN].pixels && frames[SIDE_BASE].pixels &&
        (number == 0 || error.squares > video->worst.error.squares)) {
        shot_free(&video->worst);
        video->worst = shot_take(number, frames, SURVEY_STILL_SIDE);
    }
    video->error = (struct frame_error){video->error.squares + error.squares, video->error.values + error.values,
                                        MAX_OF(video->error.largest, error.largest)};
}

static void on_ended(void *context, const char *const problems[VIDEO_SIDES]);

static void measure_next(struct video_survey *survey)
{
    while (survey->measured < survey->videos.count && !survey->videos.items[survey->measured].files[SIDE_OWN].path)
        survey->measured++;
    if (survey->measured == survey->videos.count)
        return;
    const struct video_file *files = survey->videos.items[survey->measured].files;
    struct decoder_spec spec = {
        {video_file_source(&files[SIDE_OWN]), video_file_source(&files[SIDE_BASE])}, 0, 0, on_frames, on_ended, survey};
    survey->stride = 1;
    survey->decoder = decoder_start(survey->loop, &spec, &survey->error);
}

static void on_ended(void *context, const char *const problems[VIDEO_SIDES])
{
    struct video_survey *survey = context;
    struct video *video = &survey->videos.items[survey->measured++];
    for (int at = 0; at < VIDEO_SIDES; at++) {
        struct video_file *file = &video->files[at];
        file->problem = mem_strdup(problems[at] || file->frames || !file->path ? problems[at] : "it has no frames");
    }
    if (video->stills.count > SURVEY_STILLS)
        thin_stills(video, SURVEY_STILLS, video->stills.count - 1);
    decoder_free(survey->decoder);
    survey->decoder = NULL;
    measure_next(survey);
    if (survey->changed)
        survey->changed(survey->context);
}

/* ---- Pairing ---- */

static char *safe_name(const char *place, const char *path)
{
    struct buf name = {0};
    redact_add_safe(&name, slice_of(video_name(place, path)));
    return buf_take(&name);
}

static size_t count_named(const video_sources *sources, const char *name)
{
    size_t count = 0;
    vec_each (source, sources)
        count += text_equal(file_base_name(source->path), name);
    return count;
}

/* By its path below the run's directory; or by its file's name, where each run has only one of that name. A video that
 * was given as a file goes with the other run's only one, whatever they are called. */
static struct video *partner_of(struct video_survey *survey, const video_sources sources[VIDEO_SIDES],
                                const char *base_path)
{
    const char *name = file_base_name(base_path);
    bool given = text_equal(base_path, survey->places[SIDE_BASE]) && sources[SIDE_OWN].count == 1;
    bool unique = count_named(&sources[SIDE_OWN], name) == 1 && count_named(&sources[SIDE_BASE], name) == 1;
    vec_each (video, &survey->videos) {
        const char *path = video->files[SIDE_OWN].path;
        if (path && !video->files[SIDE_BASE].path &&
            (given || (unique && text_equal(file_base_name(path), name)) ||
             text_equal(video_name(survey->places[SIDE_OWN], path), video_name(survey->places[SIDE_BASE], base_path))))
            return video;
    }
    return NULL;
}

struct video_survey *video_survey_start(struct loop *loop, struct video_place place, struct video_place base_place,
                                        loop_callback *changed, void *context)
{
    struct video_survey *survey = mem_alloc(sizeof *survey);
    video_sources sources[VIDEO_SIDES] = {video_files_find(place), video_files_find(base_place)};
    *survey = (struct video_survey){.places = {mem_strdup(place.path), mem_strdup(base_place.path)},
                                    .loop = loop,
                                    .changed = changed,
                                    .context = context};
    for (int side = 0; side < VIDEO_SIDES; side++) {
        survey->over_limit |= sources[side].count > VIDEO_MAX_FILES;
        for (size_t at = 0; at < MIN_OF(sources[side].count, VIDEO_MAX_FILES); at++) {
            struct video_source *source = &sources[side].items[at];
            const char *path = source->path;
            struct video *video = side == SIDE_BASE ? partner_of(survey, sources, path) : NULL;
            if (!video) {
                vec_push(&survey->videos, (struct video){safe_name(survey->places[side], path)});
                video = vec_last(&survey->videos);
            }
            video->files[side].path = mem_strdup(path);
            video->files[side].copy = source->copy;
            source->copy = -1;
        }
    }
    video_sources_free(&sources[SIDE_OWN]);
    video_sources_free(&sources[SIDE_BASE]);
    measure_next(survey);
    return survey;
}

bool video_survey_busy(const struct video_survey *survey)
{
    return survey->decoder;
}

void video_survey_free(struct video_survey *survey)
{
    if (!survey)
        return;
    decoder_free(survey->decoder);
    vec_each (video, &survey->videos) {
        for (int side = 0; side < VIDEO_SIDES; side++) {
            if (video->files[side].path && video->files[side].copy >= 0)
                close(video->files[side].copy);
            free(video->files[side].path);
            free(video->files[side].problem);
        }
        vec_each (still, &video->stills)
            image_free(&still->image);
        vec_free(&video->stills);
        shot_free(&video->worst);
        free(video->name);
    }
    vec_free(&survey->videos);
    free(survey->places[SIDE_OWN]);
    free(survey->places[SIDE_BASE]);
    free(survey);
}

int video_tiles(const struct video *video, int room, struct tile tiles[SURVEY_STILLS])
{
    bool paired = video->worst.images[SIDE_BASE].pixels && room >= SHOT_IMAGES;
    size_t stills = MIN_OF(video->stills.count, (size_t)(MIN_OF(room, SURVEY_STILLS) - (paired ? SHOT_IMAGES : 0)));
    int count = 0;
    for (size_t at = 0; at < stills; at++, count++) {
        size_t chosen = stills == 1 ? video->stills.count / 2 : at * (video->stills.count - 1) / (stills - 1);
        tiles[count].image = &video->stills.items[chosen].image;
        snprintf(tiles[count].caption, sizeof tiles->caption, "frame %d", video->stills.items[chosen].number);
    }
    if (!paired)
        return count;
    int added = shot_tiles(&video->worst, &tiles[count]);
    if (video->error.largest)
        snprintf(tiles[count].caption, sizeof tiles->caption, "frame %d, the worst", video->worst.number);
    return count + added;
}
