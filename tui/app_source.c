#include <math.h>

#include "base/file.h"
#include "parse/redact.h"
#include "tui/app_state.h"
#include "tui/views/runs.h"

#define REPLAY_SPEED 4
#define MONITOR_FLAGS (SESSION_FOLLOW | SESSION_KEEP_LINES)

static struct opening *opening_new(const char *source, const struct settings *settings)
{
    struct opening *opening = mem_alloc(sizeof *opening);
    opening->source = mem_strdup(source);
    opening->settings = *settings;
    opening->settings.context = opening->context = mem_strdup(settings->context);
    opening->settings.namespace = opening->namespace = mem_strdup(settings->namespace);
    return opening;
}

static void opening_drop(struct opening **slot)
{
    struct opening *opening = *slot;
    *slot = NULL;
    if (!opening)
        return;
    if (opening->session)
        session_close(opening->session);
    free(opening->source);
    free(opening->context);
    free(opening->namespace);
    free(opening->name);
    free(opening);
}

void app_close_sources(struct app *app)
{
    opening_drop(&app->current);
    opening_drop(&app->next);
    opening_drop(&app->baseline);
}

static void begin_run(struct app *app)
{
    app_close_question(app);
    app_reset_views(app);
    app->news = (struct news){0};
    app->summary = (struct summary){0};
    app->timeline = (struct timeline){.speed = app->timeline.speed};
    app->replay = false;
    app->edition++;
}

/* A source that gave nothing leaves nothing to look at. */
static void tell_error(struct app *app, const struct opening *opening, bool empty)
{
    const struct error *error = &opening->session->error;
    if (opening->from_command_line && empty) {
        app->failure = *error;
        app_quit(app);
    } else {
        app_notice(app, NOTICE_BAD, "%s", error->message);
    }
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct app *app = context;
    if (event == SESSION_RESTARTED) {
        begin_run(app);
        app->chosen = NULL;
        app->current->from_command_line = false;
    } else if (event == SESSION_NOTICE) {
        app_notice(app, NOTICE_INFO, "%s", session->notice);
    }
    if (session->finished && session->error.status != STATUS_OK && !app->news.error) {
        app->news.error = true;
        tell_error(app, app->current, !session->run->info.recognized && !session->run->now);
    }
    if (app->timeline.mode == TIMELINE_PRESENT)
        app->edition++;
    if (!timer_waiting(&app->play_timer))
        app_play(app);
    app_redraw(app);
}

static void adopt(struct app *app, struct opening *opening)
{
    begin_run(app);
    opening_drop(&app->current);
    app->current = opening;
    app->chosen = NULL;
    app->busy_until = 0;
    session_listen(opening->session, on_session, app);
    app_redraw(app);
}

static void on_open(void *context)
{
    struct app *app = context;
    struct opening *opening = app->next;
    struct error error = {0};
    app->next = NULL;
    /* A recording has one writer, so a Job that is opened again must be let go first. */
    if (app->current && app->current->session->identity.kind == SOURCE_POD) {
        begin_run(app);
        opening_drop(&app->current);
    }
    opening->session = session_open(app->loop, &opening->settings, opening->source, MONITOR_FLAGS, &error);
    if (opening->session) {
        adopt(app, opening);
    } else {
        app_notice(app, NOTICE_BAD, "%s", error.message);
        opening_drop(&opening);
    }
}

void app_open(struct app *app, const char *source, const struct settings *settings)
{
    struct opening *next = opening_new(source, settings ? settings : app->settings);
    opening_drop(&app->next);
    app->next = next;
    app->seeking = false;
    timer_start(&app->open_timer, app->loop, 0, on_open, app);
}

static char *short_name(const struct session_identity *identity)
{
    const char *suffix = identity->pod ? strrchr(identity->pod, '-') : NULL;
    struct buf name = {0};
    redact_add_safe(&name, slice_of(suffix ? suffix + 1 : file_base_name(identity->name)));
    return buf_take(&name);
}

static void on_baseline(void *context, struct session *session, enum session_event event)
{
    struct app *app = context;
    struct opening *baseline = app->baseline;
    (void)event;
    if (!session->finished || !baseline->source)
        return;
    if (session->error.status == STATUS_OK && !session->run->info.recognized)
        error_format(&session->error, STATUS_USAGE, "%s has no line that rftop knows. Choose a run's log or recording.",
                     baseline->source);
    if (session->error.status == STATUS_OK) {
        free(baseline->name);
        baseline->name = short_name(&session->identity);
    } else {
        error_prefix(&session->error, "cannot load the baseline");
        tell_error(app, baseline, true);
        mem_replace(&baseline->source, NULL);
    }
    app->edition++;
    app_redraw(app);
}

bool app_set_baseline(struct app *app, const char *source, struct error *error)
{
    struct opening *opening = source ? opening_new(source, app->settings) : NULL;
    if (opening && !(opening->session = session_open(app->loop, &opening->settings, source, 0, error))) {
        opening_drop(&opening);
        return error_wrap(error, "cannot load the baseline");
    }
    opening_drop(&app->baseline);
    app->baseline = opening;
    app->edition++;
    if (opening)
        session_listen(opening->session, on_baseline, app);
    return true;
}

bool app_start(struct app *app, const struct app_options *options, struct error *error)
{
    if (!app_set_baseline(app, app->settings->baseline, error))
        return false;
    if (app->baseline)
        app->baseline->from_command_line = true;
    app->seeking = !options->source && !options->demo;
    if (app->seeking)
        return true;
    struct opening *opening = opening_new(options->source, app->settings);
    opening->from_command_line = true;
    opening->session = options->demo
                           ? session_open_demo(app->loop, &opening->settings, MONITOR_FLAGS, error)
                           : session_open(app->loop, &opening->settings, options->source, MONITOR_FLAGS, error);
    if (!opening->session) {
        opening_drop(&opening);
        return false;
    }
    adopt(app, opening);
    if (options->replay) {
        app->replay = true;
        app->timeline = (struct timeline){TIMELINE_PLAYING, 0, options->speed > 0 ? options->speed : REPLAY_SPEED};
    }
    return true;
}

static void seek_job(struct app *app)
{
    const struct catalog *catalog = runs_catalog(app_find_tab(app, runs_view.name)->state);
    if (!catalog->listed)
        return;
    const struct catalog_entry *entry = catalog_only_running(catalog);
    app->seeking = false;
    if (entry && !app->busy_until)
        app_open(app, entry->source, NULL);
}

static void offer_neffs(struct app *app, const struct scene *scene)
{
    const struct tab *tab = app_find_tab(app, "NEFFs"), *showing = app_tab(app);
    if (app->news.neffs || !run_is_over(scene->frame.run) || !scene->frame.run->neff_rows.count || !tab)
        return;
    app->news.neffs = true;
    if (scene->summary->failed || tab == showing || app->timeline.mode == TIMELINE_PAUSED)
        return;
    if (showing->number == 1 && !app->dialog && !app->question && clock_steady() >= app->busy_until)
        app->chosen = tab->view;
    else if (app->news.watched)
        app_notice(app, NOTICE_GOOD, "The run has finished. %d shows its NEFFs and what to optimize first.",
                   tab->number);
}

/* Returns whether this is the first time that it has held. */
static bool first(bool *told, bool holds)
{
    bool fresh = holds && !*told;
    *told |= holds;
    return fresh;
}

void app_tell_news(struct app *app, const struct scene *scene)
{
    const struct session *session = scene->frame.session;
    struct news *news = &app->news;
    if (app->seeking)
        seek_job(app);
    if (!session || session_backlog(session, NULL))
        return;
    /* The bell is for the present, whatever moment is on screen. */
    const struct run *run = session->run;
    bool failed = scene->made ? run_outcome(run) == OUTCOME_FAILED : scene->summary->outcome == OUTCOME_FAILED;
    bool fresh = first(&news->failure, failed);
    fresh |= first(&news->end, run_is_over(run));
    app->bell |= first(&news->hang, scene->silence.verdict == SILENCE_HUNG) || (fresh && news->watched);
    news->hang &= scene->silence.verdict != SILENCE_NORMAL || session->status.state != LINK_LIVE;
    news->failure = failed;
    news->watched |= !news->end && session->status.state != LINK_CONNECTING && session->status.state != LINK_ENDED;
    offer_neffs(app, scene);
}
