#include <langinfo.h>
#include <signal.h>
#include <stdio.h>

#include "base/redact.h"
#include "base/yaml.h"
#include "tui/app/app_state.h"
#include "video/graphics.h"

#define FRAME_GAP (50 * MILLISECOND) /* between frames that no key asked for */
#define LOADING_FRAME_GAP (200 * MILLISECOND)
#define QUIET_AFTER (10 * SECOND)
#define QUIET_TICK (2 * SECOND)   /* most of a run is silence */
#define SAMPLED_TICK (4 * SECOND) /* longer than the tap usually takes */

static char *make_title(const struct app *app, const struct screen_state *screen)
{
    const struct session *session = app->current->session;
    struct buf title = {0};
    buf_add_text(&title, "rftop");
    if (!session)
        return buf_take(&title);
    if (app->current->news.failure)
        buf_add_text(&title, " FAILED");
    else if (app->current->news.end)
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
    const struct session *session = app->current->session;
    struct rect area = terminal_area(app->terminal);
    nanos started = clock_steady(), tick = next_tick(session);
    struct screen_state screen = app_screen_state(app);
    app_tell_news(app, &screen);
    app_follow_baseline_tag(app);
    timer_stop(&app->draw_timer);
    if (tick)
        timer_start(&app->draw_timer, app->host.loop, tick, on_draw, app);
    canvas_reset(&app->canvas, area.width, area.height, app->glyphs);
    app_compose(app, &screen);
    /* A run on screen shows each line at once, and so does work that the user is waiting for. */
    loop_gather(app->host.loop, (!session || app->views.stack.count) && !app->host.dialog && !app->host.tasks.count);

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
        timer_start(&app->draw_timer, app->host.loop, MAX_OF(due - clock_steady(), 0), on_draw, app);
}

static void redraw(void *context)
{
    struct app *app = context;
    draw_at(app, app->draw_after);
}

static void draw_now(struct app *app)
{
    draw_at(app, clock_steady());
}

void app_input(void *context, const struct input *input)
{
    struct app *app = context;
    enum action action = keys_action(input->key);
    if (action == ACTION_SUSPEND)
        terminal_suspend(app->terminal);
    else if (action == ACTION_REPAINT)
        app->afresh = true;
    else if (!app->host.quitting)
        app_take_input(app, input);
    draw_now(app);
}

static void on_ended(void *context, int signal_number)
{
    struct app *app = context;
    app->signal_number = signal_number;
    if (!signal_number || signal_number == SIGHUP)
        host_hang_up(&app->host);
    else
        host_quit(&app->host);
}

static void on_repaint(void *context)
{
    struct app *app = context;
    app->afresh = true;
    draw_now(app);
}

static struct session *session_on_screen(void *context)
{
    const struct app *app = context;
    return app->current->session;
}

struct app *app_new(struct loop *loop, const struct settings *settings)
{
    struct app *app = mem_alloc(sizeof *app);
    app->host = (struct dialog_host){loop, settings, redraw, session_on_screen, app_open_soon, app};
    app->sessions = sessions_new(loop, settings, app_on_session, app);
    app->view_host = (struct view_host){loop, settings, redraw, app, app->sessions};
    view_set_open(&app->views, &app->view_host, VIEW_OF_APP);
    app->current = open_run_new(&app->view_host, NULL);
    vec_push(&app->runs, app->current);
    return app;
}

void app_free(struct app *app)
{
    notifier_close(app->notifier); /* first, since it turns the loop */
    app->notifier = NULL;
    host_free(&app->host);
    app_close_question(app);
    view_set_close(&app->views);
    app_close_sources(app);
    sessions_free(app->sessions);
    checkout_cancel(&app->checkout);
    timer_stop(&app->draw_timer);
    canvas_free(&app->canvas);
    themes_free(&app->themes);
    free(app);
}

bool app_possible(void)
{
    return terminal_possible();
}

static bool choose_looks(struct app *app, struct error *error)
{
    const char *glyphs = app->host.settings->glyphs, *theme = app->host.settings->theme;
    bool console = text_equal(getenv("TERM"), "linux"); /* whose fonts have no braille */
    app->unicode = text_equal(nl_langinfo(CODESET), "UTF-8");
    if (!app->unicode || text_equal(glyphs, "ascii"))
        app->glyphs = GLYPHS_ASCII;
    else if (text_equal(glyphs, "blocks") || (console && text_equal(glyphs, "auto")))
        app->glyphs = GLYPHS_BLOCKS;
    if (!app->unicode && (text_equal(glyphs, "braille") || text_equal(glyphs, "blocks")))
        host_notice(&app->host, NOTICE_INFO, "Drawing in ASCII: %s need a UTF-8 locale, such as LANG=C.UTF-8.",
                    text_equal(glyphs, "blocks") ? "blocks" : "braille dots");
    if (!themes_load(&app->themes, error))
        return false;
    app->theme = theme ? themes_find(&app->themes, theme, error) : 0;
    const cJSON *configured = json_at(app->host.settings->config, "theme");
    if (app->theme < 0 && theme == json_text(configured, ""))
        yaml_mistake(error, app->host.settings->config_path, configured, "%s", error->message);
    return app->theme >= 0;
}

static void on_pixels(void *context)
{
    host_redraw(&((struct app *)context)->host);
}

static void on_no_chafa(void *context)
{
    host_notice(&((struct app *)context)->host, NOTICE_INFO, GRAPHICS_NO_CHAFA);
}

static bool open_terminal(struct app *app, struct error *error)
{
    const char *no_colour = getenv("NO_COLOR");
    struct terminal_options options = {
        .colour = !no_colour || !*no_colour,
        .mouse = app->host.settings->mouse,
        .input = app_input,
        .repaint = on_repaint,
        .ended = on_ended,
        .graphics = app->host.settings->graphics,
        .redraw = on_pixels,
        .no_chafa = on_no_chafa,
        .context = app,
    };
    app->terminal = terminal_open(app->host.loop, &options, error);
    if (app->terminal && terminal_traits(app->terminal)->fallback)
        host_notice(&app->host, NOTICE_INFO, "This machine does not know TERM=%s, so rftop is drawing for %s.",
                    getenv("TERM"), terminal_traits(app->terminal)->fallback);
    return app->terminal != NULL;
}

/* A dropped login sends more than one SIGHUP, and none may end the tasks that go on. */
static void close_terminal(struct app *app)
{
    sigset_t hangup, before;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &hangup, &before);
    terminal_close(app->terminal);
    if (app->host.tasks.count)
        signal(SIGHUP, SIG_IGN);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    timer_stop(&app->draw_timer);
    app->terminal = NULL;
}

enum status app_run(struct loop *loop, const struct settings *settings, const struct app_options *options,
                    struct error *error)
{
    struct app *app = app_new(loop, settings);
    if (choose_looks(app, error) && app_start(app, options, error) && open_terminal(app, error)) {
        on_draw(app);
        while (!host_has_quit(&app->host))
            loop_turn(loop);
        *error = app->failure;
    }
    close_terminal(app);
    while (app->host.tasks.count)
        loop_turn(loop);
    vec_each (farewell, &app->host.farewells)
        fprintf(stderr, "rftop: %s\n", *farewell);
    int signal_number = app->signal_number;
    app_free(app);
    if (signal_number)
        raise(signal_number); /* so that a script that ran the monitor stops too */
    return error->status;
}
