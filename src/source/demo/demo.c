/* Plays the generated log into a session, as a pod's would arrive. */
#include "source/demo/demo.h"

#include "source/demo/demo_neffs.h"

struct track {
    struct stream *stream;
    demo_lines lines;
    size_t played;
};

struct demo_source {
    struct session *session;
    struct track log, telemetry;
    nanos began, run_began;
    struct timer timer;
};

static void close_demo(void *context)
{
    struct demo_source *source = context;
    timer_stop(&source->timer);
    demo_lines_free(&source->log.lines);
    demo_lines_free(&source->telemetry.lines);
    free(source);
}

static void play_track(struct track *track, nanos run_began, nanos elapsed)
{
    struct buf text = {0};
    for (; track->played < track->lines.count && track->lines.items[track->played].show_at <= elapsed;
         track->played++) {
        const struct demo_line *line = &track->lines.items[track->played];
        buf_printf(&text, "%s %s\n", timestamp_format(run_began + line->time).text, line->text);
    }
    stream_append(track->stream, buf_text(&text), text.length);
    buf_free(&text);
}

static void play(void *context)
{
    struct demo_source *source = context;
    struct session *session = source->session;
    struct track *log = &source->log;
    nanos elapsed = session->flags & SESSION_FOLLOW ? clock_steady() - source->began : INT64_MAX;
    play_track(log, source->run_began, elapsed);
    play_track(&source->telemetry, source->run_began, elapsed);
    session->status.last_line_at = clock_steady();
    session_wake(session);
    if (log->played < log->lines.count) {
        timer_start(&source->timer, session->loop, log->lines.items[log->played].show_at - elapsed, play, source);
        return;
    }
    if (source->telemetry.lines.count) /* the benchmark, and not the training run */
        demo_add_neff_profile(session);
    session->status.state = LINK_ENDED;
    session_end(session, NULL, NULL);
}

/* Takes the lines. */
static struct session *open_tracks(struct loop *loop, const struct settings *settings, const char *name, unsigned flags,
                                   demo_lines log, demo_lines telemetry, struct error *error)
{
    struct session *session = session_new(loop, settings, flags, error);
    if (!session) {
        demo_lines_free(&log);
        demo_lines_free(&telemetry);
        return NULL;
    }
    struct demo_source *source = mem_alloc(sizeof *source);
    session_set_source(session, SOURCE_DEMO, name, close_demo, source);
    *source = (struct demo_source){.session = session, .began = clock_steady()};
    source->log = (struct track){session_add_stream(session, NULL, session_spool(session)), log};
    source->telemetry = (struct track){
        session_add_stream(session, &(struct stream_identity){STREAM_TELEMETRY, "telemetry"}, session_spool(session)),
        telemetry};
    source->run_began = clock_wall() - vec_back(&source->log.lines)->time;
    session->status.state = LINK_LIVE;
    timer_start(&source->timer, loop, 0, play, source);
    return session;
}

struct session *session_open_demo(struct loop *loop, const struct settings *settings, unsigned flags,
                                  struct error *error)
{
    demo_lines log = demo_generate(), telemetry = demo_generate_telemetry(&log);
    demo_add_stacks(&telemetry, &log);
    return open_tracks(loop, settings, "demo (generated)", flags, log, telemetry, error);
}

struct session *session_open_demo_training(struct loop *loop, const struct settings *settings, const char *source,
                                           unsigned flags, struct error *error)
{
    struct session *session =
        open_tracks(loop, settings, source, flags, demo_generate_training(), (demo_lines){0}, error);
    if (session)
        mem_replace(&session->identity.job, "rf-distill");
    return session;
}
