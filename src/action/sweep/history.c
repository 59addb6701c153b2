#include "action/sweep/history.h"

#include <math.h>

#include "action/sweep/judgement.h"
#include "analysis/progress.h"
#include "analysis/sample.h"
#include "source/open.h"
#include "store/index/catalog.h"

#define MOST_RUNS 5
#define MOST_TRIED 20

struct history_work {
    struct loop *loop;
    const struct settings *settings;
    struct history_request request;
    struct catalog *catalog;
    strings sources; /* to be read in turn: the baseline, if any, and then like runs, newest first */
    size_t read;
    struct session *session;
    struct timer next;
    double seconds[MOST_RUNS];
};

static void read_next(void *context);

/* NAN unless the run got as far as a point would. */
static double seconds_needed(const struct run *run, const char *until)
{
    const struct phase *after = until ? phase_after(run, until) : NULL;
    if (after && after->time && run->first_time && run_outcome(run) != OUTCOME_FAILED)
        return (double)(after->time - run->first_time) / (double)SECOND;
    return !until && run_outcome(run) == OUTCOME_SUCCEEDED ? run_seconds(run, 0) : NAN;
}

static bool reads_baseline(const struct history_work *work)
{
    return work->request.baseline && work->read == 0;
}

static void take_baseline(struct history *history, const struct session *session)
{
    struct summary summary = summary_of(session->run, (struct job_facts){0});
    history->baseline = figure_of(session->run, &summary);
    history->error = session->error;
    if (!history->error.status && !history->baseline.samples.count)
        error_format(&history->error, STATUS_USAGE,
                     "it has no prompts or steps to compare a point's with. Give a run whose log has them.");
    summary_free(&summary);
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct history *history = context;
    (void)event;
    if (session->finished)
        timer_start(&history->work->next, session->loop, 0, read_next, history);
}

static void take_session(struct history *history)
{
    struct history_work *work = history->work;
    double seconds = seconds_needed(work->session->run, work->request.until);
    if (reads_baseline(work))
        take_baseline(history, work->session);
    else if (isfinite(seconds))
        work->seconds[history->runs++] = seconds;
    session_close(work->session);
    work->session = NULL;
    work->read++;
}

static void read_next(void *context)
{
    struct history *history = context;
    struct history_work *work = history->work;
    if (work->session)
        take_session(history);
    for (; work->read < work->sources.count && history->runs < MOST_RUNS && !history->error.status; work->read++) {
        work->session = session_open(work->loop, work->settings, work->sources.items[work->read], 0,
                                     reads_baseline(work) ? &history->error : &(struct error){0});
        if (work->session) {
            session_listen(work->session, on_session, history);
            on_session(history, work->session, SESSION_CHANGED);
            return;
        }
    }
    history->seconds = sample_median(work->seconds, history->runs);
    work->request.done(work->request.context);
}

static void on_catalog(void *context)
{
    struct history *history = context;
    struct history_work *work = history->work;
    if (!work->catalog->complete)
        return;
    struct run *nothing = run_new();
    struct setup setup = setup_of(nothing, (struct job_facts){work->request.point, work->settings->container});
    const char *script = setup_value(&setup, "script");
    vec_each (entry, &work->catalog->entries)
        if (entry->summary && work->sources.count < MOST_TRIED &&
            (text_equal(entry->job, work->request.job) ||
             (script && text_equal(script, setup_value(&entry->summary->setup, "script")))))
            strings_add(&work->sources, entry->source);
    setup_free(&setup);
    run_free(nothing);
    catalog_close(work->catalog);
    work->catalog = NULL;
    read_next(history);
}

struct history *history_open(struct loop *loop, const struct settings *settings, const struct history_request *request)
{
    struct history *history = mem_alloc(sizeof *history);
    struct history_work *work = history->work = mem_alloc(sizeof *work);
    *work = (struct history_work){loop, settings, *request};
    if (request->baseline)
        strings_add(&work->sources, request->baseline);
    work->catalog = catalog_open(loop, settings, CATALOG_NO_CLUSTER, on_catalog, history);
    return history;
}

void history_close(struct history *history)
{
    if (!history)
        return;
    struct history_work *work = history->work;
    catalog_close(work->catalog);
    if (work->session)
        session_close(work->session);
    timer_stop(&work->next);
    strings_free(&work->sources);
    free(work);
    free(history);
}
