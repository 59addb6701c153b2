/* The Frames view: each video's figures with stills of the chosen one, a contact sheet of them all, and one video frame
 * by frame beside its baseline. */
#include <math.h>

#include "action/pull/fetch_videos.h"
#include "report/video_report.h"
#include "tui/views/frames_supply.h"
#include "tui/views/views.h"
#include "tui/widgets/table.h"
#include "tui/widgets/tiles.h"
#include "video/reel.h"
#include "video/video_files.h"

enum { LEAST_TABLE = 5, LEAST_TILE_WIDTH = 18, PAGE_FRAMES = 10 };
#define BLURRED_PERCENT (-5)

struct frames {
    struct frames_supply supply;
    enum { SHOW_TABLE, SHOW_SHEET } overview;
    bool stepping;
    struct table table;
    struct video_table plain;
    struct table_source plain_source;
    struct reel reel;
    const struct video *reeled;
    int frame;
};

static void *create(const struct view_host *host)
{
    struct frames *frames = mem_alloc(sizeof *frames);
    frames->supply.host = host;
    frames->reel = (struct reel){host->loop, host->redraw, host->context};
    return frames;
}

static void destroy(void *state)
{
    struct frames *frames = state;
    reel_clear(&frames->reel);
    frames_supply_free(&frames->supply);
    table_free(&frames->table);
    free(frames);
}

static bool available(const struct view_data *data)
{
    const struct session *session = data->session;
    return session && (session->identity.videos || session->run->info.run_dir ||
                       (session->identity.kind == SOURCE_DEMO && session->run->passes.count));
}

static void styled_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct table_source *plain = context;
    plain->cell(plain->context, row, column, cell);
    const unsigned styles[VIDEO_COLUMNS] = {[VIDEO_FRAMES] = ROLE_DIM,
                                            [VIDEO_SIZE] = ROLE_DIM,
                                            [VIDEO_IDENTICAL] = cell->number == 1 ? ROLE_GOOD : ROLE_WARN,
                                            [VIDEO_PSNR] = ROLE_VALUE,
                                            [VIDEO_BASE_SHARPNESS] = ROLE_DIM,
                                            [VIDEO_SHARPNESS] = ROLE_VALUE,
                                            [VIDEO_SHARPNESS_CHANGE] =
                                                cell->number < BLURRED_PERCENT ? ROLE_BAD : ROLE_TEXT,
                                            [VIDEO_PROBLEM] = ROLE_BAD};
    cell->style = styles[column];
}

/* It has no rows while there is no survey. */
static struct table_source source_of(struct frames *frames, const struct view_data *data)
{
    if (frames_supply_update(&frames->supply, data)) {
        frames->reeled = NULL;
        frames->table.current = false;
    }
    if (!frames->supply.survey)
        return (struct table_source){0};
    struct table_source source = frames->plain_source = video_table_source(&frames->plain, frames->supply.survey);
    source.cell = styled_cell;
    source.context = &frames->plain_source;
    return source;
}

/* NULL until it has been measured. */
static const struct video *video_at(const struct frames *frames, size_t row)
{
    return row < frames->supply.survey->measured ? &frames->supply.survey->videos.items[row] : NULL;
}

static void draw_problem(const struct frames *frames, const struct video *video, struct canvas *canvas,
                         struct rect *area)
{
    struct words problem = video_words_problem(frames->supply.survey, video);
    if (*problem.text)
        canvas_printf(canvas, rect_take_top(area, 1), ALIGN_LEFT, ROLE_BAD, "%s: %s", video->name, problem.text);
}

static void draw_table(struct frames *frames, const struct table_source *source, struct canvas *canvas,
                       struct rect area)
{
    const struct video *video = video_at(frames, table_selected(&frames->table, source));
    struct tile tiles[SURVEY_STILLS];
    int rows = MIN_OF((int)source->rows + 1, MAX_OF(area.height / 2, LEAST_TABLE));
    table_draw(&frames->table, source, canvas, rect_take_top(&area, rows));
    if (!video)
        return;
    if (*video_words_problem(frames->supply.survey, video).text)
        draw_problem(frames, video, canvas, &area);
    else
        rect_take_top(&area, area.height > 9);
    int count = video_tiles(video, area.height >= 20 || area.width >= 150 ? SURVEY_STILLS : SHOT_IMAGES, tiles);
    if (count)
        tiles_draw(canvas, area, tiles_fit(area, count, tiles->image), tiles, count, -1);
}

/* The middle of each video that the table would list, a page at a time. */
static void draw_sheet(struct frames *frames, const struct table_source *source, struct canvas *canvas,
                       struct rect area)
{
    struct tile tiles[2 * VIDEO_MAX_FILES];
    const struct image *shape = NULL;
    size_t selected = table_selected(&frames->table, source);
    int count = 0, chosen = 0;
    vec_each (row, &frames->table.order) {
        const struct video *video = &frames->supply.survey->videos.items[*row];
        bool ready = *row < frames->supply.survey->measured && video->stills.count;
        const struct image *image = ready ? &video->stills.items[video->stills.count / 2].image : NULL;
        chosen = *row == selected ? count : chosen;
        shape = shape ? shape : image;
        tiles[count].image = image;
        snprintf(tiles[count++].caption, sizeof tiles->caption, "%s", words_name(video->name, 24).text);
    }
    int page = count;
    while (shape && page > 1 && tiles_fit(area, page, shape).width < LEAST_TILE_WIDTH)
        page--;
    int first = shape ? chosen / page * page : 0;
    if (shape)
        tiles_draw(canvas, area, tiles_fit(area, page, shape), tiles + first, MIN_OF(page, count - first),
                   chosen - first);
}

static void draw_figures(const struct shot *shot, struct canvas *canvas, struct rect line)
{
    canvas_add(canvas, &line, ROLE_DIM, "sharpness ");
    canvas_add(canvas, &line, ROLE_VALUE, "%s", units_number(shot->sharpness[SIDE_OWN], 1).text);
    if (!isnan(shot->sharpness[SIDE_BASE]))
        canvas_add(canvas, &line, ROLE_DIM, ", baseline %.1f", shot->sharpness[SIDE_BASE]);
    if (shot->error.squares > 0) {
        canvas_add(canvas, &line, ROLE_DIM, "   PSNR ");
        canvas_add(canvas, &line, ROLE_VALUE, "%.1f dB", frame_psnr_db(shot->error));
        canvas_add(canvas, &line, ROLE_DIM, "   largest difference ");
        canvas_add(canvas, &line, ROLE_VALUE, "%d", shot->error.largest);
    } else if (shot->error.values > 0) {
        canvas_add(canvas, &line, ROLE_GOOD, "   this frame is identical");
    }
}

static void draw_frame(struct frames *frames, const struct video *video, struct canvas *canvas, struct rect area)
{
    int count = video->files[SIDE_OWN].frames;
    struct rect line = rect_take_top(&area, 1);
    struct tile tiles[SHOT_IMAGES];
    if (frames->reeled != video)
        reel_clear(&frames->reel);
    frames->reeled = video;
    frames->frame = MAX_OF(MIN_OF(frames->frame, count - 1), 0);
    const struct shot *shot = count ? reel_seek(&frames->reel, video, frames->frame) : NULL;
    canvas_add(canvas, &line, ROLE_TITLE, "%s", video->name);
    if (count) {
        canvas_add(canvas, &line, ROLE_TEXT, "  frame %d of 0-%d  ", frames->frame, count - 1);
        canvas_progress(canvas, line, ROLE_ACCENT, (frames->frame + 1.0) / count);
    }
    struct rect figures = rect_take_top(&area, 1);
    draw_problem(frames, video, canvas, &area);
    if (shot && shot->number == frames->frame)
        draw_figures(shot, canvas, figures);
    else if (count)
        canvas_text(canvas, figures, ALIGN_LEFT, ROLE_DIM,
                    frames->reel.decoder ? "Decoding." : "That frame cannot be decoded.");
    int shown = shot ? shot_tiles(shot, tiles) : 0;
    if (shown)
        tiles_draw(canvas, area, tiles_fit(area, shown, tiles->image), tiles, shown, -1);
}

static void draw_verdict(struct frames *frames, const struct view_data *data, struct canvas *canvas, struct rect *area)
{
    const struct video_survey *survey = frames->supply.survey;
    const char *status = frames_supply_status(&frames->supply);
    struct video_verdict verdict = video_verdict_of(survey);
    struct rect line = rect_take_top(area, 1);
    if (survey->measured)
        canvas_add(canvas, &line,
                   verdict.differing       ? ROLE_WARN | STYLE_BOLD
                   : verdict.all_identical ? ROLE_GOOD | STYLE_BOLD
                                           : ROLE_TITLE,
                   "%s  ", verdict.words.text);
    if (!status && data->baseline_session && !survey->places[SIDE_BASE])
        status = session_can_fetch_videos(data->baseline_session) ? "f fetches the baseline's videos."
                                                                  : "The baseline has no videos.";
    if (!status && survey->over_limit)
        status = "There are more videos than rftop reads.";
    if (status && canvas_measure(canvas, status) > line.width)
        canvas_wrap(canvas, rect_take_bottom(area, 2), ROLE_WARN, status);
    else if (status)
        canvas_text(canvas, line, ALIGN_RIGHT, ROLE_DIM, status);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct frames *frames = state;
    struct table_source source = source_of(frames, data);
    if (!source.rows) {
        const char *status = frames_supply_status(&frames->supply);
        canvas_message(canvas, area, "No videos are at hand yet",
                       status ? status : "Enter fetches them from the run's directory, and keeps them.");
        return;
    }
    const struct video *video = video_at(frames, table_selected(&frames->table, &source));
    if (frames->stepping && video) {
        draw_frame(frames, video, canvas, area);
        return;
    }
    draw_verdict(frames, data, canvas, &area);
    (frames->overview == SHOW_SHEET ? draw_sheet : draw_table)(frames, &source, canvas, area);
}

static bool step(struct frames *frames, const struct video *video, enum action action)
{
    int by = action == ACTION_LEFT || action == ACTION_RIGHT          ? 1
             : action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN ? PAGE_FRAMES
             : action == ACTION_FIRST || action == ACTION_LAST        ? video->files[SIDE_OWN].frames
                                                                      : 0;
    frames->frame += action == ACTION_LEFT || action == ACTION_PAGE_UP || action == ACTION_FIRST ? -by : by;
    frames->frame = MAX_OF(MIN_OF(frames->frame, video->files[SIDE_OWN].frames - 1), 0);
    return by;
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct frames *frames = state;
    struct table_source source = source_of(frames, data);
    if (action == ACTION_FOLLOW || (action == ACTION_SELECT && !source.rows)) {
        request->notice = frames_supply_fetch(&frames->supply, data) ? NULL : "There is nothing to fetch.";
        return true;
    }
    if (!source.rows)
        return false;
    const struct video *video = video_at(frames, table_selected(&frames->table, &source));
    if (frames->stepping && (action == ACTION_BACK || action == ACTION_SELECT || action == ACTION_VARIANT)) {
        frames->stepping = false;
        frames->reeled = NULL;
        reel_clear(&frames->reel);
    } else if (action == ACTION_VARIANT) {
        frames->overview = frames->overview == SHOW_TABLE ? SHOW_SHEET : SHOW_TABLE;
    } else if (!frames->stepping && frames->overview == SHOW_SHEET &&
               (action == ACTION_LEFT || action == ACTION_RIGHT)) {
        table_act(&frames->table, &source, action == ACTION_LEFT ? ACTION_UP : ACTION_DOWN, request);
    } else if (!frames->stepping && (action == ACTION_SELECT || action == ACTION_RIGHT)) {
        frames->stepping = true;
        frames->frame = video ? video->worst.number : 0;
    } else if (!(frames->stepping && video && step(frames, video, action))) {
        return table_act(&frames->table, &source, action, request);
    }
    return true;
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    (void)data;
    (void)request;
    table_typed(&((struct frames *)state)->table, typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct frames *frames = state;
    struct table_source source = source_of(frames, data);
    if (source.rows && !frames->stepping && frames->overview == SHOW_TABLE)
        table_click(&frames->table, &source, x, y);
}

static const struct hint hints[] = {
    {ACTION_SELECT},
    {ACTION_LEFT, ACTION_RIGHT, "frame"},
    {ACTION_UP, ACTION_DOWN, "video"},
    {ACTION_VARIANT, ACTION_NONE, "sheet"},
    {ACTION_FOLLOW, ACTION_NONE, "fetch"},
    {ACTION_SORT},
    {0},
};

const struct view frames_view = {"Frames", hints, create, destroy, available, draw, act, typed, click};
