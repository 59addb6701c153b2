#include "kube/volumes.h"

#include "base/redact.h"
#include "kube/pod.h"

struct volumes_lookup {
    struct kube *kube;
    cJSON *mapping;
    cJSON *mount; /* the one being looked up */
    struct kube_call *call;
    struct timer start;
    volumes_callback *done;
    void *context;
};

static const char *variable(const cJSON *pod, const cJSON *container, const char *name)
{
    const cJSON *entry = pod_named(json_at(container, "env"), name);
    const char *field = json_text(entry, "valueFrom.fieldRef.fieldPath");
    return field ? json_text(pod, field) : json_text(entry, "value");
}

static void add_sub_path(cJSON *entry, const cJSON *pod, const cJSON *container, const cJSON *mount)
{
    const char *rest = json_text_or(mount, "subPathExpr", ""), *start, *end;
    struct buf path = {0};
    bool known = true;
    buf_add_text(&path, json_text_or(mount, "subPath", ""));
    for (; (start = strstr(rest, "$(")) && (end = strchr(start, ')')); rest = end + 1) {
        char *name = mem_strndup(start + 2, (size_t)(end - start - 2));
        const char *value = variable(pod, container, name);
        known = known && value;
        buf_printf(&path, "%.*s%s", (int)(start - rest), rest, value ? value : "");
        free(name);
    }
    buf_add_text(&path, rest);
    json_add_text(entry, "subPath", known ? buf_text(&path) : NULL);
    buf_free(&path);
}

/* The volume's type, such as "nfs", if what is written there outlives the pod; or NULL. */
static const char *lasting_type(const cJSON *volume)
{
    static const char *const others[] = {"name",      "emptyDir",    "ephemeral", "configMap", "secret",
                                         "projected", "downwardAPI", "gitRepo",   "image"};
    const cJSON *member;
    cJSON_ArrayForEach (member, volume) {
        size_t at = 0;
        while (at < COUNT_OF(others) && !text_equal(member->string, others[at]))
            at++;
        if (at == COUNT_OF(others))
            return member->string;
    }
    return NULL;
}

static cJSON *map_mounts(const cJSON *pod, const cJSON *container)
{
    cJSON *mapping = cJSON_CreateArray();
    const cJSON *mount;
    cJSON_ArrayForEach (mount, json_at(container, "volumeMounts")) {
        const cJSON *volume = pod_named(json_at(pod, "spec.volumes"), json_text(mount, "name"));
        const char *claim = json_text(volume, "persistentVolumeClaim.claimName");
        const char *host_path = json_text(volume, "hostPath.path");
        if (!lasting_type(volume))
            continue;
        cJSON *entry = json_append_object(mapping);
        json_add_text(entry, "mountPath", json_text(mount, "mountPath"));
        add_sub_path(entry, pod, container, mount);
        json_add_text(entry, "volume", json_text(mount, "name"));
        if (claim)
            json_add_text(entry, "claim", claim);
        else if (host_path)
            json_add_text(entry, "hostPath", host_path);
        else
            json_add_text(entry, "type", lasting_type(volume));
    }
    return mapping;
}

/* Only those that s3/bucket.c reads: others can hold a password. Masking a prefix would name another folder. */
static void add_mount_option(cJSON *options, struct slice option)
{
    char *text = mem_strndup(option.data, option.length);
    const char *start = text + strspn(text, "-");
    struct slice name = {start, strcspn(start, " =")};
    struct buf masked = {0};
    redact_add_safe(&masked, option);
    if (slice_is(name, "prefix"))
        cJSON_AddItemToArray(options, cJSON_CreateString(text));
    else if (slice_is(name, "region") || slice_is(name, "requester-pays") || slice_is(name, "endpoint-url"))
        cJSON_AddItemToArray(options, cJSON_CreateString(buf_text(&masked)));
    buf_free(&masked);
    free(text);
}

static cJSON *abridge(const cJSON *spec)
{
    cJSON *kept = cJSON_CreateObject(), *options = cJSON_AddArrayToObject(kept, "mountOptions");
    const cJSON *entry, *given = json_at(spec, "mountOptions");
    cJSON_ArrayForEach (entry, given) {
        for (const char *option = json_text_or(entry, "", ""); *option; option += *option == ',') {
            size_t length = strcspn(option, ",");
            add_mount_option(options, slice_trim((struct slice){option, length}));
            option += length;
        }
    }
    if (json_at(spec, "csi")) {
        cJSON *csi = cJSON_AddObjectToObject(kept, "csi");
        json_add_text(csi, "driver", json_text(spec, "csi.driver"));
        json_add_text(cJSON_AddObjectToObject(csi, "volumeAttributes"), "bucketName",
                      json_text(spec, "csi.volumeAttributes.bucketName"));
    }
    if (json_at(spec, "hostPath"))
        json_add_text(cJSON_AddObjectToObject(kept, "hostPath"), "path", json_text(spec, "hostPath.path"));
    if (json_at(spec, "local"))
        json_add_text(cJSON_AddObjectToObject(kept, "local"), "path", json_text(spec, "local.path"));
    return kept;
}

static void advance(void *context);

static void on_volume(void *context, struct kube_reply *reply)
{
    struct volumes_lookup *lookup = context;
    lookup->call = NULL;
    if (reply->ok)
        cJSON_AddItemToObject(lookup->mount, "pv", abridge(json_at(reply->json, "spec")));
    else
        json_add_text(lookup->mount, "problem", reply->error.message);
    lookup->mount = lookup->mount->next;
    advance(lookup);
}

static void on_claim(void *context, struct kube_reply *reply)
{
    struct volumes_lookup *lookup = context;
    const char *name = reply->ok ? json_text_or(reply->json, "spec.volumeName", "") : "";
    if (*name) {
        json_add_text(lookup->mount, "pvName", name);
        lookup->call = kube_get(lookup->kube, "persistentvolumes", name, on_volume, lookup);
        return;
    }
    if (reply->ok)
        reply->ok = error_set(&reply->error, STATUS_FAILED, "the claim is not bound to a volume yet");
    on_volume(lookup, reply);
}

static void advance(void *context)
{
    struct volumes_lookup *lookup = context;
    while (lookup->mount && !json_text(lookup->mount, "claim"))
        lookup->mount = lookup->mount->next;
    if (lookup->mount) {
        lookup->call =
            kube_get(lookup->kube, "persistentvolumeclaims", json_text(lookup->mount, "claim"), on_claim, lookup);
        return;
    }
    struct volumes_lookup finished = *lookup;
    free(lookup);
    finished.done(finished.context, finished.mapping);
}

struct volumes_lookup *volumes_look_up(struct kube *kube, const cJSON *pod, const char *container,
                                       volumes_callback *done, void *context)
{
    struct volumes_lookup *lookup = mem_alloc(sizeof *lookup);
    cJSON *mapping = map_mounts(pod, pod_container(pod, container, &(struct error){0}));
    *lookup = (struct volumes_lookup){kube, mapping, mapping->child, .done = done, .context = context};
    timer_start(&lookup->start, kube_loop(kube), 0, advance, lookup);
    return lookup;
}

void volumes_cancel(struct volumes_lookup *lookup)
{
    if (!lookup)
        return;
    kube_cancel(lookup->call);
    timer_stop(&lookup->start);
    cJSON_Delete(lookup->mapping);
    free(lookup);
}

const cJSON *volumes_find(const cJSON *mapping, const char *path, const char **below)
{
    const cJSON *mount, *best = NULL;
    size_t longest = 0;
    cJSON_ArrayForEach (mount, mapping) {
        const char *at = json_text_or(mount, "mountPath", "");
        size_t length = strlen(at);
        while (length && at[length - 1] == '/')
            length--;
        if (*at && strncmp(path, at, length) == 0 && (!path[length] || path[length] == '/') && length >= longest) {
            best = mount;
            longest = length;
        }
    }
    if (best && below)
        *below = path + longest + strspn(path + longest, "/");
    return best;
}
