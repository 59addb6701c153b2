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
    demo_add_neff_profile(session);
    session->status.state = LINK_ENDED;
    session_end(session, NULL, NULL);
}

struct session *session_open_demo(struct loop *loop, const struct settings *settings, unsigned flags,
                                  struct error *error)
{
    struct session *session = session_new(loop, settings, flags, error);
    if (!session)
        return NULL;
    struct demo_source *source = mem_alloc(sizeof *source);
    session_set_source(session, SOURCE_DEMO, "demo (generated)", close_demo, source);
    *source = (struct demo_source){.session = session, .began = clock_steady()};
    source->log = (struct track){session_add_stream(session, NULL, session_spool(session)), demo_generate()};
    source->telemetry = (struct track){
        session_add_stream(session, &(struct stream_identity){STREAM_TELEMETRY, "telemetry"}, session_spool(session)),
        demo_generate_telemetry(&source->log.lines)};
    demo_add_stacks(&source->telemetry.lines, &source->log.lines);
    source->run_began = clock_wall() - vec_last(&source->log.lines)->time;
    session->status.state = LINK_LIVE;
    timer_start(&source->timer, loop, 0, play, source);
    return session;
}
