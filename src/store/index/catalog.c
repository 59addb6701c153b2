#include "store/index/catalog.h"

#include <math.h>

#include "analysis/diagnosis.h"
#include "base/redact.h"
#include "kube/job.h"
#include "kube/pod.h"
#include "kube/watch.h"
#include "store/index/recording_index.h"

#define SCAN_EVERY (5 * SECOND)

struct listing {
    struct catalog *catalog;
    struct watch *watch;
    const cJSON *objects; /* the watch's */
    bool answered;
};

struct catalog_work {
    struct loop *loop;
    unsigned flags;
    bool paused;
    struct kube *kube;
    struct listing jobs, pods;
    struct recording_index index;
    struct timer announcement, scan;
    loop_callback *changed;
    void *context;
};

static char *safe_copy(const char *text)
{
    struct buf line = {0}, safe = {0};
    if (!text)
        return NULL;
    text_add_safe(&line, text, strlen(text));
    redact_add_safe(&safe, slice_of(buf_text(&line)));
    buf_free(&line);
    return buf_take(&safe);
}

static void free_entries(struct catalog *catalog)
{
    vec_each (entry, &catalog->entries) {
        char *texts[] = {entry->source, entry->recording, entry->context, entry->namespace, entry->job,
                         entry->pod,    entry->suffix,    entry->branch,  entry->commit};
        for (size_t at = 0; at < COUNT_OF(texts); at++)
            free(texts[at]);
    }
    vec_free(&catalog->entries);
}

static void set_pod(struct catalog_entry *entry, const char *pod)
{
    entry->pod = safe_copy(pod);
    const char *dash = pod ? strrchr(entry->pod, '-') : NULL;
    entry->suffix = mem_strdup(dash ? dash + 1 : entry->pod);
}

static const char *recorded_outcome(const struct indexed_recording *item)
{
    const char *outcome = json_text(item->summary, "outcome");
    for (int at = OUTCOME_RUNNING; outcome && at <= OUTCOME_INCOMPLETE; at++)
        if (text_equal(outcome, outcome_names[at]))
            return outcome_names[at];
    return outcome ? "unreadable" : NULL;
}

static void add_recording(struct catalog *catalog, const struct indexed_recording *item)
{
    const struct recording *recording = item->recording ? item->recording : &(const struct recording){0};
    struct catalog_entry entry = {.recording = safe_copy(item->id),
                                  .context = safe_copy(recording->context),
                                  .namespace = safe_copy(recording->namespace),
                                  .job = safe_copy(recording->job),
                                  .branch = safe_copy(json_text(item->summary, "branch")),
                                  .commit = safe_copy(json_text(item->summary, "commit")),
                                  .outcome = recorded_outcome(item),
                                  .ranks = json_int_or(item->summary, "ranks", recording->spec_ranks),
                                  .median_fps = json_number(item->summary, "median_fps"),
                                  .bytes = (double)item->bytes,
                                  .started = recording->created};
    entry.source = mem_printf("run/%s", entry.recording);
    set_pod(&entry, recording->pod);
    vec_push(&catalog->entries, entry);
}

/* Its place in the index, and so among the entries; or the index's count. With no pod, the Job's newest. */
static size_t find_recording(const struct recording_index *index, const cJSON *job, const cJSON *pod)
{
    const char *container = json_text(pod_container(pod, index->settings->container, &(struct error){0}), "name");
    for (size_t at = index->items.count; at-- > 0;) {
        const struct recording *each = index->items.items[at].recording;
        if (each && each->job_uid && text_equal(each->job_uid, json_text(job, "metadata.uid")) &&
            (!pod ||
             (text_equal(each->pod_uid, json_text(pod, "metadata.uid")) && text_equal(each->container, container))))
            return at;
    }
    return index->items.count;
}

/* A recording that stops short knows less than the cluster does, unless it has seen a crash. */
static const char *job_outcome(const cJSON *job, const cJSON *pod, const char *recorded)
{
    enum job_state state = job_state(job);
    if (text_equal(recorded, "failed") || text_equal(recorded, "succeeded"))
        return recorded;
    if (state != JOB_ACTIVE)
        return state == JOB_COMPLETE ? "complete" : state == JOB_FAILED ? "failed" : "suspended";
    bool pending =
        pod ? text_equal(json_text(pod, "status.phase"), "Pending") : json_int_or(job, "status.active", 0) < 1;
    return pending ? "pending" : "running";
}

static void add_job(struct catalog *catalog, const cJSON *job)
{
    const struct recording_index *index = &catalog->work->index;
    const cJSON *pod = job_newest_pod(job, catalog->work->pods.objects);
    size_t at = find_recording(index, job, pod);
    struct catalog_entry *entry = at < index->items.count ? &catalog->entries.items[at] : vec_add(&catalog->entries);
    if (!entry->source) {
        entry->context = mem_strdup(catalog->context);
        entry->namespace = mem_strdup(catalog->namespace);
        entry->job = safe_copy(json_text_or(job, "metadata.name", ""));
        entry->ranks = pod_spec_ranks(pod_container(json_at(job, "spec.template"), NULL, &(struct error){0}));
        entry->median_fps = entry->bytes = NAN;
        entry->started = pod_time(pod ? pod : job, "metadata.creationTimestamp");
        set_pod(entry, json_text(pod, "metadata.name"));
    }
    free(entry->source);
    entry->source = mem_printf("job/%s", entry->job ? entry->job : "");
    entry->outcome = job_outcome(job, pod, entry->outcome);
    entry->in_cluster = true;
    entry->active = job_state(job) == JOB_ACTIVE && !json_text(job, "metadata.deletionTimestamp");
    entry->benchmark = job_is_benchmark(job);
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
    const struct catalog_work *work = catalog->work;
    const cJSON *job;
    free_entries(catalog);
    catalog->listed = !work->kube || catalog->error.status || (work->jobs.answered && work->pods.answered);
    catalog->complete = catalog->listed && !recording_index_busy(&work->index);
    vec_each (item, &work->index.items)
        add_recording(catalog, item);
    const cJSON *jobs = catalog->listed ? work->jobs.objects : NULL;
    cJSON_ArrayForEach (job, jobs)
        add_job(catalog, job);
    vec_sort(&catalog->entries, compare_entries);
}

static void announce(void *context)
{
    struct catalog *catalog = context;
    rebuild(catalog);
    if (catalog->work->changed)
        catalog->work->changed(catalog->work->context);
}

static void announce_soon(void *context)
{
    struct catalog *catalog = context;
    if (!timer_waiting(&catalog->work->announcement))
        timer_start(&catalog->work->announcement, catalog->work->loop, 0, announce, catalog);
}

static void scan(void *context)
{
    struct catalog *catalog = context;
    struct catalog_work *work = catalog->work;
    if (recording_index_scan(&work->index))
        announce_soon(catalog);
    if ((work->flags & CATALOG_WATCH) && !work->paused)
        timer_start(&work->scan, work->loop, SCAN_EVERY, scan, catalog);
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

static void list(struct catalog *catalog, struct listing *listing, const char *resource, const char *query)
{
    listing->catalog = catalog;
    listing->watch =
        watch_start(catalog->work->kube, resource, query, &(struct watch_listener){on_listed, on_failed, listing});
}

struct catalog *catalog_open(struct loop *loop, const struct settings *settings, unsigned flags, loop_callback *changed,
                             void *context)
{
    struct catalog *catalog = mem_alloc(sizeof *catalog);
    struct catalog_work *work = catalog->work = mem_alloc(sizeof *work);
    *work = (struct catalog_work){loop, flags, .changed = changed, .context = context};
    work->index = (struct recording_index){loop, settings, !(flags & CATALOG_NAMES_ONLY), announce_soon, catalog};
    work->kube = flags & CATALOG_NO_CLUSTER ? NULL : kube_open(loop, settings, &catalog->error);
    if (work->kube) {
        catalog->context = safe_copy(kube_context(work->kube));
        catalog->namespace = safe_copy(kube_namespace(work->kube));
        list(catalog, &work->jobs, "jobs", NULL);
        list(catalog, &work->pods, "pods", "labelSelector=job-name");
    }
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
    if (paused)
        timer_stop(&work->scan);
    else if (work->paused)
        timer_start(&work->scan, work->loop, 0, scan, catalog);
    work->paused = paused;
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
    timer_start(&deadline, loop, patience, do_nothing, NULL);
    while (!catalog->listed && timer_waiting(&deadline))
        loop_turn(loop);
    timer_stop(&deadline);
    if (catalog->work->index.items.count)
        strings_add(sources, "run/last");
    vec_each (entry, &catalog->entries) {
        if (entry->in_cluster)
            strings_add(sources, entry->source);
        if (entry->recording)
            vec_push(sources, mem_printf("run/%s", entry->recording));
    }
    catalog_close(catalog);
}
