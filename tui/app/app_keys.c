#include "tui/app/app_state.h"
#include "tui/app/export_dialog.h"
#include "tui/app/footer.h"
#include "tui/app/help_dialog.h"
#include "tui/app/quit_dialog.h"
#include "tui/dialogs/launch.h"
#include "tui/dialogs/pull.h"
#include "tui/views/log.h"
#include "tui/views/runs.h"

#define BUSY_TIME (10 * SECOND)

bool app_read_only(const struct app *app)
{
    const struct session *session = app_session(app);
    return settings_read_only(app->settings, session && session->identity.context ? session->identity.context
                                                                                  : app->settings->context);
}

void app_close_question(struct app *app)
{
    mem_replace(&app->question, NULL);
    field_free(&app->answer);
}

static void show_line(struct app *app, const struct view_data *data, moment when)
{
    struct tab *tab = app_find_tab(app, log_view.name);
    if (!tab)
        return;
    log_show(tab->state, run_locate(data->run, when));
    app->chosen = tab->view;
}

/* A row of Runs is where it was listed, though the kubeconfig's current context may have changed since. */
static struct settings place_of(const struct app *app, const char *source)
{
    return catalog_place(runs_catalog(app_find_tab(app, runs_view.name)->state), source);
}

static void choose_baseline(struct app *app, const char *source)
{
    struct error error = {0};
    bool drop = !source || (app->baseline && text_equal(app->baseline->source, source));
    struct settings place = drop ? (struct settings){0} : place_of(app, source);
    if (!app_set_baseline(app, drop ? NULL : source, &place, &error))
        app_notice(app, NOTICE_BAD, "%s", error.message);
    else if (drop)
        app_notice(app, NOTICE_INFO, "The baseline is dropped.");
    else
        app_notice(app, NOTICE_INFO, "The baseline is %s.", source);
}

static void grant(struct app *app, const struct view_data *data, const struct request *request)
{
    const struct tab *tab = request->show ? app_find_tab(app, request->show) : NULL;
    if (request->ask) {
        mem_replace(&app->question, request->ask);
        field_set(&app->answer, request->ask_text);
        app->chosen = app_tab(app)->view;
    }
    if (request->notice)
        app_notice(app, NOTICE_INFO, "%s", request->notice);
    if (tab)
        app->chosen = tab->view;
    if (request->show_line)
        show_line(app, data, request->show_line);
    if (request->open) {
        struct settings place = place_of(app, request->open);
        app_open(app, request->open, &place);
    }
    if (request->baseline)
        choose_baseline(app, request->baseline);
}

static void answer(struct app *app, const struct view_data *data, int key)
{
    const struct tab *tab = app_tab(app);
    struct request request = {0};
    enum typing typing = key == PRESS_ENTER ? TYPING_ACCEPTED : key == PRESS_ESCAPE ? TYPING_CANCELLED : TYPING_CHANGED;
    if (typing == TYPING_CHANGED && !field_key(&app->answer, key))
        return;
    char *text = mem_strdup(buf_text(&app->answer.text));
    if (typing != TYPING_CHANGED)
        app_close_question(app);
    if (tab->view->typed)
        tab->view->typed(tab->state, data, typing, text, &request);
    grant(app, data, &request);
    free(text);
}

static void offer_to_view(struct app *app, const struct screen_state *screen, enum action action)
{
    const struct tab *tab = app_tab(app);
    struct request request = {0};
    if (tab->view->act(tab->state, &screen->data, action, &request)) {
        grant(app, &screen->data, &request);
    } else if (action == ACTION_SELECT && screen->summary->failed) {
        moment when = screen->summary->diagnosis.moment;
        show_line(app, &screen->data, when ? when : screen->data.run->now);
    } else if (action == ACTION_BASELINE && screen->data.baseline_source) {
        choose_baseline(app, NULL);
    } else if (action == ACTION_BASELINE) {
        app->chosen = &runs_view;
        app_notice(app, NOTICE_INFO, "Choose a run and press %s again. For a file, start with --baseline FILE.",
                   keys_name(ACTION_BASELINE, true).text);
    }
}

static void choose_tab(struct app *app, int number)
{
    vec_each (tab, &app->tabs)
        if (tab->number == number)
            app->chosen = tab->view;
}

static void step_tab(struct app *app, int step)
{
    int count = 1;
    vec_each (tab, &app->tabs)
        count = MAX_OF(count, tab->number);
    choose_tab(app, (app_tab(app)->number - 1 + step + count) % count + 1);
}

static void next_theme(struct app *app)
{
    app->theme = (app->theme + 1) % (int)app->themes.count;
    app_notice(app, NOTICE_INFO, "Theme: %s%s", app->themes.items[app->theme].name,
               terminal_traits(app->terminal)->depth == DEPTH_NONE ? " (colour is off, or this terminal has none)"
                                                                   : "");
}

static void next_glyphs(struct app *app)
{
    static const char *const names[] = {"braille", "blocks", "ascii"};
    if (app->unicode)
        app->glyphs = (enum glyphs)((app->glyphs + 1) % COUNT_OF(names));
    app_notice(app, NOTICE_INFO, "Glyphs: %s%s", names[app->glyphs],
               app->unicode ? "" : " (the others need a UTF-8 locale, such as LANG=C.UTF-8)");
}

static void act(struct app *app, enum action action, int key)
{
    switch (action) {
    case ACTION_VIEW:
        choose_tab(app, key - '0');
        break;
    case ACTION_NEXT_VIEW:
    case ACTION_PREVIOUS_VIEW:
        step_tab(app, action == ACTION_NEXT_VIEW ? 1 : -1);
        break;
    case ACTION_EXPORT:
        export_dialog_open(app);
        break;
    case ACTION_PULL:
        pull_dialog_open(app);
        break;
    case ACTION_RELAUNCH:
        launch_dialog_open(app);
        break;
    case ACTION_THEME:
        next_theme(app);
        break;
    case ACTION_GLYPHS:
        next_glyphs(app);
        break;
    case ACTION_HELP:
        help_dialog_open(app);
        break;
    case ACTION_QUIT:
        if (app->tasks.count)
            quit_dialog_open(app);
        else
            app_quit(app);
        break;
    default:
        break;
    }
}

static void press(struct app *app, const struct screen_state *screen, int key)
{
    enum action action = keys_action(key);
    bool travels = action >= ACTION_FIRST_OF_TIME && action < ACTION_FIRST_OF_APP;
    int typed = key == PRESS_CONTROL('c') ? PRESS_ESCAPE : key;
    if (!travels)
        app->busy_until = clock_steady() + BUSY_TIME;
    if (app->dialog)
        app->dialog->key(app->dialog, typed);
    else if (app->question)
        answer(app, &screen->data, typed);
    else if (bindings[action].writes && app_read_only(app))
        app_notice(app, NOTICE_BAD, "Cannot %s: rftop is read-only here, by --read-only or the config file.",
                   bindings[action].label);
    else if (travels)
        app_travel(app, action);
    else if (action >= ACTION_FIRST_OF_APP)
        act(app, action, key);
    else if (action != ACTION_NONE)
        offer_to_view(app, screen, action);
}

static void click(struct app *app, const struct view_data *data, int x, int y)
{
    const struct tab *showing = app_tab(app);
    if (app->dialog || app->question)
        return;
    app->busy_until = clock_steady() + BUSY_TIME;
    vec_each (tab, &app->tabs)
        if (tab->number && rect_holds(tab->place, x, y))
            app->chosen = tab->view;
    if (data->session && rect_holds(app->scrub, x, y))
        app_seek(app, footer_scrub_moment(data->session->run, app->scrub, x));
    else if (showing->view->click)
        showing->view->click(showing->state, data, x, y);
}

void app_input(void *context, const struct input *input)
{
    struct app *app = context;
    enum action action = keys_action(input->key);
    if (action == ACTION_SUSPEND) {
        terminal_suspend(app->terminal);
    } else if (action == ACTION_REPAINT) {
        app->afresh = true;
    } else if (!app->quitting) {
        struct screen_state screen = app_screen_state(app);
        app_drop_notice(app);
        if (input->click)
            click(app, &screen.data, input->x, input->y);
        else
            press(app, &screen, input->key);
        screen_state_close(&screen);
    }
    app_draw_now(app);
}
