#include "tui/app/app_state.h"
#include "tui/app/footer.h"
#include "tui/app/header.h"
#include "tui/app/tab_bar.h"

#define ROOMY_HEIGHT 30
#define LEAST_VIEW_HEIGHT 6
#define MOST_CLOCK_LAG HOUR

struct view_set *app_views(struct app *app)
{
    return app->views.stack.count || !app->current->session ? &app->views : &app->current->views;
}

struct tab *app_tab_of(const struct app *app, const struct registered_view *entry)
{
    const struct view_set *views = entry->scope == VIEW_OF_APP ? &app->views : &app->current->views;
    vec_each (tab, &views->tabs)
        if (tab->entry == entry)
            return tab;
    return NULL;
}

bool app_read_only(const struct app *app)
{
    const struct session *session = app->current->session;
    const struct settings *settings = app->host.settings;
    if (app->view_host.generated && session && session->identity.kind == SOURCE_RECORDING)
        return true; /* its Job is invented */
    return settings_read_only(settings,
                              session && session->identity.context ? session->identity.context : settings->context);
}

/* A file may be followed long after it was written, and the demo keeps a time of its own. */
static nanos shown_time(const struct view_data *data)
{
    if (!data->live)
        return data->run->last_time;
    enum source_kind kind = data->session->identity.kind;
    nanos now = clock_wall(), lag = now - data->run->last_time;
    bool current = kind == SOURCE_POD || (kind != SOURCE_DEMO && lag >= 0 && lag < MOST_CLOCK_LAG);
    return current ? now : data->run->last_time;
}

/* Tabs are those of the whole run, so that they stay while the user travels in time. */
static void update_tabs(struct app *app, const struct view_data *data)
{
    struct view_data present = *data;
    if (data->session)
        present.run = data->session->run;
    view_set_update(&app->current->views, &present);
    view_set_update(&app->views, &present);
}

static void on_checkout(void *context)
{
    struct app *app = context;
    app->revision++;
    host_redraw(&app->host);
}

/* git is asked once for each commit, and a frame does not wait for the answer. */
static const char *local_head(struct app *app, const struct session *session)
{
    const struct run_info *info = session && session->identity.kind != SOURCE_DEMO ? &session->run->info : NULL;
    if (!info || !info->commit)
        return NULL;
    if (strncmp(info->commit, app->checkout.commit, sizeof app->checkout.commit - 1) != 0)
        checkout_ask(&app->checkout, app->host.loop, info->commit, on_checkout, app);
    return checkout_head_if_related(&app->checkout, info->branch);
}

/* The run that is tagged as the baseline is not compared with itself. */
static const struct baseline *baseline_for(const struct app *app, const struct session *session)
{
    static const struct baseline none;
    const struct baseline *baseline = &app->baseline;
    bool itself = baseline->by_tag && session && session->identity.recording &&
                  text_equal(session->identity.recording, baseline->session->identity.recording);
    return itself ? &none : baseline;
}

struct screen_state app_screen_state(struct app *app)
{
    struct open_run *shown = app->current;
    struct session *session = shown->session;
    const struct baseline *baseline = baseline_for(app, session);
    bool present = shown->playhead.mode == PLAYHEAD_PRESENT;
    struct run *made = !session  ? run_new()
                       : present ? NULL
                                 : run_as_of(session->run, playhead_moment(&shown->playhead, session->run));
    struct probe *past_probe = session && !present ? mem_alloc(sizeof *past_probe) : NULL;
    struct view_data data = {
        .run = session && present ? session->run : made,
        .session = session,
        .probe = past_probe ? (run_probe(made, past_probe) ? past_probe : NULL)
                 : session  ? session->probe
                            : NULL,
        .baseline = baseline->name ? baseline->session->run : NULL,
        .baseline_session = baseline->name ? baseline->session : NULL,
        .baseline_name = baseline->name,
        .baseline_source = baseline->source,
        .baseline_job = baseline->name ? identity_job_facts(&baseline->session->identity) : (struct job_facts){0},
        .repeats = baseline->name ? &baseline->repeats : NULL,
        .summary = &shown->summary,
        .local_head = local_head(app, session),
        .settings = app->host.settings,
        .focus = &shown->focus,
        .live = session && present && !session->finished && session->status.state != LINK_ENDED &&
                !run_is_over(session->run),
        .revision = app->revision + shown->revision + 1,
    };
    data.time = shown_time(&data);
    if (shown->summary_revision != data.revision)
        summary_update(&shown->summary, data.run, session ? session->run : data.run);
    shown->summary_revision = data.revision;
    update_tabs(app, &data);
    data.entered = app_views(app)->stack.count > 1;
    struct screen_state screen = {data, &shown->summary, &shown->playhead, .made = made, .past_probe = past_probe};
    if (session && (session->identity.kind == SOURCE_POD || session->probe) && session->status.state == LINK_LIVE &&
        session->status.last_line_at)
        screen.silence = silence_judge(session->run, session->probe, clock_steady() - session->status.last_line_at);
    return screen;
}

/* The name of the view that Esc comes back to, or NULL. */
static const char *way_back(struct app *app)
{
    const struct view_set *views = app_views(app);
    if (views->stack.count > 1)
        return view_set_page(views, 1).view->name;
    if (views == &app->views)
        return app->covering ? view_set_page(&app->current->views, 0).view->name : NULL;
    return app->current->opened_from ? app->current->opened_from->entry->view->name : NULL;
}

/* Messages may take what the view can spare. */
static struct rect spare(struct rect area)
{
    rect_take_bottom(&area, LEAST_VIEW_HEIGHT);
    return area;
}

/* With no run open, one row is enough. */
static void draw_home_top(struct app *app, const struct screen_state *screen, struct rect line)
{
    struct page page = view_set_page(&app->views, 0);
    canvas_add(&app->canvas, &line, ROLE_KEY, "rftop ");
    line = tab_bar_draw(&app->views, &app->current->views, page, &app->canvas, line);
    rect_take_left(&line, 1);
    if (app_read_only(app))
        canvas_text(&app->canvas, rect_take_right(&line, (int)strlen("  read-only")), ALIGN_RIGHT, ROLE_DIM,
                    "read-only");
    if (page.view->caption)
        page.view->caption(page.state, &screen->data, &app->canvas, line);
}

static void draw_top(struct app *app, const struct screen_state *screen, struct rect *area)
{
    struct canvas *canvas = &app->canvas;
    struct page page = view_set_page(app_views(app), 0);
    if (!screen->data.session) {
        draw_home_top(app, screen, rect_take_top(area, 1));
        rect_take_top(area, canvas->height >= ROOMY_HEIGHT);
        return;
    }
    header_draw_identity(screen, app_read_only(app), canvas, rect_take_top(area, 1));
    rect_take_top(area, header_draw_failure(screen, page.tab->entry->key == '1', canvas, spare(*area)));
    struct rect beside_tabs = tab_bar_draw(&app->views, &app->current->views, page, canvas, rect_take_top(area, 1));
    rect_take_top(area, header_draw_headline(screen, canvas, *area));
    rect_take_top(area, header_draw_alerts(screen, canvas, beside_tabs, spare(*area)));
    if (canvas->height >= ROOMY_HEIGHT)
        canvas_fill(canvas, rect_take_top(area, 1), ROLE_BORDER, L'─');
    if (page.view->caption)
        page.view->caption(page.state, &screen->data, canvas, rect_take_top(area, 1));
}

static void draw_keys(struct app *app, const struct screen_state *screen, struct rect line)
{
    if (app->host.quitting) {
        canvas_text(&app->canvas, line, ALIGN_LEFT, ROLE_WARN, "Winding up…");
    } else if (app->host.dialog) {
        footer_draw_listed(app->host.dialog->keys, &app->canvas, line);
    } else if (app->question) {
        canvas_add(&app->canvas, &line, ROLE_KEY, "%s: ", app->question);
        field_draw(&app->answer, &app->canvas, line, true);
    } else {
        footer_draw_keys(screen, view_set_page(app_views(app), 0).view->hints, way_back(app), app_read_only(app),
                         &app->canvas, line);
    }
}

static void draw_notice(struct app *app, struct rect *area)
{
    static const struct {
        unsigned style;
        const char *mark;
    } looks[] = {{ROLE_ACCENT, "»"}, {ROLE_GOOD, "✓"}, {ROLE_BAD, "✗"}};
    unsigned style = looks[app->host.notice_level].style;
    int rows = canvas_wrap(&app->canvas, (struct rect){0, 0, area->width - 2, 0}, style, app->host.notice);
    struct rect place = rect_take_bottom(area, MIN_OF(rows, area->height / 2));
    canvas_text(&app->canvas, rect_take_left(&place, 2), ALIGN_LEFT, style, looks[app->host.notice_level].mark);
    canvas_wrap(&app->canvas, place, style, app->host.notice);
}

static void draw_bottom(struct app *app, const struct screen_state *screen, struct rect *area)
{
    draw_keys(app, screen, rect_take_bottom(area, area->height > 1 ? 1 : 0));
    if (app->host.notice)
        draw_notice(app, area);
    app->scrub = (struct rect){0};
    if (area->height <= LEAST_VIEW_HEIGHT)
        return;
    if (screen->data.session && (app->current->replay || app->current->playhead.mode != PLAYHEAD_PRESENT))
        app->scrub = footer_draw_scrub(screen, &app->canvas, rect_take_bottom(area, 1));
    vec_each (task, &app->host.tasks)
        footer_draw_task(*task, &app->canvas, rect_take_bottom(area, 1));
}

static void fade(struct canvas *canvas, struct rect area)
{
    for (int at = area.y * canvas->width; at < (area.y + area.height) * canvas->width; at++)
        canvas->cells[at].style = ROLE_BORDER;
}

void app_compose(struct app *app, const struct screen_state *screen)
{
    struct rect area = canvas_area(&app->canvas);
    struct page page = view_set_page(app_views(app), 0);
    app->view_host.may_attach = !app->seeking && !timer_waiting(&app->next.timer);
    vec_each (tab, &app->views.tabs)
        if (tab->entry->view->set_shown)
            tab->entry->view->set_shown(tab->state, tab == page.tab);
    draw_bottom(app, screen, &area);
    struct rect below_identity = area;
    rect_take_top(&below_identity, 1);
    draw_top(app, screen, &area);
    if (!rect_empty(area))
        page.view->draw(page.state, &screen->data, &app->canvas, area);
    if (app->host.dialog) {
        fade(&app->canvas, area);
        app->host.dialog->draw(app->host.dialog, &app->canvas, below_identity);
    }
}
