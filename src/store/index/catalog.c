#include "store/index/catalog.h"

#include <math.h>

#include "base/map.h"
#include "kube/job.h"
#include "kube/pod.h"
#include "kube/watch.h"
#include "store/index/recording_index.h"

#define SCAN_EVERY (5 * SECOND)
#define CHECK_ALL_EVERY (30 * SECOND) /* between them, only the newest slice is checked */
#define SLICE 1000                    /* recordings */
#define SLICE_GAP (50 * MILLISECOND)
#define READING_GAP (200 * MILLISECOND) /* between announcements while logs are read: each one costs every row */

struct listing {
    struct catalog *catalog;
    struct watch *watch;
    const cJSON *objects; /* the watch's */
    bool answered;
};

struct catalog_work {
    struct loop *loop;
    unsigned flags;
    bool paused, scanned;
    struct kube *kube;
    struct listing jobs, pods;
    struct recording_index index;
    strings texts; /* of the entries, where they are not the index's */
    struct timer announcement, scan;
    nanos announce_after, check_all_after;
    size_t checked; /* how many of the newest recordings, in the round that is under way */
    loop_callback *changed;
    void *context;
};

/* ---- What is kept of the cluster's objects: a Job's script alone can be 50 kB ---- */

static void copy_members(cJSON *to, const cJSON *from, const char *name, const char *const *members)
{
    cJSON *part = cJSON_AddObjectToObject(to, name);
    for (; *members; members++)
        if (json_at(json_at(from, name), *members))
            cJSON_AddItemToObject(part, *members, cJSON_Duplicate(json_at(json_at(from, name), *members), true));
}

static cJSON *reduce_job(const cJSON *job)
{
    cJSON *kept = cJSON_CreateObject();
    const cJSON *container = pod_container(json_at(job, "spec.template"), NULL, &(struct error){0});
    copy_members(kept, job, "metadata",
                 (const char *[]){"name", "uid", "creationTimestamp", "deletionTimestamp", "labels", NULL});
    json_add_number(kept, "state", job_state(job));
    json_add_number(kept, "active", json_int_or(job, "status.active", 0));
    json_add_number(kept, "ranks", pod_spec_ranks(container));
    cJSON_AddBoolToObject(kept, "benchmark", job_is_benchmark(job));
    return kept;
}

static cJSON *reduce_pod(const cJSON *pod)
{
    cJSON *kept = cJSON_CreateObject();
    copy_members(kept, pod, "metadata",
                 (const char *[]){"name", "uid", "creationTimestamp", "deletionTimestamp", "ownerReferences", NULL});
    copy_members(kept, pod, "status", (const char *[]){"phase", NULL});
    json_add_text(kept, "container", json_text(pod_container(pod, NULL, &(struct error){0}), "name"));
    return kept;
}

/* ---- Entries ---- */

/* Takes the text, which then lasts as long as the entries. */
static const char *hold(struct catalog *catalog, char *text)
{
    vec_push(&catalog->work->texts, text);
    return text;
}

static void free_entries(struct catalog *catalog)
{
    vec_free(&catalog->entries);
    strings_free(&catalog->work->texts);
}

static void set_pod(struct catalog_entry *entry, const char *pod)
{
    const char *dash = pod ? strrchr(pod, '-') : NULL;
    entry->pod = pod;
    entry->suffix = dash ? dash + 1 : pod;
}

static void add_recording(struct catalog *catalog, const struct index_row *row)
{
    const struct summary *summary = row->state == ROW_CURRENT || row->state == ROW_BEHIND ? &row->summary : NULL;
    struct catalog_entry entry = {.source = row->texts[ROW_SOURCE],
                                  .recording = row->texts[ROW_SOURCE] + strlen("run/"),
                                  .context = row->texts[ROW_CONTEXT],
                                  .namespace = row->texts[ROW_NAMESPACE],
                                  .job = row->texts[ROW_JOB],
                                  .sweep = row->texts[ROW_SWEEP],
                                  .note = row->texts[ROW_NOTE],
                                  .tags = row->texts[ROW_TAGS],
                                  .run_directory = row->texts[ROW_RUN_DIRECTORY],
                                  .summary = summary,
                                  .outcome = row->state == ROW_UNREADABLE ? "unreadable" : NULL,
                                  .ranks = row->spec_ranks,
                                  .median_fps = NAN,
                                  .bytes = (double)row->bytes,
                                  .started = row->created};
    if (summary) {
        entry.branch = setup_value(&summary->setup, "branch");
        entry.commit = setup_value(&summary->setup, "commit");
        entry.outcome = outcome_names[summary->outcome];
        entry.ranks = summary->ranks;
        entry.run_directory = *summary->run_directory ? summary->run_directory : entry.run_directory;
        entry.median_fps = summary_fps(summary);
    }
    set_pod(&entry, row->texts[ROW_POD]);
    vec_push(&catalog->entries, entry);
}

/* A recording that stops short knows less than the cluster does, unless it has seen a crash. */
static const char *job_outcome(const cJSON *job, const cJSON *pod, const char *recorded)
{
    int state = json_int_or(job, "state", JOB_ACTIVE);
    if (text_equal(recorded, "failed") || text_equal(recorded, "succeeded") || text_equal(recorded, "stopped"))
        return recorded;
    if (state != JOB_ACTIVE)
        return state == JOB_COMPLETE ? "complete" : state == JOB_FAILED ? "failed" : "suspended";
    bool pending = pod ? text_equal(json_text(pod, "status.phase"), "Pending") : json_int_or(job, "active", 0) < 1;
    return pending ? "pending" : "running";
}

struct listed_job {
    const cJSON *job;
    cJSON *pods;      /* an array of references */
    const cJSON *pod; /* the newest */
    size_t entry;     /* of its recording, or SIZE_MAX */
};

static void add_job(struct catalog *catalog, const struct listed_job *listed)
{
    const cJSON *job = listed->job, *pod = listed->pod;
    struct catalog_entry *entry =
        listed->entry == SIZE_MAX ? vec_add(&catalog->entries) : &catalog->entries.items[listed->entry];
    if (!entry->source) {
        entry->context = catalog->context;
        entry->namespace = catalog->namespace;
        entry->job = hold(catalog, index_safe_copy(json_text_or(job, "metadata.name", "")));
        entry->sweep =
            hold(catalog, index_safe_copy(json_text(json_at(job, "metadata.labels"), RECORDING_SWEEP_LABEL)));
        entry->ranks = json_int_or(job, "ranks", 0);
        entry->median_fps = entry->bytes = NAN;
        entry->started = pod_time(pod ? pod : job, "metadata.creationTimestamp");
    }
    if (!entry->pod)
        set_pod(entry, hold(catalog, index_safe_copy(json_text(pod, "metadata.name"))));
    entry->source = hold(catalog, mem_printf("job/%s", entry->job ? entry->job : ""));
    entry->outcome = job_outcome(job, pod, entry->outcome);
    entry->in_cluster = true;
    entry->active = json_int_or(job, "state", 0) == JOB_ACTIVE && !json_text(job, "metadata.deletionTimestamp");
    entry->benchmark = json_true(job, "benchmark");
}

/* With no pod, any recording of the Job is; the newest is taken. */
static bool is_recording_of(const struct catalog *catalog, const struct index_row *row, const cJSON *pod)
{
    const char *named = catalog->work->index.settings->container;
    return !pod || row->scope == RECORDING_OF_JOB ||
           (text_equal(row->texts[ROW_POD_UID], json_text(pod, "metadata.uid")) &&
            text_equal(row->texts[ROW_CONTAINER], named ? named : json_text(pod, "container")));
}

/* The entries so far are the index's rows, in order. */
static void add_jobs(struct catalog *catalog)
{
    const struct catalog_work *work = catalog->work;
    VEC(struct listed_job) jobs = {0};
    struct map by_uid = {0};
    const struct map_entry *found;
    cJSON *object;
    cJSON_ArrayForEach (object, work->jobs.objects) {
        map_insert(&by_uid, slice_of(json_text_or(object, "metadata.uid", "")), jobs.count);
        vec_push(&jobs, (struct listed_job){object, cJSON_CreateArray(), NULL, SIZE_MAX});
    }
    if (!jobs.count)
        return;
    cJSON_ArrayForEach (object, work->pods.objects)
        if ((found = map_find(&by_uid, slice_of(json_text_or(pod_owner(object), "uid", "")))))
            cJSON_AddItemReferenceToArray(jobs.items[found->value].pods, object);
    vec_each (listed, &jobs)
        listed->pod = job_newest_pod(listed->job, listed->pods);
    for (size_t at = 0; at < work->index.rows.count; at++) {
        const struct index_row *row = work->index.rows.items[at];
        found = row->texts[ROW_JOB_UID] ? map_find(&by_uid, slice_of(row->texts[ROW_JOB_UID])) : NULL;
        if (found && is_recording_of(catalog, row, jobs.items[found->value].pod))
            jobs.items[found->value].entry = at;
    }
    vec_each (listed, &jobs) {
        add_job(catalog, listed);
        cJSON_Delete(listed->pods);
    }
    vec_free(&jobs);
    map_free(&by_uid);
}

static bool is_imported_directory(const struct index_row *row)
{
    return row->scope == RECORDING_OF_IMPORT && row->texts[ROW_RUN_DIRECTORY];
}

/* A run directory that was imported before its Job was recorded is that run over again, and says less. It is left out,
 * unless the user has written on it. The entries so far begin with the index's rows, in order. */
static void drop_repeated_imports(struct catalog *catalog)
{
    const index_rows *rows = &catalog->work->index.rows;
    struct catalog_entry *entries = catalog->entries.items;
    struct map imported = {0};
    for (size_t at = 0; at < rows->count; at++)
        if (is_imported_directory(rows->items[at]) && entries[at].summary && !entries[at].note && !entries[at].tags)
            map_insert(&imported, slice_of(rows->items[at]->texts[ROW_RUN_DIRECTORY]), at);
    for (size_t at = 0; imported.count && at < rows->count; at++) {
        bool recorded = !is_imported_directory(rows->items[at]) && entries[at].summary && entries[at].run_directory;
        const struct map_entry *copy = recorded ? map_find(&imported, slice_of(entries[at].run_directory)) : NULL;
        if (copy && fabs(entries[copy->value].summary->objective.value - entries[at].summary->objective.value) < 1e-9)
            entries[copy->value].source = NULL;
    }
    size_t kept = 0;
    for (size_t at = 0; imported.count && at < catalog->entries.count; at++)
        if (entries[at].source)
            entries[kept++] = entries[at];
    catalog->entries.count = imported.count ? kept : catalog->entries.count;
    map_free(&imported);
}

static int compare_entries(const void *a, const void *b)
{
    const struct catalog_entry *first = a, *second = b;
    if (first->started != second->started)
        return first->started > second->started ? -1 : 1;
    return first->in_cluster != second->in_cluster ? (first->in_cluster ? -1 : 1)
                                                   : strcmp(second->source, first->source);
}

static void rebuild(struct catalog *catalog)
{
    struct catalog_work *work = catalog->work;
    free_entries(catalog);
    recording_index_collect(&work->index);
    catalog->listed = !work->kube || catalog->error.status || (work->jobs.answered && work->pods.answered);
    catalog->complete = catalog->listed && work->scanned && !recording_index_busy(&work->index);
    for (size_t at = 0; at < work->index.rows.count; at++)
        add_recording(catalog, work->index.rows.items[at]);
    if (catalog->listed)
        add_jobs(catalog);
    drop_repeated_imports(catalog);
    vec_sort(&catalog->entries, compare_entries);
}

static void announce(void *context)
{
    struct catalog *catalog = context;
    rebuild(catalog);
    catalog->work->announce_after = clock_steady() + READING_GAP;
    if (catalog->work->changed)
        catalog->work->changed(catalog->work->context);
}

static void announce_soon(void *context)
{
    struct catalog *catalog = context;
    if (!catalog->work->paused && !timer_waiting(&catalog->work->announcement))
        timer_start(&catalog->work->announcement, catalog->work->loop, 0, announce, catalog);
}

static void on_summarized(void *context)
{
    struct catalog *catalog = context;
    if (!recording_index_busy(&catalog->work->index) || clock_steady() >= catalog->work->announce_after)
        announce_soon(catalog);
}

static void scan(void *context)
{
    struct catalog *catalog = context;
    struct catalog_work *work = catalog->work;
    if (recording_index_scan(&work->index, work->checked, work->flags & CATALOG_WATCH ? SLICE : SIZE_MAX) ||
        !work->scanned)
        announce_soon(catalog);
    work->scanned = true;
    if (!(work->flags & CATALOG_WATCH) || work->paused)
        return;
    bool due = work->checked || clock_steady() >= work->check_all_after;
    work->checked = due && work->checked + SLICE < work->index.rows.count ? work->checked + SLICE : 0;
    if (due)
        work->check_all_after = clock_steady() + CHECK_ALL_EVERY;
    timer_start(&work->scan, work->loop, work->checked ? SLICE_GAP : SCAN_EVERY, scan, catalog);
}

static void on_listed(void *context, const cJSON *objects, const cJSON *gone)
{
    struct listing *listing = context;
    (void)gone;
    listing->objects = objects;
    listing->answered = true;
    if (listing == &listing->catalog->work->jobs)
        listing->catalog->error = (struct error){0};
    announce_soon(listing->catalog);
}

/* Without the pods, only their suffixes are missing. */
static void on_failed(void *context, const struct kube_reply *reply, nanos retry_at)
{
    struct listing *listing = context;
    (void)retry_at;
    listing->objects = NULL;
    listing->answered = true;
    if (listing == &listing->catalog->work->jobs) {
        listing->catalog->error = reply->error;
        listing->catalog->error.status = STATUS_CLUSTER;
    }
    announce_soon(listing->catalog);
}

struct catalog *catalog_open(struct loop *loop, const struct settings *settings, unsigned flags, loop_callback *changed,
                             void *context)
{
    struct catalog *catalog = mem_alloc(sizeof *catalog);
    struct catalog_work *work = catalog->work = mem_alloc(sizeof *work);
    *work = (struct catalog_work){loop, flags, .changed = changed, .context = context};
    work->index = (struct recording_index){loop, settings, !(flags & CATALOG_NAMES_ONLY), on_summarized, catalog};
    work->kube = flags & CATALOG_NO_CLUSTER ? NULL : kube_open(loop, settings, &catalog->error);
    if (work->kube) {
        catalog->context = index_safe_copy(kube_context(work->kube));
        catalog->namespace = index_safe_copy(kube_namespace(work->kube));
        work->jobs.catalog = work->pods.catalog = catalog;
        char *query = job_selector_query(settings->selector);
        work->jobs.watch = watch_start(work->kube, "jobs", query,
                                       &(struct watch_listener){on_listed, on_failed, &work->jobs, reduce_job});
        work->pods.watch =
            watch_pods_of(work->kube, NULL, &(struct watch_listener){on_listed, on_failed, &work->pods, reduce_pod});
        free(query);
    }
    recording_index_open(&work->index);
    if (flags & CATALOG_WATCH && work->index.rows.count > SLICE) /* a first frame does not wait for so long a folder */
        timer_start(&work->scan, loop, SLICE_GAP, scan, catalog);
    else
        scan(catalog);
    rebuild(catalog);
    announce_soon(catalog);
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    if (!catalog)
        return;
    struct catalog_work *work = catalog->work;
    watch_stop(work->jobs.watch);
    watch_stop(work->pods.watch);
    kube_close(work->kube);
    recording_index_free(&work->index);
    timer_stop(&work->announcement);
    timer_stop(&work->scan);
    free_entries(catalog);
    free(catalog->context);
    free(catalog->namespace);
    free(work);
    free(catalog);
}

void catalog_pause(struct catalog *catalog, bool paused)
{
    struct catalog_work *work = catalog->work;
    if (paused == work->paused)
        return;
    work->paused = paused;
    if (paused) {
        timer_stop(&work->scan);
    } else {
        catalog_look_again(catalog);
        announce_soon(catalog);
    }
}

void catalog_look_again(struct catalog *catalog)
{
    catalog->work->checked = 0;
    catalog->work->check_all_after = 0;
    if (!catalog->work->paused)
        timer_start(&catalog->work->scan, catalog->work->loop, 0, scan, catalog);
}

void catalog_pass_over(struct catalog *catalog, bool (*is_read_elsewhere)(void *context, const char *recording))
{
    catalog->work->index.is_read_elsewhere = is_read_elsewhere;
    catalog->work->index.reader = catalog->work->context;
}

struct settings catalog_place(const struct catalog *catalog, const char *source)
{
    const struct kube *kube = catalog->work->kube;
    if (!kube || !text_starts(source, "job/"))
        return (struct settings){0};
    return (struct settings){.context = kube_context(kube), .namespace = kube_namespace(kube)};
}

const struct catalog_entry *catalog_only_running(const struct catalog *catalog)
{
    const struct catalog_entry *found = NULL;
    size_t count = 0;
    vec_each (entry, &catalog->entries) {
        if (entry->active && entry->benchmark) {
            found = entry;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static void do_nothing(void *context)
{
    (void)context;
}

void catalog_sources(struct loop *loop, const struct settings *settings, nanos patience, strings *sources)
{
    struct catalog *catalog =
        catalog_open(loop, settings, CATALOG_NAMES_ONLY | (patience ? 0 : CATALOG_NO_CLUSTER), NULL, NULL);
    struct timer deadline = {0};
    struct map tags = {0};
    timer_start(&deadline, loop, patience, do_nothing, NULL);
    while (!catalog->listed && timer_waiting(&deadline))
        loop_turn(loop);
    timer_stop(&deadline);
    if (catalog->work->index.rows.count)
        strings_add(sources, "run/last");
    if (catalog->work->index.rows.count > 1)
        strings_add(sources, "run/prev");
    vec_each (entry, &catalog->entries) {
        if (entry->in_cluster)
            strings_add(sources, entry->source);
        if (entry->recording)
            vec_push(sources, mem_printf("run/%s", entry->recording));
        for (const char *tag = entry->tags; tag && *tag; tag += *tag == ',') {
            struct slice name = {tag, strcspn(tag, ",")};
            if (map_insert(&tags, name, sources->count)->value == sources->count)
                vec_push(sources, mem_printf("run/%.*s", (int)name.length, tag));
            tag += name.length;
        }
    }
    map_free(&tags);
    catalog_close(catalog);
}
