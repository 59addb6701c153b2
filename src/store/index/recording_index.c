#include "store/index/recording_index.h"

#include "analysis/diagnosis.h"
#include "analysis/stats.h"
#include "base/file.h"
#include "source/recorded/recorded.h"

static void read_next(void *context);

static void free_item(struct indexed_recording *item)
{
    free(item->id);
    recording_close(item->recording);
    cJSON_Delete(item->summary);
}

static struct indexed_recording *find(const struct recording_index *index, const char *id)
{
    vec_each (item, &index->items)
        if (text_equal(item->id, id))
            return item;
    return NULL;
}

/* The figures also depend on the rules, and the user's own can change at any time. */
static bool is_cacheable(const struct recording_index *index, const struct indexed_recording *item)
{
    return item->recording && !item->in_use && !index->settings->formats.count;
}

static void load_summary(const struct recording_index *index, struct indexed_recording *item)
{
    if (!is_cacheable(index, item))
        return;
    char *path = recording_path(item->recording, RECORDING_SUMMARY);
    cJSON *summary = json_load(path, &(struct error){0});
    item->current = json_number(summary, "bytes") == (double)item->bytes &&
                    text_equal(json_text(summary, "version"), RFTOP_VERSION);
    cJSON_Delete(item->current ? item->summary : summary);
    item->summary = item->current ? summary : item->summary;
    free(path);
}

static void summarize(const struct recording_index *index, struct indexed_recording *item,
                      const struct session *session)
{
    const struct run *run = session ? session->run : NULL;
    cJSON_Delete(item->summary);
    item->summary = cJSON_CreateObject();
    item->current = true;
    json_add_text(item->summary, "outcome", run ? outcome_names[run_outcome(run)] : "unreadable");
    if (!run)
        return;
    int headline = run_headline_pass(run);
    const struct pass *pass = headline == NO_PASS ? vec_last(&run->passes) : &run->passes.items[headline];
    json_add_text(item->summary, "version", RFTOP_VERSION);
    json_add_number(item->summary, "bytes", (double)item->bytes);
    json_add_text(item->summary, "branch", run->info.branch);
    json_add_text(item->summary, "commit", run->info.commit);
    json_add_number(item->summary, "ranks", pass ? pass_rank_count(run, pass) : run->info.spec_ranks);
    json_add_number(item->summary, "median_fps", run_headline_fps(run));
    if (!is_cacheable(index, item) || !run->info.closed)
        return;
    char *path = recording_path(item->recording, RECORDING_SUMMARY), *text = cJSON_PrintUnformatted(item->summary);
    if (text)
        file_write(path, text, strlen(text), 0600, &(struct error){0});
    cJSON_free(text);
    free(path);
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct recording_index *index = context;
    if (event == SESSION_CHANGED && session->finished)
        timer_start(&index->next, index->loop, 0, read_next, index);
}

static void read_next(void *context)
{
    struct recording_index *index = context;
    struct indexed_recording *read = index->reading ? find(index, index->reading->identity.recording) : NULL;
    if (read && read->recording)
        summarize(index, read, index->reading);
    session_close(index->reading);
    index->reading = NULL;
    for (size_t at = index->items.count; !index->reading && at-- > 0;) {
        struct indexed_recording *item = &index->items.items[at];
        struct error error = {0};
        if (item->current)
            continue;
        index->reading = session_new(index->loop, index->settings, 0, &error);
        if (index->reading && source_open_recording(index->reading, item->id, &error)) {
            session_listen(index->reading, on_session, index);
        } else {
            summarize(index, item, NULL);
            session_close(index->reading);
            index->reading = NULL;
        }
    }
    index->changed(index->context);
}

/* Returns whether it has changed. One that is whole and not in use has nothing left to change. */
static bool refresh(const struct recording_index *index, struct indexed_recording *item)
{
    if (item->recording && item->recording->whole && !item->in_use)
        return false;
    uint64_t bytes = recording_size(item->id);
    bool in_use = item->recording && recording_in_use(item->recording);
    if (bytes == item->bytes && in_use == item->in_use && (item->recording || item->current))
        return false;
    recording_close(item->recording);
    item->recording = recording_open(item->id, &(struct error){0});
    item->in_use = item->recording && recording_in_use(item->recording);
    item->bytes = bytes;
    item->current = false;
    if (item->recording)
        load_summary(index, item);
    else
        summarize(index, item, NULL);
    return true;
}

bool recording_index_scan(struct recording_index *index)
{
    strings ids = {0};
    __typeof__(index->items) old = index->items;
    size_t at = 0;
    recording_list(&ids);
    bool changed = ids.count != old.count, behind = false;
    memset(&index->items, 0, sizeof index->items);
    vec_each (id, &ids) {
        for (; at < old.count && strcmp(old.items[at].id, *id) < 0; at++)
            free_item(&old.items[at]);
        bool known = at < old.count && text_equal(old.items[at].id, *id);
        struct indexed_recording item = known ? old.items[at++] : (struct indexed_recording){.id = mem_strdup(*id)};
        changed = refresh(index, &item) || changed;
        behind = behind || !item.current;
        vec_push(&index->items, item);
    }
    for (; at < old.count; at++)
        free_item(&old.items[at]);
    vec_free(&old);
    strings_free(&ids);
    if (behind && index->reads_logs && !recording_index_busy(index))
        timer_start(&index->next, index->loop, 0, read_next, index);
    return changed;
}

bool recording_index_busy(const struct recording_index *index)
{
    return index->reading || timer_waiting(&index->next);
}

void recording_index_free(struct recording_index *index)
{
    session_close(index->reading);
    timer_stop(&index->next);
    vec_each (item, &index->items)
        free_item(item);
    vec_free(&index->items);
}
