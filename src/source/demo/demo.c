/* Plays the generated log into a session, as a pod's would arrive. */
#include "source/demo/demo.h"

struct demo_source {
    struct session *session;
    struct stream *stream;
    demo_lines lines;
    size_t played;
    nanos began, run_began;
    struct timer timer;
};

static void close_demo(void *context)
{
    struct demo_source *source = context;
    timer_stop(&source->timer);
    demo_lines_free(&source->lines);
    free(source);
}

static void play(void *context)
{
    struct demo_source *source = context;
    struct session *session = source->session;
    nanos elapsed = session->flags & SESSION_FOLLOW ? clock_steady() - source->began : INT64_MAX;
    struct buf text = {0};
    for (; source->played < source->lines.count && source->lines.items[source->played].show_at <= elapsed;
         source->played++) {
        const struct demo_line *line = &source->lines.items[source->played];
        buf_printf(&text, "%s %s\n", timestamp_format(source->run_began + line->time).text, line->text);
    }
    stream_append(source->stream, buf_text(&text), text.length);
    buf_free(&text);
    session->status.last_line_at = clock_steady();
    session_wake(session);
    if (source->played < source->lines.count) {
        timer_start(&source->timer, session->loop, source->lines.items[source->played].show_at - elapsed, play, source);
        return;
    }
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
    *source = (struct demo_source){.session = session,
                                   .stream = session_add_stream(session, NULL, session_spool(session)),
                                   .lines = demo_generate(),
                                   .began = clock_steady()};
    source->run_began = clock_wall() - source->lines.items[source->lines.count - 1].time;
    session->status.state = LINK_LIVE;
    timer_start(&source->timer, loop, 0, play, source);
    return session;
}
