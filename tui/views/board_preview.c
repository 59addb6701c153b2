#include "tui/views/board_preview.h"

#include "source/recorded/recorded.h"

#define MOST_KEPT 16
#define SETTLING (40 * MILLISECOND) /* so that a held key reads none of the rows that it passes */

static void free_preview(struct preview *preview)
{
    course_free(&preview->course);
    free(preview->failure);
    free(preview->recording);
    free(preview);
}

static void finish_reading(struct previews *previews)
{
    struct preview *preview = previews->reading;
    const struct run *run = previews->session->run;
    struct summary summary = {0};
    summary_update(&summary, run, run);
    course_free(&preview->course);
    preview->course = course_of(run, summary.pass, &summary.objective);
    mem_replace(&preview->failure, summary.failed ? summary.diagnosis.message : NULL);
    previews->host->redraw(previews->host->context);
}

static void step(void *context);

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct previews *previews = context;
    if (event == SESSION_CHANGED && session->finished)
        timer_start(&previews->step, previews->host->loop, 0, step, previews);
}

static void begin_reading(struct previews *previews, struct preview *preview)
{
    struct error error = {0};
    struct session *session = session_new(previews->host->loop, previews->host->settings, 0, &error);
    preview->read = true;
    if (session && source_open_recording(session, preview->recording, &error)) {
        previews->session = session;
        previews->reading = preview;
        session_listen(session, on_session, previews);
    } else {
        session_close(session);
        mem_replace(&preview->failure, error.message);
    }
}

static void step(void *context)
{
    struct previews *previews = context;
    if (previews->session && !previews->session->finished)
        return;
    if (previews->session)
        finish_reading(previews);
    session_close(previews->session);
    previews->session = NULL;
    previews->reading = NULL;
    while (previews->list.count > MOST_KEPT) {
        free_preview(previews->list.items[0]);
        vec_remove(&previews->list, 0);
    }
    for (size_t at = previews->list.count; !previews->session && at-- > 0;)
        if (!previews->list.items[at]->read)
            begin_reading(previews, previews->list.items[at]);
}

const struct preview *previews_get(struct previews *previews, const struct board_run *run)
{
    const struct catalog_entry *entry = &run->entry;
    struct preview *preview = NULL;
    if (!entry->recording)
        return NULL;
    for (size_t at = previews->list.count; !preview && at-- > 0;)
        if (text_equal(previews->list.items[at]->recording, entry->recording)) {
            preview = previews->list.items[at];
            vec_remove(&previews->list, at);
        }
    if (!preview) {
        preview = mem_alloc(sizeof *preview);
        preview->recording = mem_strdup(entry->recording);
    }
    vec_push(&previews->list, preview);
    if (entry->bytes > preview->bytes) /* another rftop is writing it */
        preview->read = false;
    preview->bytes = entry->bytes;
    if (!preview->read)
        timer_start(&previews->step, previews->host->loop, SETTLING, step, previews);
    return preview;
}

const struct course *previews_course(struct previews *previews, const struct board_run *run)
{
    static const struct course none;
    const struct preview *preview = run->live ? NULL : previews_get(previews, run);
    return run->live ? &run->live->course : preview ? &preview->course : &none;
}

void previews_free(struct previews *previews)
{
    timer_stop(&previews->step);
    session_close(previews->session);
    vec_each (preview, &previews->list)
        free_preview(*preview);
    vec_free(&previews->list);
}
