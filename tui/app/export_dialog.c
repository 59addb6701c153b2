#include "tui/app/export_dialog.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

#include "action/pull/fetch_videos.h"
#include "base/file.h"
#include "report/report.h"
#include "source/demo/demo_videos.h"
#include "tui/app/app_state.h"

#define WIDTH 64
#define MOST_NUMBERED 1000

static const struct {
    enum report_format format;
    const char *name, *use, *tag;
} choices[] = {
    {REPORT_MARKDOWN, "Markdown", "to paste in a pull request", ""},
    {REPORT_LINE, "One line", "the result, for a chat or a commit", "-result"},
    {REPORT_CSV, "CSV of blocks", "for a spreadsheet", "-blocks"},
    {REPORT_CSV_NEFFS, "CSV of NEFFs", "for a spreadsheet", "-neffs"},
    {REPORT_TRACE, "Chrome trace", "to open in Perfetto", "-trace"},
    {REPORT_JSON, "JSON", "everything, for a script", ""},
    {REPORT_TEXT, "Text", "as `rftop report` prints it", ""},
};

struct export_dialog {
    struct dialog dialog;
    struct app *app;
    char *stem;
    int choice;
    struct field path;
    bool edited, warned; /* the name is the user's; the user knows that the file exists */
    struct error error;
    struct video_survey *videos; /* the file is written once they have been compared */
};

/* Only characters that are plain in a file's name are kept of the source's. */
static char *make_stem(const struct session_identity *identity)
{
    const char *name = identity->pod ? identity->pod : file_base_name(identity->name);
    struct buf stem = {0};
    buf_add_text(&stem, "rftop-");
    for (; *name && *name != '.' && *name != ' ' && stem.length < WIDTH; name++)
        buf_add_char(&stem, isalnum((unsigned char)*name) && *name > 0 ? *name : '-');
    while (stem.data[stem.length - 1] == '-')
        buf_truncate(&stem, stem.length - 1);
    return buf_take(&stem);
}

static void suggest_path(struct export_dialog *export)
{
    struct stat found;
    for (int number = 1; !export->edited && number < MOST_NUMBERED; number++) {
        char suffix[16] = "";
        if (number > 1)
            snprintf(suffix, sizeof suffix, "-%d", number);
        char *path = mem_printf("%s%s%s.%s", export->stem, choices[export->choice].tag, suffix,
                                report_format_endings[choices[export->choice].format]);
        field_set(&export->path, path);
        free(path);
        if (lstat(buf_text(&export->path.text), &found) != 0)
            break;
    }
}

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    const struct export_dialog *export = (struct export_dialog *)dialog;
    bool past = export->app->current->playhead.mode != PLAYHEAD_PRESENT;
    int rows = canvas_wrap(canvas, (struct rect){0, 0, MIN_OF(WIDTH, area.width - 4), 0}, 0, export->error.message);
    struct rect inside = dialog_box(canvas, area, past ? "Export, as of the moment shown" : "Export", WIDTH,
                                    (int)COUNT_OF(choices) + 2 + rows);
    for (int i = 0; i < (int)COUNT_OF(choices); i++) {
        struct rect row = rect_take_top(&inside, 1), rest = row;
        canvas_add(canvas, &rest, ROLE_TEXT, "%s %-16s", i == export->choice ? "▶" : " ", choices[i].name);
        canvas_add(canvas, &rest, ROLE_DIM, "%s", choices[i].use);
        canvas_mark(canvas, row, i == export->choice ? STYLE_SELECTED : 0);
    }
    rect_take_top(&inside, 1);
    struct rect line = rect_take_top(&inside, 1);
    canvas_add(canvas, &line, ROLE_DIM, "File ");
    field_draw(&export->path, canvas, line, true);
    canvas_wrap(canvas, inside, ROLE_WARN, export->error.message);
}

/* The caller frees the result, which is NULL if there is no memory for it. */
static char *render(struct app *app, enum report_format format, const struct video_survey *videos, size_t *length)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, length);
    if (!out)
        return NULL;
    struct screen_state screen = app_screen_state(app);
    struct report_subject subject = {screen.data.run, &screen.data.session->identity, &app->checkout}, baseline = {0};
    if (screen.data.baseline)
        baseline = report_subject_of(app->baseline.session);
    baseline.videos = videos;
    baseline.repeats = screen.data.repeats;
    report_write(out, format, &subject, 1, baseline.run ? &baseline : NULL, app->host.settings);
    screen_state_close(&screen);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

static bool may_write(struct export_dialog *export, const char *path, struct error *error)
{
    struct stat found;
    if (!export->app->current->session)
        return error_set(error, STATUS_USAGE, "The run is no longer open.");
    if (!*path)
        return error_set(error, STATUS_USAGE, "Type a name for the file.");
    if (stat(path, &found) != 0)
        return true;
    if (!S_ISREG(found.st_mode))
        return error_set(error, STATUS_USAGE, "That is not a plain file. Type another name.");
    if (export->warned)
        return true;
    export->warned = true;
    return error_set(error, STATUS_USAGE, "That file exists. Press Enter again to replace it.");
}

static bool write_file(struct export_dialog *export, const char *path, struct error *error)
{
    enum report_format format = choices[export->choice].format;
    size_t length;
    char *text = render(export->app, format, export->videos, &length);
    if (!text)
        return error_set(error, STATUS_FAILED, "Cannot make the report: %s.", strerror(errno));
    bool written = file_write(path, text, length, 0666, error);
    if (written && format == REPORT_LINE)
        host_notice(&export->app->host, NOTICE_GOOD, "Wrote %s: %.*s", path, (int)strcspn(text, "\n"), text);
    else if (written)
        host_notice(&export->app->host, NOTICE_GOOD, "Wrote %s", path);
    free(text);
    return written;
}

static void save(struct export_dialog *export);

static void on_video_measured(void *context)
{
    struct export_dialog *export = context;
    struct dialog_host *host = &export->app->host;
    if (!video_survey_busy(export->videos))
        save(export);
    host_redraw(host);
}

/* They exist once the Frames view has generated them. */
static void take_demo_videos(struct video_place *place, enum video_side side)
{
    char *directory = demo_videos_directory(side);
    if (!place->path && video_files_exist(directory))
        place->path = mem_strdup(directory);
    free(directory);
}

/* Returns whether the report has to wait for that. */
static bool compare_videos(struct export_dialog *export)
{
    struct app *app = export->app;
    if (!export->videos && app->current->session && app->baseline.name &&
        report_shows_videos(choices[export->choice].format)) {
        struct video_place place = session_video_place(app->current->session),
                           base_place = session_video_place(app->baseline.session);
        if (app->current->session->identity.kind == SOURCE_DEMO) {
            take_demo_videos(&place, SIDE_OWN);
            take_demo_videos(&base_place, SIDE_BASE);
        }
        if (place.path && base_place.path)
            export->videos = video_survey_start(app->host.loop, place, base_place, on_video_measured, export);
        free(place.path);
        free(base_place.path);
    }
    return export->videos && video_survey_busy(export->videos);
}

static void save(struct export_dialog *export)
{
    export->error = (struct error){0};
    if (compare_videos(export)) {
        error_format(&export->error, STATUS_OK, "Comparing the two runs' videos first.");
        return;
    }
    char *path = file_expand_home(buf_text(&export->path.text));
    if (may_write(export, path, &export->error) && write_file(export, path, &export->error))
        host_close_dialog(&export->app->host, &export->dialog);
    free(path);
}

static void key(struct dialog *dialog, int pressed)
{
    struct export_dialog *export = (struct export_dialog *)dialog;
    if (export->videos && video_survey_busy(export->videos) && pressed != PRESS_ESCAPE)
        return;
    export->error = (struct error){0};
    export->warned &= pressed == PRESS_ENTER;
    if (pressed == PRESS_ESCAPE)
        host_close_dialog(&export->app->host, dialog);
    else if (pressed == PRESS_ENTER)
        save(export);
    else if (dialog_move_focus(&export->choice, (int)COUNT_OF(choices), pressed))
        suggest_path(export);
    else
        export->edited |= field_key(&export->path, pressed);
}

static void closed(struct dialog *dialog)
{
    struct export_dialog *export = (struct export_dialog *)dialog;
    video_survey_free(export->videos);
    field_free(&export->path);
    free(export->stem);
    free(export);
}

void export_dialog_open(struct app *app)
{
    const struct session *session = app->current->session;
    if (!session) {
        host_notice(&app->host, NOTICE_INFO, "Open a run first.");
        return;
    }
    struct export_dialog *export = mem_alloc(sizeof *export);
    export->dialog = (struct dialog){draw, key, closed, "↑↓ format  Enter write  Esc cancel"};
    export->app = app;
    export->stem = make_stem(&session->identity);
    suggest_path(export);
    host_show_dialog(&app->host, &export->dialog);
}
