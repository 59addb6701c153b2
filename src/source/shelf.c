#include "source/shelf.h"

#include "analysis/diagnosis.h"
#include "analysis/stats.h"
#include "base/file.h"
#include "source/recorded.h"

static void read_next(void *context);

static void free_item(struct shelf_item *item)
{
    free(item->id);
    recording_close(item->recording);
    cJSON_Delete(item->summary);
}

static struct shelf_item *find(const struct shelf *shelf, const char *id)
{
    vec_each (item, &shelf->items)
        if (text_equal(item->id, id))
            return item;
    return NULL;
}

/* The figures also depend on the rules, and the user's own can change at any time. */
static bool is_cacheable(const struct shelf *shelf, const struct shelf_item *item)
{
    return item->recording && !item->in_use && !shelf->settings->formats.count;
}

static void load_summary(const struct shelf *shelf, struct shelf_item *item)
{
    if (!is_cacheable(shelf, item))
        return;
    char *path = recording_path(item->recording, RECORDING_SUMMARY);
    cJSON *summary = json_load(path, &(struct error){0});
    item->current = json_number(summary, "bytes") == (double)item->bytes &&
                    text_equal(json_text(summary, "version"), RFTOP_VERSION);
    cJSON_Delete(item->current ? item->summary : summary);
    item->summary = item->current ? summary : item->summary;
    free(path);
}

static void summarize(const struct shelf *shelf, struct shelf_item *item, const struct session *session)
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
    if (!is_cacheable(shelf, item) || !run->info.closed)
        return;
    char *path = recording_path(item->recording, RECORDING_SUMMARY), *text = cJSON_PrintUnformatted(item->summary);
    if (text)
        file_write(path, text, strlen(text), 0600, &(struct error){0});
    cJSON_free(text);
    free(path);
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct shelf *shelf = context;
    if (event == SESSION_CHANGED && session->finished)
        timer_start(&shelf->next, shelf->loop, 0, read_next, shelf);
}

static void read_next(void *context)
{
    struct shelf *shelf = context;
    struct shelf_item *read = shelf->reading ? find(shelf, shelf->reading->identity.recording) : NULL;
    if (read && read->recording)
        summarize(shelf, read, shelf->reading);
    session_close(shelf->reading);
    shelf->reading = NULL;
    for (size_t at = shelf->items.count; !shelf->reading && at-- > 0;) {
        struct shelf_item *item = &shelf->items.items[at];
        struct error error = {0};
        if (item->current)
            continue;
        shelf->reading = session_new(shelf->loop, shelf->settings, 0, &error);
        if (shelf->reading && source_open_recording(shelf->reading, item->id, &error)) {
            session_listen(shelf->reading, on_session, shelf);
        } else {
            summarize(shelf, item, NULL);
            session_close(shelf->reading);
            shelf->reading = NULL;
        }
    }
    shelf->changed(shelf->context);
}

/* Returns whether it has changed. One that is whole and not in use has nothing left to change. */
static bool refresh(const struct shelf *shelf, struct shelf_item *item)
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
        load_summary(shelf, item);
    else
        summarize(shelf, item, NULL);
    return true;
}

bool shelf_scan(struct shelf *shelf)
{
    strings ids = {0};
    __typeof__(shelf->items) old = shelf->items;
    size_t at = 0;
    recording_list(&ids);
    bool changed = ids.count != old.count, behind = false;
    memset(&shelf->items, 0, sizeof shelf->items);
    vec_each (id, &ids) {
        for (; at < old.count && strcmp(old.items[at].id, *id) < 0; at++)
            free_item(&old.items[at]);
        bool known = at < old.count && text_equal(old.items[at].id, *id);
        struct shelf_item item = known ? old.items[at++] : (struct shelf_item){.id = mem_strdup(*id)};
        changed = refresh(shelf, &item) || changed;
        behind = behind || !item.current;
        vec_push(&shelf->items, item);
    }
    for (; at < old.count; at++)
        free_item(&old.items[at]);
    vec_free(&old);
    strings_free(&ids);
    if (behind && shelf->reads_logs && !shelf_busy(shelf))
        timer_start(&shelf->next, shelf->loop, 0, read_next, shelf);
    return changed;
}

bool shelf_busy(const struct shelf *shelf)
{
    return shelf->reading || timer_waiting(&shelf->next);
}

void shelf_free(struct shelf *shelf)
{
    session_close(shelf->reading);
    timer_stop(&shelf->next);
    vec_each (item, &shelf->items)
        free_item(item);
    vec_free(&shelf->items);
}
