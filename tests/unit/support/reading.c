#include "tests/unit/support/reading.h"

#include <math.h>

#include "base/git.h"
#include "report/report.h"

void reading_open(struct reading *reading)
{
    struct error error = {0};
    *reading = (struct reading){.settings = {.peak_tflops = NAN, .target_fps = 16}};
    reading->session = session_new(loop_new(), &reading->settings, SESSION_KEEP_LINES, &error);
    if (!reading->session)
        abort();
    reading_restart(reading);
}

void reading_restart(struct reading *reading)
{
    session_restart(reading->session);
    feed_free(&reading->feed);
    reading->feed = (struct feed){.stream = session_add_stream(reading->session, NULL, STREAM_NO_FILE)};
}

static void catch_up(struct session *session)
{
    session_wake(session);
    while (timer_waiting(&session->pump))
        loop_turn(session->loop);
}

void reading_add(struct reading *reading, struct slice bytes)
{
    struct error ignored;
    feed_add(&reading->feed, bytes.data, bytes.length, &ignored);
    catch_up(reading->session);
}

void reading_end(struct reading *reading)
{
    struct error ignored;
    feed_finish(&reading->feed, &ignored);
    session_end(reading->session, NULL, NULL);
    catch_up(reading->session);
}

char *reading_describe(const struct reading *reading, const struct run *run)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    static const struct checkout none; /* given, so that git is not run */
    struct report_subject subject = {run, &reading->session->identity, &none};
    for (int format = 0; report_format_names[format]; format++)
        report_write(out, (enum report_format)format, &subject, 1, NULL, &reading->settings);
    fclose(out);
    return text;
}

void reading_close(struct reading *reading)
{
    struct loop *loop = reading->session->loop;
    session_close(reading->session);
    loop_free(loop);
    feed_free(&reading->feed);
}
