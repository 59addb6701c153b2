#include <math.h>
#include <unistd.h>

#include "action/pull/fetch_videos.h"
#include "base/file.h"
#include "cli/fetching.h"
#include "cli/headless.h"
#include "cli/picture.h"
#include "cli/videos.h"
#include "report/video_report.h"
#include "source/open.h"
#include "video/reel.h"
#include "video/sheet.h"

enum { LEAST_TILE_COLUMNS = 24, MOST_FRAME = 1000000 };

static void print_strip(struct picture_printer *printer, const struct tile *tiles, int count, int places)
{
    struct image strip = sheet_strip(tiles, count, places);
    int columns = printer->window.ws_col - 1;
    for (int at = 0; at < count; at++)
        printf("%-*.*s", columns / places, columns / places, tiles[at].caption);
    putchar('\n');
    if (strip.pixels && columns > 0)
        picture_print(printer, &strip, columns);
    image_free(&strip);
}

static void on_reel(void *context)
{
    (void)context;
}

static void print_frame(struct picture_printer *printer, const struct video *video, int number)
{
    struct reel reel = {printer->loop, on_reel};
    const struct shot *shot;
    struct tile tiles[SHOT_IMAGES];
    number = MIN_OF(number, video->files[SIDE_OWN].frames - 1);
    while (!(shot = reel_seek(&reel, video, number)) && reel.decoder)
        loop_turn(printer->loop);
    int count = shot ? shot_tiles(shot, tiles) : 0;
    print_strip(printer, tiles, count, MAX_OF(count, 2));
    reel_clear(&reel);
}

static void print_pictures(const struct invocation *invocation, const struct video_survey *survey, double frame)
{
    fflush(stdout);
    struct picture_printer printer =
        picture_printer_open(invocation->loop, option_value(invocation, "graphics", invocation->settings.graphics));
    int places = MAX_OF(MIN_OF(printer.window.ws_col / LEAST_TILE_COLUMNS, SURVEY_STILLS), 1);
    vec_each (video, &survey->videos) {
        struct tile tiles[SURVEY_STILLS];
        if (!video->stills.count)
            continue;
        page_heading(&(struct page){stdout, .last = PAGE_BLOCK}, "%s", video->name);
        if (isnan(frame))
            print_strip(&printer, tiles, video_tiles(video, places, tiles), places);
        else
            print_frame(&printer, video, (int)frame);
    }
}

static bool write_sheet(const char *path, const struct video_survey *survey, struct error *error)
{
    struct image sheet = sheet_of_survey(survey);
    struct buf png = {0};
    image_add_png(&png, &sheet);
    bool written = file_write(path, png.data, png.length, 0666, error);
    image_free(&sheet);
    buf_free(&png);
    return written;
}

static void show(const struct invocation *invocation, const struct video_survey *survey, double frame,
                 struct error *error)
{
    const char *format = option_value(invocation, "output", "text"), *sheet = option_value(invocation, "sheet", NULL);
    bool any_read = false;
    vec_each (video, &survey->videos)
        any_read |= video->stills.count > 0;
    if (text_equal(format, "json")) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToObject(object, "videos", json_of_videos(survey));
        cJSON_AddBoolToObject(object, "over_limit", survey->over_limit);
        json_print(object, stdout);
        cJSON_Delete(object);
    } else {
        /* The numbers come last, where they stay on the screen. */
        bool pictures = text_equal(format, "text") && !sheet && isatty(STDOUT_FILENO);
        if (pictures)
            print_pictures(invocation, survey, frame);
        videos_write_page(&(struct page){stdout, text_equal(format, "markdown"), pictures ? PAGE_BLOCK : PAGE_EMPTY},
                          survey);
    }
    if (!any_read)
        error_format(error, STATUS_FAILED,
                     "none of the videos could be decoded. Fetch them again, or check the Job's encoder.");
    else if (sheet)
        write_sheet(sheet, survey, error);
}

static struct video_survey *measure(const struct invocation *invocation, const struct session *session,
                                    const struct session *baseline, struct error *error)
{
    videos_fetch(invocation, session);
    videos_fetch(invocation, baseline);
    struct video_survey *survey = videos_measure(invocation, session, baseline);
    char *place = survey ? NULL : session_video_place(session).path;
    if (!survey)
        error_format(
            error, STATUS_USAGE,
            "%s has no videos at hand. Give a directory that has them, or a run whose log names its run directory.",
            (place ? baseline : session)->identity.name);
    else if (survey->error.status)
        *error = survey->error;
    free(place);
    return survey;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    struct video_gates gates;
    struct session *session, *baseline;
    double frame = NAN;
    if (!video_gates_read(invocation, &gates, error) ||
        !option_number(invocation, "frame", 0, MOST_FRAME, &frame, error))
        return error->status;
    if (gates.any && !invocation->settings.baseline) {
        error_format(error, STATUS_USAGE, "a quality gate compares two runs. Add --baseline SOURCE.");
        return error->status;
    }
    session = session_load(invocation->loop, &invocation->settings, invocation->arguments.items[0], error);
    if (!session || !headless_load_baseline(invocation, invocation->settings.baseline, &session, 1, &baseline, error)) {
        session_close(session);
        return error->status;
    }
    struct video_survey *survey = measure(invocation, session, baseline, error);
    if (!error->status)
        show(invocation, survey, frame, error);
    enum status status = error->status ? error->status : video_gates_met(&gates, survey) ? STATUS_OK : STATUS_FAILED;
    video_survey_free(survey);
    session_close(session);
    session_close(baseline);
    return status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", "text json markdown", "what to write; text unless given"},
    {"sheet", 0, "FILE", NULL, "write the contact sheet as a PNG"},
    {"frame", 0, "N", NULL, "show that frame of each video, counted from 0"},
    {"graphics", 0, "KIND", "auto blocks sixel kitty iterm", "how to draw; auto unless given"},
    VIDEO_GATE_OPTIONS,
    FETCHING_OPTIONS,
    {0},
};

const struct command command_frames = {
    .name = "frames",
    .arguments = "SOURCE",
    .summary = "show a run's videos, and how far they are from a baseline's",
    .order = 56,
    .least_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
