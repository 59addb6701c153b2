#include <math.h>

#include "base/file.h"
#include "parse/redact.h"
#include "tui/app_state.h"
#include "tui/views/runs.h"

#define REPLAY_SPEED 4
#define LEAST_WATCH SECOND
#define MONITOR_FLAGS (SESSION_FOLLOW | SESSION_KEEP_LINES)

/* Of `place`, which may be NULL, only the context and namespace count: the rest stays as the user gave it. */
static struct opening *opening_new(const struct app *app, const char *source, const struct settings *place)
{
    const struct settings *settings = app->settings;
    struct opening *opening = mem_alloc(sizeof *opening);
    opening->source = mem_strdup(source);
    opening->settings = *settings;
    opening->settings.context = opening->context = mem_strdup((place && place->context ? place : settings)->context);
    opening->settings.namespace = opening->namespace =
        mem_strdup((place && place->namespace ? place : settings)->namespace);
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
    app->session_edition = 0;
    app->edition++;
}

/* A SOURCE on the command line that gives nothing to look at is an error of the command, unless the user has begun to
 * look all the same. Returns whether that ended the program. */
static bool give_up(struct app *app, const struct opening *opening)
{
    if (!opening->from_command_line || app->busy_until)
        return false;
    app->failure = opening->session->error;
    app_quit(app);
    return true;
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct app *app = context;
    if (event == SESSION_RESTARTED) {
        begin_run(app);
        app->chosen = NULL;
        app->current->from_command_line = false;
    }
    bool unread = !session->run->info.recognized && (!session->run->now || session->error.status == STATUS_USAGE);
    if (session->finished && session->error.status != STATUS_OK && unread)
        give_up(app, app->current);
    /* Even while paused: the arrays that a past moment borrows may have moved. */
    app->edition += app->session_edition != session->edition;
    app->session_edition = session->edition;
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
    struct opening *next = opening_new(app, source, settings);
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
    if (session->error.status == STATUS_OK) {
        free(baseline->name);
        baseline->name = short_name(&session->identity);
    } else {
        error_prefix(&session->error, "cannot load the baseline");
        if (!give_up(app, baseline))
            app_notice(app, NOTICE_BAD, "%s", session->error.message);
        mem_replace(&baseline->source, NULL);
    }
    app->edition++;
    app_redraw(app);
}

bool app_set_baseline(struct app *app, const char *source, const struct settings *place, struct error *error)
{
    struct opening *opening = source ? opening_new(app, source, place) : NULL;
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
    if (!app_set_baseline(app, app->settings->baseline, NULL, error))
        return false;
    if (app->baseline)
        app->baseline->from_command_line = true;
    app->seeking = !options->source && !options->demo;
    if (app->seeking)
        return true;
    struct settings place = {.context = options->context, .namespace = options->namespace};
    struct opening *opening = opening_new(app, options->source, &place);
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
    if (!entry || app->busy_until)
        return;
    struct settings place = catalog_place(catalog, entry->source);
    app_open(app, entry->source, &place);
}

/* Whether the run was under way on screen, rather than just loaded. */
static bool was_watched(const struct news *news)
{
    return news->seen_running && clock_steady() - news->seen_running >= LEAST_WATCH;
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
    else if (was_watched(&app->news))
        app_notice(app, NOTICE_GOOD, "The run has finished. %d shows its NEFFs and what to optimize first.",
                   tab->number);
}

/* Returns whether it has just begun to hold. */
static bool begins(bool *held, bool holds)
{
    bool fresh = holds && !*held;
    *held = holds;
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
    enum link_state state = session->status.state;
    bool fresh = begins(&news->failure, (scene->made ? run_outcome(run) : scene->summary->outcome) == OUTCOME_FAILED);
    fresh |= begins(&news->end, run_is_over(run));
    app->bell |= fresh && was_watched(news);
    /* A hang is over when output comes again, not when the evidence wavers or the link is cut. */
    bool still_silent = scene->silence.verdict != SILENCE_NORMAL || state != LINK_LIVE;
    app->bell |= begins(&news->hang, scene->silence.verdict == SILENCE_HUNG || (news->hang && still_silent));
    if (!news->seen_running && !news->end && (state == LINK_WAITING || (state == LINK_LIVE && run->now)))
        news->seen_running = clock_steady();
    offer_neffs(app, scene);
}
