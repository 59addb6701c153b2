#include "tui/app/app_state.h"
#include "tui/app/footer.h"
#include "tui/app/header.h"
#include "tui/core/strip.h"
#include "tui/views/log.h"
#include "tui/views/runs.h"

#define ROOMY_HEIGHT 30
#define LEAST_VIEW_HEIGHT 6
#define MOST_CLOCK_LAG HOUR

static void on_view_changed(void *context)
{
    app_redraw(context);
}

static void add_tabs(struct app *app, const struct view *const *views)
{
    for (; *views; views++)
        vec_push(&app->tabs, (struct tab){*views, (*views)->create(&app->host)});
}

void app_free_views(struct app *app)
{
    vec_each (tab, &app->tabs)
        tab->view->destroy(tab->state);
    vec_free(&app->tabs);
}

void app_reset_views(struct app *app)
{
    static const struct view *const own_views[] = {&log_view, &runs_view, NULL};
    app_free_views(app);
    app->host = (struct view_host){app->loop, app->settings, on_view_changed, app};
    app->focus = (struct focus){NO_PASS, NO_RANK};
    add_tabs(app, leading_views);
    add_tabs(app, own_views);
    add_tabs(app, trailing_views);
}

struct tab *app_tab(const struct app *app)
{
    struct tab *first = NULL;
    vec_each (tab, &app->tabs) {
        if (tab->number && tab->view == app->chosen)
            return tab;
        if (tab->number == 1)
            first = tab;
    }
    return first;
}

struct tab *app_find_tab(const struct app *app, const char *name)
{
    vec_each (tab, &app->tabs)
        if (tab->number && text_equal(tab->view->name, name))
            return tab;
    return NULL;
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

static void number_tabs(struct app *app, const struct view_data *data)
{
    /* Tabs are those of the whole run, so that their keys stay the same while the user travels in time. */
    struct view_data present = *data;
    int count = 0;
    if (data->session)
        present.run = data->session->run;
    vec_each (tab, &app->tabs) {
        bool shown = data->session ? !tab->view->available || tab->view->available(&present) : tab->view == &runs_view;
        tab->number = shown ? ++count : 0;
    }
}

struct screen_state app_screen_state(struct app *app)
{
    struct session *session = app_session(app);
    const struct source_slot *baseline = app->baseline;
    bool present = app->playhead.mode == PLAYHEAD_PRESENT;
    struct run *made = !session  ? run_new()
                       : present ? NULL
                                 : run_as_of(session->run, playhead_moment(&app->playhead, session->run));
    struct view_data data = {
        .run = session && present ? session->run : made,
        .session = session,
        .probe = session && present ? session->probe : NULL,
        .baseline = baseline && baseline->name ? baseline->session->run : NULL,
        .baseline_name = baseline ? baseline->name : NULL,
        .baseline_source = baseline ? baseline->source : NULL,
        .baseline_job =
            baseline && baseline->name ? identity_job_facts(&baseline->session->identity) : (struct job_facts){0},
        .summary = &app->summary,
        .settings = app->settings,
        .focus = &app->focus,
        .live = session && present && !session->finished && session->status.state != LINK_ENDED &&
                !run_is_over(session->run),
        .revision = app->revision + 1,
    };
    data.time = shown_time(&data);
    if (app->summary_revision != data.revision)
        summary_update(&app->summary, data.run, session ? session->run : data.run);
    app->summary_revision = data.revision;
    number_tabs(app, &data);
    struct screen_state screen = {data, &app->summary, &app->playhead, .made = made};
    if (session && session->identity.kind == SOURCE_POD && session->status.state == LINK_LIVE &&
        session->status.last_line_at)
        screen.silence = silence_judge(session->run, session->probe, clock_steady() - session->status.last_line_at);
    return screen;
}

/* Returns what is left of the line. When the names do not all fit, only the open view's is shown. */
static struct rect draw_tabs(struct app *app, struct rect line)
{
    const struct tab *showing = app_tab(app);
    int width = 0;
    vec_each (tab, &app->tabs)
        width += tab->number ? (int)strlen(tab->view->name) + 4 : 0;
    bool named = width <= line.width;
    vec_each (tab, &app->tabs) {
        tab->place = line;
        if (tab == showing) {
            canvas_add(&app->canvas, &line, ROLE_TAB, " %d %s ", tab->number, tab->view->name);
        } else if (tab->number) {
            canvas_add(&app->canvas, &line, ROLE_KEY, " %d ", tab->number);
            canvas_add(&app->canvas, &line, ROLE_TEXT, "%s%s", named ? tab->view->name : "", named ? " " : "");
        }
        tab->place.width = line.x - tab->place.x;
    }
    return line;
}

/* Messages may take what the view can spare. */
static struct rect spare(struct rect area)
{
    rect_take_bottom(&area, LEAST_VIEW_HEIGHT);
    return area;
}

static void draw_top(struct app *app, const struct screen_state *screen, struct rect *area)
{
    struct canvas *canvas = &app->canvas;
    header_draw_identity(screen, app_read_only(app), canvas, rect_take_top(area, 1));
    rect_take_top(area, header_draw_failure(screen, app_tab(app)->number == 1, canvas, spare(*area)));
    struct rect beside_tabs = draw_tabs(app, rect_take_top(area, 1));
    rect_take_top(area, header_draw_headline(screen, canvas, *area));
    rect_take_top(area, header_draw_alerts(screen, canvas, beside_tabs, spare(*area)));
    if (canvas->height >= ROOMY_HEIGHT)
        canvas_fill(canvas, rect_take_top(area, 1), ROLE_BORDER, L'─');
}

static void draw_keys(struct app *app, const struct screen_state *screen, struct rect line)
{
    if (app->quitting) {
        canvas_text(&app->canvas, line, ALIGN_LEFT, ROLE_WARN, "Winding up…");
    } else if (app->dialog) {
        footer_draw_listed(app->dialog->keys, &app->canvas, line);
    } else if (app->question) {
        canvas_add(&app->canvas, &line, ROLE_KEY, "%s: ", app->question);
        field_draw(&app->answer, &app->canvas, line, true);
    } else {
        footer_draw_keys(screen, app_tab(app)->view->hints, app_read_only(app), &app->canvas, line);
    }
}

static void draw_notice(struct app *app, struct rect *area)
{
    static const struct {
        unsigned style;
        const char *mark;
    } looks[] = {{ROLE_ACCENT, "»"}, {ROLE_GOOD, "✓"}, {ROLE_BAD, "✗"}};
    unsigned style = looks[app->notice_level].style;
    int rows = canvas_wrap(&app->canvas, (struct rect){0, 0, area->width - 2, 0}, style, app->notice);
    struct rect place = rect_take_bottom(area, MIN_OF(rows, area->height / 2));
    canvas_text(&app->canvas, rect_take_left(&place, 2), ALIGN_LEFT, style, looks[app->notice_level].mark);
    canvas_wrap(&app->canvas, place, style, app->notice);
}

static void draw_bottom(struct app *app, const struct screen_state *screen, struct rect *area)
{
    draw_keys(app, screen, rect_take_bottom(area, area->height > 1 ? 1 : 0));
    if (app->notice)
        draw_notice(app, area);
    app->scrub = (struct rect){0};
    if (area->height <= LEAST_VIEW_HEIGHT)
        return;
    if (screen->data.session && (app->replay || app->playhead.mode != PLAYHEAD_PRESENT))
        app->scrub = footer_draw_scrub(screen, &app->canvas, rect_take_bottom(area, 1));
    vec_each (task, &app->tasks)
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
    const struct tab *tab = app_tab(app);
    draw_bottom(app, screen, &area);
    struct rect below_identity = area;
    rect_take_top(&below_identity, 1);
    draw_top(app, screen, &area);
    if (!rect_empty(area))
        tab->view->draw(tab->state, &screen->data, &app->canvas, area);
    if (app->dialog) {
        fade(&app->canvas, area);
        app->dialog->draw(app->dialog, &app->canvas, below_identity);
    }
}
