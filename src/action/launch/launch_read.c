/* Getting the manifest: from a file, from the live Job, or from a recording. */
#include "action/launch/launch_work.h"
#include "action/manifest/kueue.h"
#include "kube/pod.h"
#include "store/recording.h"

enum kind { KIND_NONE, KIND_JOB, KIND_POD, KIND_RUN };

static enum kind kind_of(const char *source)
{
    static const struct {
        const char *prefix;
        enum kind kind;
    } kinds[] = {{"job/", KIND_JOB}, {"jobs/", KIND_JOB}, {"job.batch/", KIND_JOB},
                 {"pod/", KIND_POD}, {"pods/", KIND_POD}, {"run/", KIND_RUN}};
    for (size_t at = 0; at < COUNT_OF(kinds); at++)
        if (text_starts(source, kinds[at].prefix) && source[strlen(kinds[at].prefix)])
            return kinds[at].kind;
    return KIND_NONE;
}

static const char *name_in(const char *source)
{
    return strchr(source, '/') + 1;
}

bool launch_is_source(const char *source)
{
    return kind_of(source) != KIND_NONE;
}

static void finish(struct launch *launch, bool read, struct error *error)
{
    const cJSON *job = launch->manifest.job;
    if (read)
        launch->container = pod_container(json_at(job, "spec.template"), launch->work->settings->container, error);
    if (!launch->container) {
        launch_stop(launch, error);
        return;
    }
    launch->name = mem_strdup(json_text_or(job, "metadata.name", json_text(job, "metadata.generateName")));
    launch_plan(launch);
}

static bool read_file(struct launch *launch, struct error *error)
{
    const char *asked = launch->work->settings->namespace;
    if (!manifest_load(&launch->manifest, launch->work->file, error))
        return false;
    const char *written = json_text_or(launch->manifest.job, "metadata.namespace", "");
    if (asked && *written && !text_equal(asked, written))
        return error_set(error, STATUS_USAGE,
                         "%s puts the Job in namespace \"%s\", but -n says \"%s\". Leave out one of the two.",
                         launch->manifest.origin, written, asked);
    return true;
}

/* What a stranger's recording says does not choose the cluster, and the screen has taken its usual one from there. */
static void take_as_imported(struct launch_work *work, const struct recording *recording)
{
    const char *cluster = recording->server ? recording->server : recording->context;
    work->imported = mem_printf("It is from %s, and says that it ran at %s.", recording->imported_from,
                                cluster ? cluster : "no cluster");
    mem_replace(&work->usual_context, NULL);
    mem_replace(&work->usual_namespace, NULL);
    mem_replace(&work->usual_server, NULL);
}

/* Takes the recording. */
static void read_recording(struct launch *launch, struct recording *recording)
{
    struct error error = {0};
    char *origin = mem_printf("run/%s", recording->id);
    cJSON *job = recording_manifest(recording, &error);
    if (!job && !error.status)
        error_format(&error, STATUS_USAGE, "%s has no Job's manifest. Give the file to `rftop launch`.", origin);
    bool read = job && manifest_adopt(&launch->manifest, origin, job, &error);
    const struct recording *place = recording->imported_from ? &(const struct recording){0} : recording;
    if (recording->imported_from)
        take_as_imported(launch->work, recording);
    if (!read || launch_connect(launch, place->context, place->namespace, place->server))
        finish(launch, read, &error);
    cJSON_Delete(job);
    recording_close(recording);
    free(origin);
}

static void read_gone(struct launch *launch)
{
    const char *source = launch->work->source, *name = name_in(source);
    const char *context = kube_context(launch->kube), *namespace = kube_namespace(launch->kube);
    bool is_job = kind_of(source) == KIND_JOB;
    struct recording *recording = recording_find_newest(context, kube_server(launch->kube), namespace,
                                                        is_job ? name : NULL, is_job ? NULL : name);
    struct error error = {0};
    if (recording) {
        launch->work->origin_note = mem_printf("%s is gone, so the manifest is its newest recording's", source);
        read_recording(launch, recording);
        return;
    }
    error_format(&error, STATUS_USAGE,
                 "there is no %s in namespace \"%s\" of context \"%s\", and no recording of it. See `rftop runs`, or "
                 "give its file to `rftop launch`.",
                 source, namespace, context);
    launch_stop(launch, &error);
}

static const char *const kueue_apis[] = {"kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1"};

static void ask_for_workload(struct launch *launch);

static void on_workloads(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    const cJSON *workload = cJSON_GetArrayItem(json_at(reply->json, "items"), 0);
    if (reply->status == 404 && ++launch->work->kueue_api < COUNT_OF(kueue_apis)) {
        ask_for_workload(launch);
        return;
    }
    launch->manifest.kueue_placed = !reply->ok || !kueue_restore(launch->manifest.job, workload);
    finish(launch, true, &(struct error){0});
}

/* Kueue keeps the pod's template there as it was before it was admitted. */
static void ask_for_workload(struct launch *launch)
{
    launch_send(launch, (struct kube_request){.resource = "workloads",
                                              .api = kueue_apis[launch->work->kueue_api],
                                              .query = launch->work->workload_query,
                                              .done = on_workloads});
}

static void read_live(struct launch *launch, const cJSON *job)
{
    struct error error = {0};
    char *origin = mem_printf("job/%s", json_text_or(job, "metadata.name", ""));
    bool read = manifest_adopt(&launch->manifest, origin, job, &error);
    free(origin);
    if (!read || !launch->manifest.kueue_placed) {
        finish(launch, read, &error);
        return;
    }
    struct buf query = {0};
    buf_add_text(&query, "labelSelector=kueue.x-k8s.io%2Fjob-uid%3D");
    http_add_escaped(&query, json_text_or(job, "metadata.uid", ""), false);
    launch->work->workload_query = buf_take(&query);
    ask_for_workload(launch);
}

static void on_object(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    struct error error = {0};
    const char *name = json_text_or(reply->json, "metadata.name", "");
    const char *owner = json_text(pod_owner(reply->json), "name");
    if (reply->status == 404) {
        read_gone(launch);
    } else if (!reply->ok) {
        launch_stop(launch, &reply->error);
    } else if (!text_equal(json_text(reply->json, "kind"), "Pod")) {
        read_live(launch, reply->json);
    } else if (owner) {
        launch_send(launch, (struct kube_request){.resource = "jobs", .name = owner, .done = on_object});
    } else {
        error_format(&error, STATUS_USAGE, "pod %s belongs to no Job, and only a Job can be relaunched", name);
        launch_stop(launch, &error);
    }
}

void launch_read(void *context)
{
    struct launch *launch = context;
    struct launch_work *work = launch->work;
    struct error error = {0};
    struct recording *recording;
    if (!check_rules_load(&work->rules, work->settings, &error))
        launch_stop(launch, &error);
    else if (work->file)
        finish(launch, read_file(launch, &error), &error);
    else if (kind_of(work->source) == KIND_RUN)
        (recording = recording_find(name_in(work->source), &error)) ? read_recording(launch, recording)
                                                                    : launch_stop(launch, &error);
    else if (launch_connect(launch, NULL, NULL, NULL))
        launch_send(launch, (struct kube_request){.resource = kind_of(work->source) == KIND_JOB ? "jobs" : "pods",
                                                  .name = name_in(work->source),
                                                  .done = on_object});
}
