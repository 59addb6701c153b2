#include "tui/views/frames_supply.h"

#include "action/pull/fetch_videos.h"
#include "source/demo/demo_videos.h"

void frames_supply_free(struct frames_supply *supply)
{
    video_survey_free(supply->survey);
    fetch_close(supply->fetches[SIDE_OWN]);
    fetch_close(supply->fetches[SIDE_BASE]);
    child_cancel(supply->demo);
    free(supply->baseline);
    buf_free(&supply->words);
}

static void on_demo_made(void *context, const struct child_result *result)
{
    struct frames_supply *supply = context;
    if (result->exit_code)
        error_format(&supply->error, STATUS_FAILED, "this ffmpeg cannot generate the demo's clips.");
    supply->demo = NULL;
    supply->current = false;
    supply->host->redraw(supply->host->context);
}

static bool is_fetching(const struct frames_supply *supply)
{
    return (supply->fetches[SIDE_OWN] && !supply->fetches[SIDE_OWN]->ended) ||
           (supply->fetches[SIDE_BASE] && !supply->fetches[SIDE_BASE]->ended);
}

static void on_fetch_changed(void *context)
{
    struct frames_supply *supply = context;
    supply->current &= is_fetching(supply);
    supply->host->redraw(supply->host->context);
}

bool frames_supply_update(struct frames_supply *supply, const struct view_data *data)
{
    const char *baseline = data->baseline_session ? data->baseline_source : NULL;
    int with_videos = (data->session && data->session->identity.videos) +
                      (data->baseline_session && data->baseline_session->identity.videos);
    if (!data->session || !supply->host->loop ||
        (supply->current && with_videos == supply->sources_with_videos &&
         text_equal(baseline ? baseline : "", supply->baseline)))
        return false;
    bool is_demo = data->session->identity.kind == SOURCE_DEMO;
    if (is_demo && !supply->demo_tried)
        supply->demo = demo_videos_make(supply->host->loop, on_demo_made, supply, &supply->error);
    supply->demo_tried = is_demo;
    struct video_place place = session_video_place(data->session),
                       base_place = session_video_place(data->baseline_session);
    if (is_demo && !supply->demo && !supply->error.status) {
        free(place.path);
        free(base_place.path);
        place = (struct video_place){demo_videos_directory(SIDE_OWN)};
        base_place = (struct video_place){baseline ? demo_videos_directory(SIDE_BASE) : NULL};
    }
    video_survey_free(supply->survey);
    supply->survey = place.path ? video_survey_start(supply->host->loop, place, base_place, supply->host->redraw,
                                                     supply->host->context)
                                : NULL;
    supply->current = true;
    supply->sources_with_videos = with_videos;
    mem_replace(&supply->baseline, baseline ? baseline : "");
    free(place.path);
    free(base_place.path);
    return true;
}

bool frames_supply_fetch(struct frames_supply *supply, const struct view_data *data)
{
    const struct session *sessions[VIDEO_SIDES] = {data->session, data->baseline_session};
    bool any = false;
    if (is_fetching(supply))
        return true;
    supply->error = (struct error){0};
    for (int side = 0; side < VIDEO_SIDES; side++) {
        bool can = sessions[side] && session_can_fetch_videos(sessions[side]);
        fetch_close(supply->fetches[side]);
        supply->fetches[side] =
            can ? fetch_start(sessions[side], &(struct fetch_spec){fetch_choose_videos, on_fetch_changed, supply},
                              &supply->error)
                : NULL;
        any |= can;
    }
    return any;
}

const char *frames_supply_status(struct frames_supply *supply)
{
    const struct video_survey *survey = supply->survey;
    const struct error *error = survey && survey->error.status ? &survey->error : &supply->error;
    struct buf *words = &supply->words;
    buf_truncate(words, 0);
    for (int side = 0; side < VIDEO_SIDES && !words->length; side++) {
        const struct fetch *fetch = supply->fetches[side];
        fetch_describe(fetch, &(struct error){0}, words);
        if (fetch && !words->length && !fetch->chosen)
            buf_printf(words, "The %s directory has no videos.", side == SIDE_OWN ? "run's" : "baseline's");
    }
    if (!words->length && error->status)
        buf_printf(words, "Not shown: %s", error->message);
    else if (!words->length && supply->demo)
        buf_add_text(words, "Generating the demo's clips.");
    else if (!words->length && survey && video_survey_busy(survey))
        buf_printf(words, "Decoding video %zu of %zu.", survey->measured + 1, survey->videos.count);
    return words->length ? words->data : NULL;
}
