#include "tui/app/app_state.h"
#include "tui/app/export_dialog.h"
#include "tui/app/footer.h"
#include "tui/dialogs/help.h"
#include "tui/dialogs/launch.h"
#include "tui/dialogs/pull.h"
#include "tui/dialogs/quit.h"
#include "tui/dialogs/stop.h"
#include "tui/dialogs/sweep.h"
#include "tui/views/log.h"
#include "tui/views/runs.h"
#include "tui/views/views.h"

#define BUSY_TIME (10 * SECOND)

/* ---- Going from view to view ---- */

static struct tab *find_tab(const struct app *app, const char *name)
{
    struct tab *tab = view_set_find(&app->current->views, name);
    return tab ? tab : view_set_find(&app->views, name);
}

/* With `jump`, Esc comes back to where the user is now. */
static void go_to_tab(struct app *app, struct tab *tab, bool jump)
{
    bool own = tab->entry->scope == VIEW_OF_APP;
    view_set_choose(&app->views, own ? tab : NULL);
    app->covering = own && jump && app->current->session;
    if (own)
        return;
    if (jump)
        view_set_jump(&app->current->views, tab);
    else
        view_set_choose(&app->current->views, tab);
}

static void go_back(struct app *app)
{
    struct view_set *views = app_views(app);
    if (view_set_back(views))
        return;
    if (views == &app->views && app->covering)
        view_set_choose(views, NULL);
    else if (views != &app->views && app->current->opened_from)
        app_go_home(app, app->current->opened_from);
}

static void choose_tab(struct app *app, int key)
{
    const char *absent = NULL;
    for (const struct registered_view *entry = view_registry; entry->view; entry++) {
        if (entry->key != key || entry->scope == VIEW_PUSHED)
            continue;
        struct tab *tab = find_tab(app, entry->view->name);
        if (tab) {
            go_to_tab(app, tab, false);
            return;
        }
        absent = app->current->session ? entry->when_absent : "Open a run first.";
    }
    if (absent)
        host_notice(&app->host, NOTICE_INFO, "%s", absent);
}

static void step_tab(struct app *app, int step)
{
    int at = (int)(view_set_page(app_views(app), 0).tab->entry - view_registry), count = at + 1;
    struct tab *tab;
    while (view_registry[count].view)
        count++;
    do {
        at = (at + step + count) % count;
        tab = app_tab_of(app, &view_registry[at]);
    } while (!tab || !tab->available);
    go_to_tab(app, tab, false);
}

static void show_line(struct app *app, const struct view_data *data, moment when)
{
    struct tab *tab = find_tab(app, log_view.name);
    if (!tab)
        return;
    log_show(tab->state, run_locate(data->run, when));
    go_to_tab(app, tab, true);
}

/* ---- What a view asks for ---- */

static void choose_baseline(struct app *app, const struct request *request)
{
    struct error error = {0};
    bool drop = !request->baseline || text_equal(app->baseline.source, request->baseline);
    if (!app_set_baseline(app, drop ? NULL : request->baseline, request->context, request->namespace, &error))
        host_notice(&app->host, NOTICE_BAD, "%s", error.message);
    else if (drop)
        host_notice(&app->host, NOTICE_INFO, "The baseline is dropped.");
    else
        host_notice(&app->host, NOTICE_INFO, "The baseline is %s.", request->baseline);
}

static void grant(struct app *app, const struct view_data *data, const struct request *request)
{
    struct view_set *views = app_views(app);
    struct tab *showing = view_set_page(views, 0).tab, *tab = request->show ? find_tab(app, request->show) : NULL;
    if (request->ask) {
        mem_replace(&app->question, request->ask);
        field_set(&app->answer, request->ask_text);
        if (!views->stack.count) /* so that the answer goes to this view, whatever comes first by then */
            view_set_choose(views, showing);
    }
    if (request->notice)
        host_notice(&app->host, NOTICE_INFO, "%s", request->notice);
    if (request->open) {
        app_open_soon(app, request->open, request->context, request->namespace);
        app->next.from = views == &app->views ? showing : NULL;
    }
    if (request->baseline)
        choose_baseline(app, request);
    if (request->push)
        view_set_push(views, request->push, request->argument, request->title);
    if (tab)
        go_to_tab(app, tab, true);
    if (request->show_line)
        show_line(app, data, request->show_line);
}

static void answer(struct app *app, const struct view_data *data, int key)
{
    struct page page = view_set_page(app_views(app), 0);
    struct request request = {0};
    enum typing typing = key == PRESS_ENTER ? TYPING_ACCEPTED : key == PRESS_ESCAPE ? TYPING_CANCELLED : TYPING_CHANGED;
    if (typing == TYPING_CHANGED && !field_key(&app->answer, key))
        return;
    char *text = mem_strdup(buf_text(&app->answer.text));
    if (typing != TYPING_CHANGED)
        app_close_question(app);
    if (page.view->typed)
        page.view->typed(page.state, data, typing, text, &request);
    grant(app, data, &request);
    free(text);
}

static void offer_to_view(struct app *app, const struct screen_state *screen, enum action action)
{
    struct page page = view_set_page(app_views(app), 0);
    struct request request = {0};
    if (page.view->act(page.state, &screen->data, action, &request)) {
        grant(app, &screen->data, &request);
    } else if (action == ACTION_BACK) {
        go_back(app);
    } else if (action == ACTION_SELECT && screen->summary->failed) {
        moment when = screen->summary->diagnosis.moment;
        show_line(app, &screen->data, when ? when : screen->data.run->now);
    } else if (action == ACTION_BASELINE && screen->data.baseline_source) {
        choose_baseline(app, &(struct request){0});
    } else if (action == ACTION_BASELINE) {
        go_to_tab(app, find_tab(app, runs_view.name), true);
        host_notice(&app->host, NOTICE_INFO, "Choose a run and press %s again. For a file, start with --baseline FILE.",
                    keys_name(ACTION_BASELINE, true).text);
    }
}

/* ---- Keys ---- */

static void next_theme(struct app *app)
{
    app->theme = (app->theme + 1) % (int)app->themes.count;
    host_notice(&app->host, NOTICE_INFO, "Theme: %s%s", app->themes.items[app->theme].name,
                terminal_traits(app->terminal)->depth == DEPTH_NONE ? " (colour is off, or this terminal has none)"
                                                                    : "");
}

static void next_glyphs(struct app *app)
{
    static const char *const names[] = {"braille", "blocks", "ascii"};
    if (app->unicode)
        app->glyphs = (enum glyphs)((app->glyphs + 1) % COUNT_OF(names));
    host_notice(&app->host, NOTICE_INFO, "Glyphs: %s%s", names[app->glyphs],
                app->unicode ? "" : " (the others need a UTF-8 locale, such as LANG=C.UTF-8)");
}

static void show_stacks(struct app *app)
{
    if (!app->current->session) {
        host_notice(&app->host, NOTICE_INFO, "Open a run first.");
        return;
    }
    session_take_stacks(app->current->session);
    if (view_set_page(app_views(app), 0).view != &stacks_view)
        view_set_push(app_views(app), &stacks_view, NULL, NULL);
}

/* For the caller to free; NULL if the run names no Job. */
static char *job_source(const struct session_identity *identity)
{
    if (identity->kind == SOURCE_RECORDING && identity->recording)
        return mem_printf("run/%s", identity->recording);
    if (identity->kind == SOURCE_POD)
        return identity->job ? mem_printf("job/%s", identity->job) : mem_strdup(identity->name);
    return NULL;
}

/* On the board it is of the selected row, and elsewhere of the open run. */
static void open_job_dialog(struct app *app, const struct screen_state *screen, enum action action,
                            void (*open)(struct dialog_host *host, const struct dialog_subject *subject))
{
    struct page page = view_set_page(app_views(app), 0);
    struct request request = {0};
    const struct session_identity *identity = screen->data.session ? &screen->data.session->identity : NULL;
    bool of_row = page.view == &runs_view && page.view->act(page.state, &screen->data, action, &request);
    char *source = !of_row && identity ? job_source(identity) : NULL;
    struct dialog_subject subject = {request.subject, request.context, request.namespace};
    if (source)
        subject = (struct dialog_subject){source, identity->context, identity->namespace, identity->server,
                                          json_text(identity->manifest, "metadata.uid")};
    if (request.notice)
        host_notice(&app->host, NOTICE_INFO, "%s", request.notice);
    else
        open(&app->host, &subject);
    free(source);
}

static void act(struct app *app, const struct screen_state *screen, enum action action, int key)
{
    switch (action) {
    case ACTION_VIEW:
        choose_tab(app, key);
        break;
    case ACTION_NEXT_VIEW:
    case ACTION_PREVIOUS_VIEW:
        step_tab(app, action == ACTION_NEXT_VIEW ? 1 : -1);
        break;
    case ACTION_STACKS:
        show_stacks(app);
        break;
    case ACTION_EXPORT:
        export_dialog_open(app);
        break;
    case ACTION_PULL:
        pull_dialog_open(&app->host);
        break;
    case ACTION_STOP:
        open_job_dialog(app, screen, action, stop_dialog_open);
        break;
    case ACTION_SWEEP:
        open_job_dialog(app, screen, action, sweep_dialog_open);
        break;
    case ACTION_RELAUNCH:
        open_job_dialog(app, screen, action, launch_dialog_open);
        break;
    case ACTION_THEME:
        next_theme(app);
        break;
    case ACTION_GLYPHS:
        next_glyphs(app);
        break;
    case ACTION_HELP:
        help_dialog_open(&app->host, view_set_page(app_views(app), 0).view);
        break;
    case ACTION_QUIT:
        if (app->host.tasks.count)
            quit_dialog_open(&app->host);
        else
            host_quit(&app->host);
        break;
    default:
        break;
    }
}

/* With no run open, the key of a run's view opens the selected run in that view. Returns whether it was such a key. */
static bool open_in_view(struct app *app, const struct screen_state *screen, int key)
{
    const struct registered_view *entry = view_registry;
    while (entry->view && !(entry->key == key && entry->scope == VIEW_OF_RUN))
        entry++;
    if (!entry->view || screen->data.session)
        return false;
    offer_to_view(app, screen, ACTION_SELECT);
    app->next.view = entry;
    return timer_waiting(&app->next.timer);
}

static void press(struct app *app, const struct screen_state *screen, int key)
{
    enum action action = key == ' ' && !screen->data.session ? ACTION_PICK : keys_action(key); /* nothing to pause */
    bool travels = action >= ACTION_FIRST_OF_TIME && action < ACTION_FIRST_OF_APP;
    int typed = key == PRESS_CONTROL('c') ? PRESS_ESCAPE : key;
    if (!travels)
        app->busy_until = clock_steady() + BUSY_TIME;
    if (app->host.dialog)
        app->host.dialog->key(app->host.dialog, typed);
    else if (app->question)
        answer(app, &screen->data, typed);
    else if (bindings[action].writes && app_read_only(app))
        host_notice(&app->host, NOTICE_BAD, "Cannot %s: rftop is read-only here, by --read-only or the config file.",
                    bindings[action].label);
    else if (open_in_view(app, screen, key))
        return;
    else if (travels)
        open_run_travel(app->current, action, &app->host);
    else if (action >= ACTION_FIRST_OF_APP)
        act(app, screen, action, key);
    else if (action != ACTION_NONE)
        offer_to_view(app, screen, action);
    else
        choose_tab(app, key);
}

static void click(struct app *app, const struct view_data *data, int x, int y)
{
    struct page page = view_set_page(app_views(app), 0);
    if (app->host.dialog || app->question)
        return;
    app->busy_until = clock_steady() + BUSY_TIME;
    for (const struct registered_view *entry = view_registry; entry->view; entry++) {
        struct tab *tab = app_tab_of(app, entry);
        if (tab && tab->available && rect_holds(tab->place, x, y)) {
            go_to_tab(app, tab, false);
            return;
        }
    }
    if (data->session && rect_holds(app->scrub, x, y))
        open_run_seek(app->current, footer_scrub_moment(data->session->run, app->scrub, x));
    else if (page.view->click)
        page.view->click(page.state, data, x, y);
}

void app_take_input(struct app *app, const struct input *input)
{
    struct screen_state screen = app_screen_state(app);
    host_drop_notice(&app->host);
    if (input->click)
        click(app, &screen.data, input->x, input->y);
    else
        press(app, &screen, input->key);
    screen_state_close(&screen);
}
