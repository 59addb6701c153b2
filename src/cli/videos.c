#include "cli/videos.h"

#include <math.h>
#include <unistd.h>

#include "action/pull/fetch_videos.h"
#include "cli/fetching.h"
#include "cli/headless.h"
#include "report/video_report.h"
#include "video/video_files.h"

#define MOST_PSNR_DB 1000

bool video_gates_read(const struct invocation *invocation, struct video_gates *gates, struct error *error)
{
    *gates =
        (struct video_gates){NAN, NAN, option_given(invocation, "min-psnr") || option_given(invocation, "max-blur")};
    return option_number(invocation, "min-psnr", 0, MOST_PSNR_DB, &gates->least_psnr_db, error) &&
           option_number(invocation, "max-blur", 0, 100, &gates->most_blur_percent, error);
}

static bool video_passes(const struct video_gates *gates, const struct video_survey *survey, const struct video *video)
{
    struct words problem = video_words_problem(survey, video);
    double psnr = frame_psnr_db(video->error), blur = -video_sharpness_change(video);
    if (*problem.text)
        cli_say("the quality gate is missed by %s: %s", video->name, problem.text);
    else if (psnr < gates->least_psnr_db - GATE_SLACK)
        cli_say("--min-psnr is missed: %s has %.2f dB, which is less than %g.", video->name, psnr,
                gates->least_psnr_db);
    else if (blur > gates->most_blur_percent + GATE_SLACK)
        cli_say("--max-blur is missed: the sharpness of %s fell by %.2f%%, which is more than %g%%.", video->name, blur,
                gates->most_blur_percent);
    else
        return true;
    return false;
}

bool video_gates_met(const struct video_gates *gates, const struct video_survey *survey)
{
    if (!gates->any)
        return true;
    if (!survey || survey->error.status || survey->over_limit) {
        cli_say("the quality gate is missed: %s",
                !survey              ? "it takes both runs' videos. Pull their frames/ directories."
                : survey->over_limit ? "there are more videos than rftop reads. Give a directory with fewer."
                                     : survey->error.message);
        return false;
    }
    bool met = true;
    vec_each (video, &survey->videos)
        met &= video_passes(gates, survey, video);
    return met;
}

void videos_fetch(const struct invocation *invocation, const struct session *session)
{
    if (session && session_can_fetch_videos(session) && !option_given(invocation, "no-fetch") &&
        !session_videos_are_kept(session) && fetching_wait(invocation, session, fetch_choose_videos, NULL))
        session_mark_videos_kept(session);
}

struct video_survey *videos_measure(const struct invocation *invocation, const struct session *session,
                                    const struct session *baseline)
{
    struct video_place place = session_video_place(session), base_place = session_video_place(baseline);
    struct video_survey *survey = place.path && (base_place.path || !baseline)
                                      ? video_survey_start(invocation->loop, place, base_place, NULL, NULL)
                                      : NULL;
    if (survey && video_survey_busy(survey) && survey->videos.count > 1 && isatty(STDERR_FILENO))
        cli_say("decoding %zu videos.", survey->videos.count);
    while (survey && video_survey_busy(survey))
        loop_turn(invocation->loop);
    free(place.path);
    free(base_place.path);
    return survey;
}
