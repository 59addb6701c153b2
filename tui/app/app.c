#include <langinfo.h>
#include <signal.h>
#include <stdio.h>

#include "base/redact.h"
#include "base/yaml.h"
#include "tui/app/app_state.h"
#include "tui/views/runs.h"

#define FRAME_GAP (50 * MILLISECOND) /* between frames that no key asked for */
#define LOADING_FRAME_GAP (200 * MILLISECOND)
#define QUIET_AFTER (10 * SECOND)
#define QUIET_TICK (2 * SECOND)   /* most of a run is silence */
#define SAMPLED_TICK (4 * SECOND) /* longer than the tap usually takes */
#define NOTICE_TIME (4 * SECOND)
#define NOTICE_TIME_A_BYTE (40 * MILLISECOND)
#define WIND_UP_TIME (10 * SECOND)

struct loop *app_loop(const struct app *app)
{
    return app->loop;
}

const struct settings *app_settings(const struct app *app)
{
    return app->settings;
}

struct session *app_session(const struct app *app)
{
    return app->current ? app->current->session : NULL;
}

static char *make_title(const struct app *app, const struct screen_state *screen)
{
    const struct session *session = app_session(app);
    struct buf title = {0};
    buf_add_text(&title, "rftop");
    if (!session)
        return buf_take(&title);
    if (app->news.failure)
        buf_add_text(&title, " FAILED");
    else if (app->news.end)
        buf_printf(&title, " %s", outcome_names[run_outcome(session->run)]);
    else if (screen->silence.verdict == SILENCE_HUNG)
        buf_add_text(&title, " HUNG?");
    buf_add_text(&title, ": ");
    redact_add_safe(&title, slice_of(session->identity.name));
    return buf_take(&title);
}

/* How long until a clock on screen moves; 0 if none does. */
static nanos next_tick(const struct session *session)
{
    if (!session || session->finished || session->status.state == LINK_ENDED)
        return 0;
    bool quiet = session->status.state == LINK_LIVE && clock_steady() - session->status.last_line_at > QUIET_AFTER;
    if (quiet && session->probe) /* each of the tap's samples brings a frame, which moves the clocks as well */
        return SAMPLED_TICK;
    nanos period = quiet ? QUIET_TICK : SECOND;
    return period - clock_wall() % period;
}

static void on_draw(void *context)
{
    struct app *app = context;
    const struct session *session = app_session(app);
    struct rect area = terminal_area(app->terminal);
    nanos started = clock_steady(), tick = next_tick(session);
    struct screen_state screen = app_screen_state(app);
    app_tell_news(app, &screen);
    timer_stop(&app->draw_timer);
    if (tick)
        timer_start(&app->draw_timer, app->loop, tick, on_draw, app);
    canvas_reset(&app->canvas, area.width, area.height, app->glyphs);
    app_compose(app, &screen);
    const struct tab *runs = app_find_tab(app, runs_view.name);
    runs_set_shown(runs->state, runs == app_tab(app));

    char *title = make_title(app, &screen);
    const struct look *looks = app->themes.items[app->theme].looks[terminal_traits(app->terminal)->depth];
    terminal_show(app->terminal, &(struct picture){&app->canvas, looks, title, app->afresh, app->bell});
    app->afresh = app->bell = false;
    free(title);
    screen_state_close(&screen);

    nanos ended = clock_steady(), gap = session && session_backlog(session, NULL) ? LOADING_FRAME_GAP : FRAME_GAP;
    app->draw_after = ended + MAX_OF(gap, 4 * (ended - started));
}

static void draw_at(struct app *app, nanos due)
{
    if (app->terminal && (!timer_waiting(&app->draw_timer) || app->draw_timer.due > due))
        timer_start(&app->draw_timer, app->loop, MAX_OF(due - clock_steady(), 0), on_draw, app);
}

void app_redraw(struct app *app)
{
    draw_at(app, app->draw_after);
}

void app_draw_now(struct app *app)
{
    draw_at(app, clock_steady());
}

static char *safe_message(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
static char *safe_message(const char *format, va_list arguments)
{
    struct buf safe = {0};
    char *text = mem_vprintf(format, arguments);
    redact_add_safe(&safe, slice_of(text));
    free(text);
    return buf_take(&safe);
}

void app_drop_notice(struct app *app)
{
    mem_replace(&app->notice, NULL);
    timer_stop(&app->notice_timer);
    app_redraw(app);
}

static void on_notice_over(void *context)
{
    app_drop_notice(context);
}

void app_notice(struct app *app, enum notice_level level, const char *format, ...)
{
    if (app->notice && app->notice_level == NOTICE_BAD && level == NOTICE_INFO)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = safe_message(format, arguments);
    va_end(arguments);
    app_drop_notice(app);
    app->notice = text;
    app->notice_level = level;
    if (level != NOTICE_BAD)
        timer_start(&app->notice_timer, app->loop, NOTICE_TIME + (nanos)strlen(text) * NOTICE_TIME_A_BYTE,
                    on_notice_over, app);
}

void app_farewell(struct app *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(&app->farewells, safe_message(format, arguments));
    va_end(arguments);
}

void app_show_dialog(struct app *app, struct dialog *dialog)
{
    if (app->dialog != dialog)
        app_close_dialog(app, app->dialog);
    app->dialog = dialog;
    app_redraw(app);
}

void app_close_dialog(struct app *app, struct dialog *dialog)
{
    if (!dialog || app->dialog != dialog)
        return;
    app->dialog = NULL;
    dialog->closed(dialog);
    app_redraw(app);
}

void app_add_task(struct app *app, struct task *task)
{
    vec_push(&app->tasks, task);
    app_redraw(app);
}

void app_remove_task(struct app *app, struct task *task)
{
    for (size_t at = app->tasks.count; at--;)
        if (app->tasks.items[at] == task)
            vec_remove(&app->tasks, at);
    app_redraw(app);
}

struct task *app_find_task(const struct app *app, const char *name)
{
    vec_each (task, &app->tasks)
        if (text_equal((*task)->name, name))
            return *task;
    return NULL;
}

static void abandon_tasks(void *context)
{
    struct app *app = context;
    while (app->tasks.count) {
        struct task *task = app->tasks.items[--app->tasks.count];
        if (task->abandon)
            task->abandon(task);
    }
}

void app_quit(struct app *app)
{
    if (app->quitting)
        return;
    app->quitting = true;
    app_close_dialog(app, app->dialog);
    timer_start(&app->quit_timer, app->loop, WIND_UP_TIME, abandon_tasks, app);
    for (size_t at = app->tasks.count; at--;)
        if (at < app->tasks.count)
            app->tasks.items[at]->cancel(app->tasks.items[at]);
}

static void on_ended(void *context, int signal_number)
{
    struct app *app = context;
    app->signal_number = signal_number;
    app_quit(app);
}

static void on_repaint(void *context)
{
    struct app *app = context;
    app->afresh = true;
    app_draw_now(app);
}

struct app *app_new(struct loop *loop, const struct settings *settings)
{
    struct app *app = mem_alloc(sizeof *app);
    app->loop = loop;
    app->settings = settings;
    app->playhead.speed = 1;
    app_reset_views(app);
    return app;
}

void app_free(struct app *app)
{
    app_close_dialog(app, app->dialog);
    app_close_question(app);
    app_free_views(app);
    app_close_sources(app);
    struct timer *timers[] = {&app->draw_timer, &app->open_timer, &app->play_timer, &app->notice_timer,
                              &app->quit_timer};
    for (size_t i = 0; i < COUNT_OF(timers); i++)
        timer_stop(timers[i]);
    canvas_free(&app->canvas);
    themes_free(&app->themes);
    strings_free(&app->farewells);
    vec_free(&app->tasks);
    free(app->notice);
    free(app);
}

bool app_possible(void)
{
    return terminal_possible();
}

static bool choose_looks(struct app *app, struct error *error)
{
    const char *glyphs = app->settings->glyphs, *theme = app->settings->theme;
    bool console = text_equal(getenv("TERM"), "linux"); /* whose fonts have no braille */
    app->unicode = text_equal(nl_langinfo(CODESET), "UTF-8");
    if (!app->unicode || text_equal(glyphs, "ascii"))
        app->glyphs = GLYPHS_ASCII;
    else if (text_equal(glyphs, "blocks") || (console && text_equal(glyphs, "auto")))
        app->glyphs = GLYPHS_BLOCKS;
    if (!app->unicode && (text_equal(glyphs, "braille") || text_equal(glyphs, "blocks")))
        app_notice(app, NOTICE_INFO, "Drawing in ASCII: %s need a UTF-8 locale, such as LANG=C.UTF-8.",
                   text_equal(glyphs, "blocks") ? "blocks" : "braille dots");
    if (!themes_load(&app->themes, error))
        return false;
    app->theme = theme ? themes_find(&app->themes, theme, error) : 0;
    const cJSON *configured = json_at(app->settings->config, "theme");
    if (app->theme < 0 && theme == json_text(configured, ""))
        yaml_mistake(error, app->settings->config_path, configured, "%s", error->message);
    return app->theme >= 0;
}

static bool open_terminal(struct app *app, struct error *error)
{
    const char *no_colour = getenv("NO_COLOR");
    struct terminal_options options = {
        .colour = !no_colour || !*no_colour,
        .mouse = app->settings->mouse,
        .input = app_input,
        .repaint = on_repaint,
        .ended = on_ended,
        .context = app,
    };
    app->terminal = terminal_open(app->loop, &options, error);
    if (app->terminal && terminal_traits(app->terminal)->fallback)
        app_notice(app, NOTICE_INFO, "This machine does not know TERM=%s, so rftop is drawing for %s.", getenv("TERM"),
                   terminal_traits(app->terminal)->fallback);
    return app->terminal != NULL;
}

enum status app_run(struct loop *loop, const struct settings *settings, const struct app_options *options,
                    struct error *error)
{
    struct app *app = app_new(loop, settings);
    if (choose_looks(app, error) && app_start(app, options, error) && open_terminal(app, error)) {
        on_draw(app);
        while (!app->quitting || app->tasks.count)
            loop_turn(loop);
        *error = app->failure;
    }
    terminal_close(app->terminal);
    app->terminal = NULL;
    vec_each (farewell, &app->farewells)
        fprintf(stderr, "rftop: %s\n", *farewell);
    int signal_number = app->signal_number;
    app_free(app);
    if (signal_number)
        raise(signal_number); /* so that a script that ran the monitor stops too */
    return error->status;
}
