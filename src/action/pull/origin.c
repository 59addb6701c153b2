#include "action/pull/origin.h"

#include "action/pull/names.h"
#include "store/recording.h"

#define USUAL_MOUNT_PATH "/var/mdl"

static void read_recording(struct origin *origin, const struct recording *recording)
{
    struct error unimportant; /* the cluster is asked instead */
    if (!recording)
        return;
    origin->mapping = recording_volumes(recording);
    if (!origin->pod) {
        cJSON *job = recording_manifest(recording, &unimportant);
        origin->pod = cJSON_Duplicate(json_at(job, "spec.template"), true);
        cJSON_Delete(job);
    }
}

void origin_init(struct origin *origin, const struct session *session, const struct pull_options *options)
{
    const struct session_identity *identity = &session->identity;
    const char *container = session->settings->container;
    struct recording *recording = identity->recording ? recording_open(identity->recording, &(struct error){0}) : NULL;
    *origin = (struct origin){.container = mem_strdup(container ? container : identity->container)};
    if (options->job) {
        origin->job_name = mem_strdup(options->job + (text_starts(options->job, "job/") ? strlen("job/") : 0));
    } else {
        origin->job_name = mem_strdup(identity->job);
        origin->pod_name = mem_strdup(identity->pod);
        origin->pod = cJSON_Duplicate(json_at(identity->manifest, "spec.template"), true);
        read_recording(origin, recording);
    }
    if (origin->job_name || origin->pod_name)
        origin->kube = kube_open_at(session->loop, session->settings, identity->context, identity->namespace,
                                    identity->server, &origin->unknown);
    else
        error_format(&origin->unknown, STATUS_FAILED, "a saved log does not say which Job it is from; add --job NAME");
    recording_close(recording);
}

void origin_free(struct origin *origin)
{
    kube_cancel(origin->call);
    volumes_cancel(origin->lookup);
    kube_close(origin->kube);
    cJSON_Delete(origin->pod);
    cJSON_Delete(origin->mapping);
    free(origin->container);
    free(origin->mount_path);
    free(origin->job_name);
    free(origin->pod_name);
}

static void on_volumes(void *context, cJSON *mapping)
{
    struct origin *origin = context;
    origin->lookup = NULL;
    cJSON_Delete(origin->mapping);
    origin->mapping = mapping;
    origin->done(origin->context);
}

static bool is_whole(const cJSON *mapping)
{
    const cJSON *mount;
    cJSON_ArrayForEach (mount, mapping)
        if (json_text(mount, "problem"))
            return false;
    return mapping != NULL;
}

static void on_object(void *context, struct kube_reply *reply)
{
    struct origin *origin = context;
    origin->call = NULL;
    if (reply->ok) {
        cJSON_Delete(origin->pod);
        origin->pod = cJSON_Duplicate(json_at(reply->json, origin->pod_name ? "" : "spec.template"), true);
    } else {
        origin->unknown = reply->error;
    }
    origin->unreachable = !reply->status;
    if (origin->pod && !origin->unreachable && !is_whole(origin->mapping))
        origin->lookup = volumes_look_up(origin->kube, origin->pod, origin->container, on_volumes, origin);
    else
        origin->done(origin->context);
}

bool origin_look_up(struct origin *origin, loop_callback *done, void *context)
{
    if (!origin->kube)
        return false;
    origin->done = done;
    origin->context = context;
    origin->call = origin->pod_name ? kube_get(origin->kube, "pods", origin->pod_name, on_object, origin)
                                    : kube_get(origin->kube, "jobs", origin->job_name, on_object, origin);
    return true;
}

static const cJSON *first_with(const cJSON *mapping, const char *key)
{
    const cJSON *mount;
    cJSON_ArrayForEach (mount, mapping)
        if (json_text(mount, key))
            return mount;
    return NULL;
}

bool origin_choose_mount(struct origin *origin, const char *path, const struct pull_options *options,
                         struct error *error)
{
    const char *usual = options->mount_path ? options->mount_path : USUAL_MOUNT_PATH, *below;
    origin->mount = volumes_find(origin->mapping, path ? path : usual, &below);
    if (!origin->mount && !path)
        origin->mount = first_with(origin->mapping, "claim");
    if (!origin->mount && !path)
        origin->mount = first_with(origin->mapping, "type");
    if (!origin->mount && origin->mapping && !options->s3 && !options->mount)
        return path ? error_set(error, STATUS_FAILED, "%s is on none of the Job's volumes that outlive the pod", path)
                    : error_set(error, STATUS_FAILED, "the Job mounts no shared volume, so nothing outlives its pod");
    const char *mount_path = json_text_or(origin->mount, "mountPath", usual);
    if (!(origin->mount_path = pull_name_clean_directory(mount_path)))
        return error_set(error, STATUS_USAGE, "the mount path, %s, must be absolute and below /", mount_path);
    return true;
}
