#include "store/index/recording_index.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "parse/rules_share.h"
#include "session/job_facts.h"
#include "source/recorded/recorded.h"
#include "store/recording_notes.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

/* ---- The file of all rows: a checksum of the rest that starts from the key, then the packed rows ---- */

static uint32_t checksum(uint32_t start, struct slice bytes)
{
    return (uint32_t)crc32(start, (const Bytef *)bytes.data, (uInt)bytes.length);
}

static uint32_t key_of(const struct rules *rules, const char *objective)
{
    size_t layout[] = {sizeof(struct index_row), sizeof(struct summary), ROW_TEXTS};
    uint32_t key = checksum(checksum(0, slice_of(RFTOP_VERSION)), (struct slice){(char *)layout, sizeof layout});
    vec_each (file, &rules->files) {
        char *text = cJSON_PrintUnformatted(*file);
        key = checksum(key, slice_of(text));
        cJSON_free(text);
    }
    return objective ? checksum(key, slice_of(objective)) : key;
}

/* There are two, so that trying a format file does not cost the index of the usual rules. */
static char *file_path(const struct recording_index *index)
{
    return file_state_path(index->settings->formats.count ? "index-with-formats" : "index");
}

/* Mapped, since copying it would take a third of the time of the board's first frame. It is only ever replaced whole.
 */
static void load_file(struct recording_index *index)
{
    char *path = file_path(index);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    off_t size = fd >= 0 ? lseek(fd, 0, SEEK_END) : 0;
    uint32_t sum;
    void *bytes = size > (off_t)sizeof sum && (uint64_t)size <= RECORDING_INDEX_MAX_BYTES
                      ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : MAP_FAILED;
    if (bytes != MAP_FAILED) {
        index->file = (struct slice){bytes, (size_t)size};
        struct slice rest = slice_after(index->file, sizeof sum);
        memcpy(&sum, bytes, sizeof sum);
        bool sound = sum == checksum(index->key, rest);
        for (struct index_row *row; sound && (row = index_row_unpack(&rest));)
            vec_push(&index->rows, row);
    }
    if (fd >= 0)
        close(fd);
    free(path);
}

static bool is_lasting(const struct index_row *row)
{
    return row->state == ROW_CURRENT && !row->in_use;
}

static void save_file(struct recording_index *index)
{
    if (!index->unsaved || !index->rules)
        return;
    struct buf out = {0};
    uint32_t sum = index->key;
    buf_add(&out, &sum, sizeof sum);
    vec_each (row, &index->rows) {
        if (is_lasting(*row)) {
            buf_add(&out, (*row)->packed.data, (*row)->packed.length);
            sum = checksum(sum, (*row)->packed);
        }
    }
    memcpy(out.data, &sum, sizeof sum);
    char *path = file_path(index);
    file_write(path, out.data, out.length, 0600, &(struct error){0});
    index->unsaved = false;
    free(path);
    buf_free(&out);
}

/* ---- One recording ---- */

/* `path` is relative to `folder`. Returns false unless it is a directory. */
static bool read_stamp(int folder, const char *path, struct row_stamp *stamp)
{
    struct stat found;
    struct buf log = {0};
    if (fstatat(folder, path, &found, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(found.st_mode))
        return false;
    stamp->changed = found.st_ctim.tv_sec * SECOND + found.st_ctim.tv_nsec;
    buf_add_text(&log, path);
    buf_add_text(&log, "/" RECORDING_LOG);
    stamp->log_bytes = fstatat(folder, log.data, &found, 0) == 0 ? found.st_size : -1;
    buf_free(&log);
    return true;
}

static bool same_stamp(struct row_stamp a, struct row_stamp b)
{
    return a.changed == b.changed && a.log_bytes == b.log_bytes;
}

static bool is_passed_over(const struct recording_index *index, const struct index_row *row)
{
    return row->in_use && index->is_read_elsewhere && index->is_read_elsewhere(index->reader, row->texts[ROW_ID]);
}

/* One that is not whole may be growing in any of its folders. */
static bool is_unchanged(const struct recording_index *index, const struct index_row *row, struct row_stamp stamp)
{
    if (is_passed_over(index, row)) /* its log is expected to grow; a new note changes the folder */
        return row->stamp.changed == stamp.changed;
    if (!same_stamp(row->stamp, stamp))
        return false;
    if (row->whole && !row->in_use)
        return true;
    struct recording place = {.directory = recording_directory(row->texts[ROW_ID])};
    bool same = row->bytes == recording_size(row->texts[ROW_ID]) && row->in_use == recording_in_use(&place);
    free(place.directory);
    return same;
}

static bool load_summary(const struct recording_index *index, const struct recording *recording, uint64_t bytes,
                         struct summary *summary)
{
    char *path = recording_path(recording, RECORDING_SUMMARY);
    cJSON *saved = json_load(path, &(struct error){0});
    bool loaded = index->rules && json_number(saved, "key") == index->key &&
                  json_number(saved, "bytes") == (double)bytes && summary_load(json_at(saved, "summary"), summary);
    cJSON_Delete(saved);
    free(path);
    return loaded;
}

static void save_summary(const struct recording_index *index, struct index_row *draft)
{
    char *directory = recording_directory(draft->texts[ROW_ID]), *path = mem_printf("%s/" RECORDING_SUMMARY, directory);
    cJSON *saved = cJSON_CreateObject();
    struct row_stamp before;
    json_add_number(saved, "key", index->key);
    json_add_number(saved, "bytes", (double)draft->bytes);
    cJSON_AddItemToObject(saved, "summary", summary_save(&draft->summary));
    char *text = cJSON_PrintUnformatted(saved);
    if (text && read_stamp(AT_FDCWD, directory, &before) && same_stamp(before, draft->stamp) &&
        file_write(path, text, strlen(text), 0600, &(struct error){0}))
        read_stamp(AT_FDCWD, directory, &draft->stamp); /* which that has changed */
    cJSON_free(text);
    cJSON_Delete(saved);
    free(path);
    free(directory);
}

static struct index_row *copy_with_texts(struct index_row *draft, const char *id, const struct recording *recording)
{
    char *source = mem_printf("run/%s", id), *safe[ROW_TEXTS];
    struct recording_notes notes = {0};
    struct buf tags = {0};
    if (recording->directory)
        recording_notes_load(recording, &notes);
    vec_each (tag, &notes.tags)
        buf_printf(&tags, "%s%s", tags.length ? "," : "", *tag);
    const char *texts[ROW_TEXTS] = {[ROW_SOURCE] = source,
                                    [ROW_CONTEXT] = recording->context,
                                    [ROW_SERVER] = recording->server,
                                    [ROW_NAMESPACE] = recording->namespace,
                                    [ROW_JOB] = recording->job,
                                    [ROW_JOB_UID] = recording->job_uid,
                                    [ROW_POD] = recording->pod,
                                    [ROW_POD_UID] = recording->pod_uid,
                                    [ROW_CONTAINER] = recording->container,
                                    [ROW_SWEEP] = recording->sweep,
                                    [ROW_NOTE] = notes.note,
                                    [ROW_TAGS] = tags.data,
                                    [ROW_RUN_DIRECTORY] = recording->run_directory};
    for (size_t at = 0; at < ROW_TEXTS; at++)
        draft->texts[at] = safe[at] = index_safe_copy(texts[at]);
    draft->texts[ROW_ID] = id;
    struct index_row *row = index_row_copy(draft);
    for (size_t at = 0; at < ROW_TEXTS; at++)
        free(safe[at]);
    buf_free(&tags);
    recording_notes_free(&notes);
    free(source);
    return row;
}

/* Until the log is read again, the summary of `old` stands in. */
static struct index_row *read_row(const struct recording_index *index, const char *id, struct row_stamp stamp,
                                  const struct index_row *old)
{
    struct recording *recording = recording_open(id, &(struct error){0});
    struct index_row draft = {recording ? ROW_UNREAD : ROW_UNREADABLE, stamp, recording_size(id)};
    struct summary loaded = {0};
    if (recording) {
        draft.created = recording->created;
        draft.scope = recording->scope;
        draft.spec_ranks = recording->spec_ranks;
        draft.whole = recording->whole;
        draft.in_use = recording_in_use(recording);
        if (!draft.in_use && old && is_lasting(old) && old->bytes == draft.bytes) {
            draft.state = ROW_CURRENT;
            draft.summary = old->summary;
        } else if (!draft.in_use && load_summary(index, recording, draft.bytes, &loaded)) {
            draft.state = ROW_CURRENT;
            draft.summary = loaded;
        } else if (old && (old->state == ROW_CURRENT || old->state == ROW_BEHIND)) {
            draft.state = ROW_BEHIND;
            draft.summary = old->summary;
        }
    }
    struct index_row *row = copy_with_texts(&draft, id, recording ? recording : &(struct recording){0});
    summary_free(&loaded);
    recording_close(recording);
    return row;
}

/* ---- Reading logs ---- */

/* `session` is NULL if it could not be opened. */
static void summarize(struct recording_index *index, struct index_row **row, const struct session *session)
{
    struct index_row draft = **row;
    draft.summary = session ? summary_of(session->run, identity_job_facts(&session->identity)) : (struct summary){0};
    draft.state = !session ? ROW_UNREADABLE : draft.bytes == index->reading_bytes ? ROW_CURRENT : ROW_BEHIND;
    draft.in_use = draft.in_use || (session && !draft.summary.over);
    if (is_lasting(&draft)) {
        save_summary(index, &draft);
        index->unsaved = true;
    }
    vec_push(&index->replaced, *row);
    *row = index_row_copy(&draft);
    summary_free(&draft.summary);
}

static int compare_id(const void *id, const void *row)
{
    return strcmp(id, (*(const struct index_row *const *)row)->texts[ROW_ID]);
}

static void finish_reading(struct recording_index *index)
{
    const char *id = index->reading ? index->reading->identity.recording : NULL;
    struct index_row **row = id && index->rows.count ? bsearch(id, index->rows.items, index->rows.count,
                                                               sizeof(struct index_row *), compare_id)
                                                     : NULL;
    if (row && (*row)->state != ROW_UNREADABLE)
        summarize(index, row, index->reading);
    session_close(index->reading);
    index->reading = NULL;
}

static bool needs_reading(const struct recording_index *index, const struct index_row *row)
{
    return (row->state == ROW_UNREAD || row->state == ROW_BEHIND) && !is_passed_over(index, row);
}

static void read_next(void *context);

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct recording_index *index = context;
    if (event == SESSION_CHANGED && session->finished)
        timer_start(&index->next, index->loop, 0, read_next, index);
}

static void read_next(void *context)
{
    struct recording_index *index = context;
    finish_reading(index);
    while (!index->reading && index->unread_below) {
        struct index_row **row = &index->rows.items[--index->unread_below];
        struct error error = {0};
        if (!needs_reading(index, *row))
            continue;
        index->reading = session_new(index->loop, index->settings, 0, &error);
        index->reading_bytes = (*row)->bytes;
        if (index->reading && source_open_recording(index->reading, (*row)->texts[ROW_ID], &error)) {
            session_listen(index->reading, on_session, index);
        } else {
            summarize(index, row, NULL);
            session_close(index->reading);
            index->reading = NULL;
        }
    }
    index->changed(index->context);
}

/* ---- The folder ---- */

void recording_index_open(struct recording_index *index)
{
    index->rules = rules_share(&index->settings->formats, &(struct error){0});
    if (index->rules) {
        index->key = key_of(index->rules, index->settings->objective);
        load_file(index);
    }
}

static void retire(struct recording_index *index, struct index_row *row)
{
    index->unsaved = index->unsaved || is_lasting(row);
    vec_push(&index->replaced, row);
}

bool recording_index_scan(struct recording_index *index, size_t skipped, size_t checked)
{
    char *path = recording_directory("");
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    strings ids = {0};
    index_rows old = index->rows;
    size_t at = 0, kept = 0;
    index->rows = (index_rows){0};
    index->unread_below = 0;
    file_list(path, &ids, &(struct error){0});
    vec_each (id, &ids) {
        while (at < old.count && compare_id(*id, &old.items[at]) > 0)
            retire(index, old.items[at++]);
        bool listed = at < old.count && compare_id(*id, &old.items[at]) == 0;
        struct index_row *known = listed ? old.items[at] : NULL;
        size_t newer = ids.count - 1 - (size_t)(id - ids.items);
        bool trusted = listed && known->whole && is_lasting(known) && (newer < skipped || newer - skipped >= checked);
        struct row_stamp stamp;
        if (!trusted && !read_stamp(folder, *id, &stamp))
            continue;
        at += listed;
        bool unchanged = trusted || (listed && is_unchanged(index, known, stamp));
        struct index_row *row = unchanged ? known : read_row(index, *id, stamp, known);
        kept += unchanged;
        if (listed && !unchanged)
            retire(index, known);
        index->unsaved = index->unsaved || (!unchanged && is_lasting(row));
        vec_push(&index->rows, row);
        if (needs_reading(index, row))
            index->unread_below = index->rows.count;
    }
    while (at < old.count)
        retire(index, old.items[at++]);
    bool changed = kept != old.count || kept != index->rows.count;
    vec_free(&old);
    strings_free(&ids);
    if (folder >= 0)
        close(folder);
    free(path);
    if (index->unread_below && index->reads_logs && !recording_index_busy(index))
        timer_start(&index->next, index->loop, 0, read_next, index);
    return changed;
}

bool recording_index_busy(const struct recording_index *index)
{
    return index->reading || timer_waiting(&index->next);
}

void recording_index_collect(struct recording_index *index)
{
    vec_each (row, &index->replaced)
        index_row_free(*row);
    vec_free(&index->replaced);
}

void recording_index_free(struct recording_index *index)
{
    session_close(index->reading);
    timer_stop(&index->next);
    save_file(index);
    recording_index_collect(index);
    vec_each (row, &index->rows)
        index_row_free(*row);
    vec_free(&index->rows);
    if (index->file.data)
        munmap((void *)index->file.data, index->file.length);
    rules_release(index->rules);
}
