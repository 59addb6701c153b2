#include "source/tap/tap_takeover.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "source/tap/tap_telemetry.h"

static enum takeover_state try_lock(const struct tap_files *files)
{
    if (files->lock < 0)
        return TAKEOVER_APART;
    if (flock(files->lock, LOCK_EX | LOCK_NB) == 0)
        return TAKEOVER_WRITING;
    return errno == EWOULDBLOCK ? TAKEOVER_WAITING : TAKEOVER_APART;
}

void tap_files_load(struct tap_files *files, struct session *session, const struct stream *log, const char *directory,
                    bool to_continue)
{
    *files = (struct tap_files){.session = session, .lock = -1};
    if (log)
        files->identity = run_stream(session->run, log->number)->identity;
    if (!directory)
        return;
    files->directory = mem_strdup(directory);
    files->folder = mem_printf("%s/passes", directory);
    if (to_continue && file_make_directories(files->folder, 0700, &(struct error){0}))
        files->lock = open(files->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    files->state = try_lock(files);
    cJSON *index = tap_store_load_index(files), *entry;
    cJSON_ArrayForEach (entry, index)
        if (files->list.count < TAP_MAX_FILES)
            tap_store_load_entry(files, entry, to_continue)->stream->ended = !to_continue;
    cJSON_Delete(index);
    tap_telemetry_load(files, to_continue);
}

/* Moves a file that was kept aside to the end of the list, and so to the stored name that goes with that place. */
static void adopt(struct tap_files *files, struct tap_file *own, bool is_stored)
{
    struct tap_file *file = tap_store_add(files, own->path, own->key), named = *file, stored = {0};
    *file = *own;
    file->stored_as = named.stored_as;
    free(named.name);
    free(named.path);
    free(own->stored_as);
    own->path = NULL;
    int fd = tap_store_open(files, file, O_RDWR | O_CREAT);
    if (fd >= 0 && file->stream->fd >= 0 && ftruncate(fd, is_stored ? tap_store_count(&stored, fd, NULL) : 0) == 0)
        file->copy = stream_new(fd);
    else if (fd >= 0)
        close(fd);
    file->copy_lead = stored.lines;
    tap_store_update_copy(file);
}

static bool is_entry_of(const cJSON *entry, const struct tap_file *file)
{
    int key = json_int_or(entry, "tee", 0);
    return file->path && text_equal(file->path, json_text_or(entry, "path", "")) &&
           (key == file->key || key == file->first_key);
}

/* Either process may have seen files that the other missed, so the index's order comes first. */
void tap_files_take_over(struct tap_files *files)
{
    if (files->state != TAKEOVER_WAITING || try_lock(files) != TAKEOVER_WRITING)
        return;
    __typeof__(files->list) own = files->list;
    memset(&files->list, 0, sizeof files->list);
    files->state = TAKEOVER_WRITING;
    cJSON *index = tap_store_load_index(files), *entry;
    cJSON_ArrayForEach (entry, index) {
        size_t at = 0;
        if (files->list.count == TAP_MAX_FILES)
            break;
        while (at < own.count && !is_entry_of(entry, &own.items[at]))
            at++;
        if (at < own.count)
            adopt(files, &own.items[at], true);
        else
            tap_store_load_entry(files, entry, true);
    }
    vec_each (file, &own)
        if (file->path)
            adopt(files, file, false);
    tap_store_save_index(files);
    session_wake(files->session);
    cJSON_Delete(index);
    vec_free(&own);
}
