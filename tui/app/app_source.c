#include <math.h>

#include "base/file.h"
#include "base/redact.h"
#include "source/demo/demo.h"
#include "source/open.h"
#include "tui/app/app_state.h"
#include "tui/views/runs.h"

#define REPLAY_SPEED 4
#define LEAST_WATCH SECOND
#define MONITOR_FLAGS (SESSION_FOLLOW | SESSION_KEEP_LINES)

/* Of `place`, which may be NULL, only the context and namespace count: the rest stays as the user gave it. */
static struct source_slot *source_slot_new(const struct app *app, const char *source, const struct settings *place)
{
    const struct settings *settings = app->settings;
    struct source_slot *slot = mem_alloc(sizeof *slot);
    slot->source = mem_strdup(source);
    slot->settings = *settings;
    slot->settings.context = slot->context = mem_strdup((place && place->context ? place : settings)->context);
    slot->settings.namespace = slot->namespace = mem_strdup((place && place->namespace ? place : settings)->namespace);
    return slot;
}

static void source_slot_drop(struct source_slot **holder)
{
    struct source_slot *slot = *holder;
    *holder = NULL;
    if (!slot)
        return;
    if (slot->session)
        session_close(slot->session);
    free(slot->source);
    free(slot->context);
    free(slot->namespace);
    free(slot->name);
    free(slot);
}

void app_close_sources(struct app *app)
{
    source_slot_drop(&app->current);
    source_slot_drop(&app->next);
    source_slot_drop(&app->baseline);
}

static void begin_run(struct app *app)
{
    app_close_question(app);
    app_reset_views(app);
    app->news = (struct news){0};
    app->summary = (struct summary){0};
    app->playhead = (struct playhead){.speed = app->playhead.speed};
    app->replay = false;
    app->session_revision = 0;
    app->revision++;
}

/* A SOURCE on the command line that gives nothing to look at is an error of the command, unless the user has begun to
 * look all the same. Returns whether that ended the program. */
static bool give_up(struct app *app, const struct source_slot *slot)
{
    if (!slot->from_command_line || app->busy_until)
        return false;
    app->failure = slot->session->error;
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
    app->revision += app->session_revision != session->revision;
    app->session_revision = session->revision;
    if (!timer_waiting(&app->play_timer))
        app_play(app);
    app_redraw(app);
}

static void adopt(struct app *app, struct source_slot *slot)
{
    begin_run(app);
    source_slot_drop(&app->current);
    app->current = slot;
    app->chosen = NULL;
    app->busy_until = 0;
    session_listen(slot->session, on_session, app);
    app_redraw(app);
}

static void on_open(void *context)
{
    struct app *app = context;
    struct source_slot *slot = app->next;
    struct error error = {0};
    app->next = NULL;
    /* A recording has one writer, so a Job that is opened again must be let go first. */
    if (app->current && app->current->session->identity.kind == SOURCE_POD) {
        begin_run(app);
        source_slot_drop(&app->current);
    }
    slot->session = session_open(app->loop, &slot->settings, slot->source, MONITOR_FLAGS, &error);
    if (slot->session) {
        adopt(app, slot);
    } else {
        app_notice(app, NOTICE_BAD, "%s", error.message);
        source_slot_drop(&slot);
    }
}

void app_open(struct app *app, const char *source, const struct settings *settings)
{
    struct source_slot *next = source_slot_new(app, source, settings);
    source_slot_drop(&app->next);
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
    struct source_slot *baseline = app->baseline;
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
    app->revision++;
    app_redraw(app);
}

bool app_set_baseline(struct app *app, const char *source, const struct settings *place, struct error *error)
{
    struct source_slot *slot = source ? source_slot_new(app, source, place) : NULL;
    if (slot && !(slot->session = session_open(app->loop, &slot->settings, source, 0, error))) {
        source_slot_drop(&slot);
        return error_wrap(error, "cannot load the baseline");
    }
    source_slot_drop(&app->baseline);
    app->baseline = slot;
    app->revision++;
    if (slot)
        session_listen(slot->session, on_baseline, app);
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
    struct source_slot *slot = source_slot_new(app, options->source, &place);
    slot->from_command_line = true;
    slot->session = options->demo ? session_open_demo(app->loop, &slot->settings, MONITOR_FLAGS, error)
                                  : session_open(app->loop, &slot->settings, options->source, MONITOR_FLAGS, error);
    if (!slot->session) {
        source_slot_drop(&slot);
        return false;
    }
    adopt(app, slot);
    if (options->replay) {
        app->replay = true;
        app->playhead = (struct playhead){PLAYHEAD_PLAYING, 0, options->speed > 0 ? options->speed : REPLAY_SPEED};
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

static void offer_neffs(struct app *app, const struct screen_state *screen)
{
    const struct tab *tab = app_find_tab(app, "NEFFs"), *showing = app_tab(app);
    if (app->news.neffs || !run_is_over(screen->data.run) || !screen->data.run->neff_rows.count || !tab)
        return;
    app->news.neffs = true;
    if (screen->summary->failed || tab == showing || app->playhead.mode == PLAYHEAD_PAUSED)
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

void app_tell_news(struct app *app, const struct screen_state *screen)
{
    const struct session *session = screen->data.session;
    struct news *news = &app->news;
    if (app->seeking)
        seek_job(app);
    if (!session || session_backlog(session, NULL))
        return;
    /* The bell is for the present, whatever moment is on screen. */
    const struct run *run = session->run;
    enum link_state state = session->status.state;
    bool fresh = begins(&news->failure, (screen->made ? run_outcome(run) : screen->summary->outcome) == OUTCOME_FAILED);
    fresh |= begins(&news->end, run_is_over(run));
    app->bell |= fresh && was_watched(news);
    /* A hang is over when output comes again, not when the evidence wavers or the link is cut. */
    bool still_silent = screen->silence.verdict != SILENCE_NORMAL || state != LINK_LIVE;
    app->bell |= begins(&news->hang, screen->silence.verdict == SILENCE_HUNG || (news->hang && still_silent));
    if (!news->seen_running && !news->end && (state == LINK_WAITING || (state == LINK_LIVE && run->now)))
        news->seen_running = clock_steady();
    offer_neffs(app, screen);
}
