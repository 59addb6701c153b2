#include "action/pull/fetch.h"

#include "action/pull/describe.h"
#include "base/file.h"
#include "base/redact.h"
#include "session/profile_files.h"

static size_t winding_up;

static void free_fetch(struct fetch *fetch)
{
    pull_free(fetch->pull);
    pull_options_free(&fetch->options);
    free(fetch->directory);
    free(fetch);
}

static void choose(struct fetch *fetch)
{
    struct pull *pull = fetch->pull;
    struct error error = {0};
    vec_each (file, &pull->files)
        file->wanted = false;
    fetch->spec.choose(fetch->spec.context, &pull->files);
    vec_each (file, &pull->files)
        fetch->chosen += file->wanted;
    if (!fetch->chosen || !file_make_directories(fetch->directory, 0700, &error) ||
        !pull_copy(pull, fetch->directory, &error))
        pull_stop(pull, &error);
}

static void on_changed(void *context)
{
    struct fetch *fetch = context;
    if (fetch->pull->state == PULL_CHOOSING)
        choose(fetch);
    if (fetch->ended)
        return;
    fetch->ended = fetch->pull->state == PULL_ENDED;
    fetch->error = fetch->pull->error;
    if (fetch->spec.changed) {
        fetch->spec.changed(fetch->spec.context);
    } else if (fetch->ended) {
        winding_up--;
        free_fetch(fetch);
    }
}

struct fetch *fetch_start(const struct session *session, const struct fetch_spec *spec, struct error *error)
{
    struct fetch *fetch = mem_alloc(sizeof *fetch);
    *fetch = (struct fetch){.directory = session_kept_directory(session), .spec = *spec};
    if (!fetch->directory)
        error_format(error, STATUS_FAILED,
                     "the log names no run directory to fetch from. The Job names it at its end; or pull the run's "
                     "files, and open that directory.");
    if (!fetch->directory || (!spec->options && !pull_options_load(&fetch->options, session->settings, error))) {
        free_fetch(fetch);
        return NULL;
    }
    fetch->pull = pull_new(session, spec->options ? spec->options : &fetch->options, on_changed, fetch);
    pull_list_files(fetch->pull, fetch->pull->named);
    return fetch;
}

void fetch_close(struct fetch *fetch)
{
    if (!fetch)
        return;
    pull_stop(fetch->pull, NULL);
    if (fetch->pull->state == PULL_ENDED) {
        free_fetch(fetch);
        return;
    }
    fetch->spec.changed = NULL;
    winding_up++;
}

void fetch_describe(const struct fetch *fetch, const struct error *refusal, struct buf *out)
{
    const struct error *error = fetch ? &fetch->error : refusal;
    struct buf words = {0};
    if (fetch && !fetch->ended) {
        buf_add_text(&words, "Fetching: ");
        pull_describe_progress(fetch->pull, &words);
    } else if (error->status) {
        buf_printf(&words, "Not fetched: %s", error->message);
    }
    redact_add_safe(out, slice_of(buf_text(&words)));
    buf_free(&words);
}

void fetch_await_closed(struct loop *loop)
{
    while (winding_up)
        loop_turn(loop);
}
