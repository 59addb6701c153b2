#include "analysis/neffs.h"
#include "tui/app/app_state.h"
#include "tui/views/runs.h"
#include "tui/views/views.h"

#define LEAST_WATCH SECOND

static void seek_job(struct app *app)
{
    const struct catalog *catalog = runs_catalog(view_set_find(&app->views, runs_view.name)->state);
    if (!catalog->listed)
        return;
    const struct catalog_entry *entry = catalog_only_running(catalog);
    app->seeking = false;
    if (!entry || app->busy_until)
        return;
    struct settings place = catalog_place(catalog, entry->source);
    app_open_soon(app, entry->source, place.context, place.namespace);
    app->next.unasked = true;
}

/* Whether the run was under way on screen, rather than just loaded. */
static bool was_watched(const struct news *news)
{
    return news->seen_running && clock_steady() - news->seen_running >= LEAST_WATCH;
}

static void offer_neffs(struct app *app, const struct screen_state *screen)
{
    struct open_run *shown = app->current;
    struct tab *tab = view_set_find(&shown->views, neffs_view.name);
    struct page showing = view_set_page(app_views(app), 0);
    if (shown->news.neffs || !run_is_over(screen->data.run) || !run_has_neffs(screen->data.run) || !tab)
        return;
    shown->news.neffs = true;
    if (screen->summary->failed || tab == showing.tab || shown->playhead.mode == PLAYHEAD_PAUSED)
        return;
    if (showing.tab->entry->key == '1' && !showing.title && !app->host.dialog && !app->question &&
        clock_steady() >= app->busy_until)
        view_set_choose(&shown->views, tab);
    else if (was_watched(&shown->news))
        host_notice(&app->host, NOTICE_GOOD, "The run has finished. %c shows its NEFFs and what to optimize first.",
                    tab->entry->key);
}

/* A source with nothing but videos opens on them. */
static void offer_frames(struct app *app, const struct session *session)
{
    struct tab *tab = view_set_find(&app->current->views, frames_view.name);
    if (tab && session->identity.videos && !session->run->now && !run_has_neffs(session->run))
        view_set_choose(&app->current->views, tab);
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
    struct news *news = &app->current->news;
    if (app->seeking)
        seek_job(app);
    if (!session || session_backlog(session, NULL))
        return;
    /* The bell is for the present, whatever moment is on screen. */
    const struct run *run = session->run;
    enum link_state state = session->status.state;
    bool fresh = begins(&news->failure, (screen->made ? run_outcome(run) : screen->summary->outcome) == OUTCOME_FAILED);
    if (!news->end && run_is_over(run))
        offer_frames(app, session);
    fresh |= begins(&news->end, run_is_over(run));
    app->bell |= fresh && was_watched(news);
    /* A hang is over when output comes again, not when the evidence wavers or the link is cut. */
    bool still_silent = screen->silence.verdict != SILENCE_NORMAL || state != LINK_LIVE;
    app->bell |= begins(&news->hang, screen->silence.verdict == SILENCE_HUNG || (news->hang && still_silent));
    if (!news->seen_running && !news->end && (state == LINK_WAITING || (state == LINK_LIVE && run->now)))
        news->seen_running = clock_steady();
    offer_neffs(app, screen);
}
