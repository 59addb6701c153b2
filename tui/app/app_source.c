#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/redact.h"
#include "source/baseline.h"
#include "source/demo/demo_board.h"
#include "source/open.h"
#include "store/index/catalog_query.h"
#include "store/recording_notes.h"
#include "tui/app/app_state.h"
#include "tui/views/runs.h"

#define REPLAY_SPEED 4
#define SWEEP_PREFIX "sweep/"
#define MONITOR_FLAGS (SESSION_FOLLOW | SESSION_KEEP_LINES)
#define MOST_FINISHED_RUNS 4 /* that are kept open off screen */

void app_close_question(struct app *app)
{
    mem_replace(&app->question, NULL);
    field_free(&app->answer);
}

/* A SOURCE on the command line that gives nothing to look at is an error of the command, unless the user has begun to
 * look all the same. Returns whether that ended the program. */
static bool give_up(struct app *app, bool from_command_line, const struct session *session)
{
    if (!from_command_line || app->busy_until)
        return false;
    app->failure = session->error;
    host_quit(&app->host);
    return true;
}

/* ---- The baseline ---- */

static void drop_baseline(struct app *app)
{
    sessions_release(app->sessions, app->baseline.session);
    free(app->baseline.source);
    free(app->baseline.name);
    repeats_free(&app->baseline.repeats);
    timer_stop(&app->tag_timer);
    app->baseline = (struct baseline){0};
    app->revision++;
}

bool app_set_baseline(struct app *app, const char *source, const char *context, const char *namespace,
                      struct error *error)
{
    struct session_request request = {source, context, namespace, 0, session_open};
    struct session *session = source ? sessions_open(app->sessions, &request, error) : NULL;
    if (source && !session)
        return error_wrap(error, "cannot load the baseline");
    drop_baseline(app);
    app->baseline = (struct baseline){mem_strdup(source), session};
    return true;
}

/* A Job's recording is known only once it is attached, and may be the one that run/last named at the start. */
static void replace_baseline(void *context)
{
    struct app *app = context;
    struct error error = {0};
    char *source = baseline_source(BASELINE_LAST, &app->current->session, 1, &error);
    drop_baseline(app);
    if (!source || !app_set_baseline(app, source, NULL, NULL, &error))
        host_notice(&app->host, NOTICE_BAD, "%s", error.message);
    free(source);
    host_redraw(&app->host);
}

/* After the first frame, since every recording's tags may have to be looked at. */
static void take_tagged_baseline(void *context)
{
    struct app *app = context;
    struct error error = {0};
    char *id = recording_baseline(), *source = id ? mem_printf("run/%s", id) : NULL;
    if (!source && app->baseline.source)
        drop_baseline(app);
    host_redraw(&app->host);
    if (source && app_set_baseline(app, source, NULL, NULL, &error))
        app->baseline.by_tag = true;
    else if (source)
        host_notice(&app->host, NOTICE_BAD, "%s", error.message);
    free(source);
    free(id);
}

void app_follow_baseline_tag(struct app *app)
{
    const struct catalog *catalog = runs_catalog_if_open(view_set_find(&app->views, runs_view.name)->state);
    const struct catalog_entry *entry = catalog ? catalog_tagged(catalog, TAG_BASELINE) : NULL;
    const char *tagged = entry ? entry->recording : NULL;
    if (!catalog || text_equal(tagged, app->tagged))
        return;
    const char *shown = app->baseline.session ? app->baseline.session->identity.recording : NULL;
    bool follows = !app->baseline.source || app->baseline.by_tag || (shown && text_equal(shown, app->tagged));
    if (follows && !text_equal(shown, tagged))
        timer_start(&app->tag_timer, app->host.loop, 0, take_tagged_baseline, app);
    mem_replace(&app->tagged, tagged);
}

static void check_baseline(struct app *app)
{
    const struct baseline *baseline = &app->baseline;
    if (baseline->session && app->current->session &&
        baseline_is_the_run(baseline->source, baseline->session, app->current->session))
        timer_start(&app->baseline_timer, app->host.loop, 0, replace_baseline, app);
}

static char *short_name(const struct session_identity *identity)
{
    const char *suffix = identity->pod ? strrchr(identity->pod, '-') : NULL;
    struct buf name = {0};
    redact_add_safe(&name, slice_of(suffix ? suffix + 1 : file_base_name(identity->name)));
    return buf_take(&name);
}

/* From what is in the index now: no log is read for it. */
static struct repeats known_repeats(struct app *app)
{
    const struct catalog *open = runs_catalog_if_open(view_set_find(&app->views, runs_view.name)->state);
    unsigned flags = CATALOG_WATCH | CATALOG_NAMES_ONLY | CATALOG_NO_CLUSTER;
    struct catalog *own = open ? NULL : catalog_open(app->host.loop, app->host.settings, flags, NULL, NULL);
    struct repeats repeats = catalog_repeats(open ? open : own);
    catalog_close(own);
    return repeats;
}

static void on_baseline(struct app *app, struct session *session)
{
    struct baseline *baseline = &app->baseline;
    if (!session->finished || !baseline->source || baseline->name)
        return;
    if (session->error.status == STATUS_OK) {
        baseline->repeats = known_repeats(app);
        free(baseline->name);
        baseline->name = short_name(&session->identity);
    } else {
        error_prefix(&session->error, "cannot load the baseline");
        if (!give_up(app, baseline->from_command_line, session))
            host_notice(&app->host, NOTICE_BAD, "%s", session->error.message);
        mem_replace(&baseline->source, NULL);
    }
    app->revision++;
    host_redraw(&app->host);
}

/* ---- Runs ---- */

/* Its place among the runs, or their count. */
static size_t find_run(const struct app *app, const struct session *session)
{
    size_t at = 0;
    while (at < app->runs.count && app->runs.items[at]->session != session)
        at++;
    return at;
}

static void close_run(struct app *app, size_t at)
{
    struct session *session = app->runs.items[at]->session;
    open_run_free(app->runs.items[at]);
    vec_remove(&app->runs, at);
    sessions_release(app->sessions, session);
}

static void on_current(struct app *app, const struct session *session)
{
    struct open_run *shown = app->current;
    bool unread = !session->run->info.recognized && (!session->run->now || session->error.status == STATUS_USAGE);
    if (session->finished && session->error.status != STATUS_OK && unread)
        give_up(app, shown->from_command_line, session);
    check_baseline(app);
    if (!timer_waiting(&shown->play_timer))
        open_run_play(shown);
    host_redraw(&app->host);
}

/* A Job that goes on being recorded off screen says when it has ended. */
static void on_hidden(struct app *app, struct open_run *hidden)
{
    const struct session *session = hidden->session;
    if (session->identity.kind != SOURCE_POD || !session->finished || hidden->news.end)
        return;
    enum outcome outcome = run_outcome(session->run);
    hidden->news.end = true;
    hidden->news.failure = outcome == OUTCOME_FAILED;
    app->bell = true;
    if (session->error.status != STATUS_OK)
        host_notice(&app->host, NOTICE_BAD, "%s: %s", session->identity.name, session->error.message);
    else
        host_notice(&app->host, outcome == OUTCOME_SUCCEEDED || outcome == OUTCOME_STOPPED ? NOTICE_GOOD : NOTICE_BAD,
                    "%s has ended: %s.", session->identity.name, outcome_names[outcome]);
}

void app_on_session(void *context, struct session *session, enum session_event event)
{
    struct app *app = context;
    size_t at = find_run(app, session);
    if (app->notifier)
        notifier_check(app->notifier, session);
    if (session == app->baseline.session)
        on_baseline(app, session);
    if (at == app->runs.count)
        return;
    struct open_run *changed = app->runs.items[at];
    if (event == SESSION_RESTARTED) {
        if (changed == app->current && !app->views.stack.count)
            app_close_question(app);
        open_run_restart(changed);
    }
    /* Even while paused: the arrays that a past moment borrows may have moved. */
    changed->revision += changed->session_revision != session->revision;
    changed->session_revision = session->revision;
    if (changed == app->current)
        on_current(app, session);
    else
        on_hidden(app, changed);
}

/* Whether two sessions follow one Job, as job/NAME and pod/NAME of its pod do. A recording has one writer. */
static bool follow_one_job(const struct session_identity *a, const struct session_identity *b)
{
    return a->kind == SOURCE_POD && b->kind == SOURCE_POD && a->job && text_equal(a->job, b->job) &&
           text_equal(a->namespace, b->namespace) && text_equal(a->server, b->server);
}

/* A Job that may still print stays open, however many there are. */
static void close_spare_runs(struct app *app)
{
    size_t finished = 0;
    for (size_t at = app->runs.count - 1; at-- > 0;) {
        const struct session *session = app->runs.items[at]->session;
        if (session && session->identity.kind == SOURCE_DEMO)
            continue;
        bool listed = session && (session->identity.kind == SOURCE_POD || session->identity.kind == SOURCE_RECORDING);
        bool live = listed && session->identity.kind == SOURCE_POD && (!session->finished || session->status.retry_due);
        if (!listed || follow_one_job(&session->identity, &app->current->session->identity) ||
            (!live && (session->error.status != STATUS_OK || ++finished > MOST_FINISHED_RUNS)))
            close_run(app, at);
    }
}

static void put_on_screen(struct app *app, struct open_run *shown)
{
    open_run_hold(app->current);
    app_close_question(app);
    app->revision += app->current->revision + 1; /* so that no frame of one run has the revision of another's */
    app->current->from_command_line = false;
    app->current = shown;
    vec_push(&app->runs, shown);
}

void app_go_home(struct app *app, struct tab *tab)
{
    put_on_screen(app, open_run_new(&app->view_host, NULL));
    view_set_choose(&app->views, tab);
    app->covering = false;
}

bool app_show(struct app *app, const struct session_request *request, struct error *error)
{
    struct session *session = sessions_find(app->sessions, request);
    size_t at = session ? find_run(app, session) : app->runs.count;
    struct open_run *shown;
    if (at < app->runs.count) {
        shown = app->runs.items[at];
        vec_remove(&app->runs, at);
    } else if ((session = sessions_open(app->sessions, request, error))) {
        shown = open_run_new(&app->view_host, session);
    } else {
        return false;
    }
    put_on_screen(app, shown);
    view_set_choose(&app->views, NULL);
    app->busy_until = 0;
    close_spare_runs(app);
    timer_stop(&app->baseline_timer);
    check_baseline(app);
    if (app->baseline.name && runs_catalog_if_open(view_set_find(&app->views, runs_view.name)->state)) {
        repeats_free(&app->baseline.repeats); /* the board may have learned of more since the baseline was loaded */
        app->baseline.repeats = known_repeats(app);
    }
    open_run_play(shown);
    app->draw_after = 0;
    host_redraw(&app->host);
    return true;
}

static void open_next(void *context)
{
    struct app *app = context;
    struct error error = {0};
    struct session_request request = {app->next.source, app->next.context, app->next.namespace, MONITOR_FLAGS,
                                      session_open};
    if (!app_show(app, &request, &error)) {
        host_notice(&app->host, NOTICE_BAD, "%s", error.message);
        return;
    }
    app->current->opened_from = app->next.from;
    if (app->next.view)
        view_set_choose(&app->current->views, app_tab_of(app, app->next.view));
    if (app->next.unasked) { /* the user has not looked at the list of Jobs, so nothing need go on watching them all */
        view_set_close(&app->views);
        view_set_open(&app->views, &app->view_host, VIEW_OF_APP);
        app->current->opened_from = view_set_find(&app->views, runs_view.name);
    }
}

void app_open_soon(void *context, const char *source, const char *kube_context, const char *namespace)
{
    struct app *app = context;
    mem_replace(&app->next.source, source);
    mem_replace(&app->next.context, kube_context);
    mem_replace(&app->next.namespace, namespace);
    app->next.from = NULL;
    app->next.view = NULL;
    app->next.unasked = false;
    app->seeking = false;
    timer_start(&app->next.timer, app->host.loop, 0, open_next, app);
}

/* A run on screen tells its own news. */
static void on_heard(void *context, const char *event, const char *text)
{
    struct app *app = context;
    (void)event;
    if (app->current->session)
        return;
    app->bell = true;
    host_notice(&app->host, NOTICE_INFO, "%s", text);
}

static void on_notify_failed(void *context, const char *text)
{
    struct app *app = context;
    if (app->terminal)
        host_notice(&app->host, NOTICE_BAD, "%s", text);
    else
        fprintf(stderr, "rftop: %s\n", text);
}

/* After the baseline is open, which may be in the user's own store. */
static bool start_demo(struct app *app, struct error *error)
{
    app->view_host.generated = true;
    app->demo_history = demo_history_open();
    return demo_board_open(app->sessions, MONITOR_FLAGS, error);
}

bool app_start(struct app *app, const struct app_options *options, struct error *error)
{
    struct session_request request = {options->source, options->context, options->namespace, MONITOR_FLAGS,
                                      session_open};
    if (!app_set_baseline(app, app->host.settings->baseline, NULL, NULL, error))
        return false;
    app->baseline.from_command_line = true;
    if (!app->baseline.source)
        timer_start(&app->tag_timer, app->host.loop, 0, take_tagged_baseline, app);
    if (options->demo)
        return start_demo(app, error);
    app->notifier =
        notifier_open(&(struct notifier_spec){app->host.loop, app->host.settings, app->sessions, .heard = on_heard,
                                              .failed = on_notify_failed, .context = app},
                      error);
    if (!app->notifier)
        return false;
    app->seeking = !request.source;
    if (app->seeking)
        return true;
    if (text_starts(request.source, SWEEP_PREFIX) && access(request.source, F_OK) != 0) {
        char *filter = mem_printf("sweep=%s", request.source + strlen(SWEEP_PREFIX));
        runs_filter(view_set_find(&app->views, runs_view.name)->state, filter);
        free(filter);
        return true;
    }
    if (!app_show(app, &request, error))
        return false;
    app->current->from_command_line = true;
    if (options->replay) {
        app->current->replay = true;
        app->current->playhead =
            (struct playhead){PLAYHEAD_PLAYING, 0, options->speed > 0 ? options->speed : REPLAY_SPEED};
    }
    return true;
}

void app_close_sources(struct app *app)
{
    free(app->tagged);
    while (app->runs.count)
        close_run(app, app->runs.count - 1);
    vec_free(&app->runs);
    drop_baseline(app);
    timer_stop(&app->next.timer);
    timer_stop(&app->baseline_timer);
    demo_history_close(app->demo_history);
    free(app->next.source);
    free(app->next.context);
    free(app->next.namespace);
}
