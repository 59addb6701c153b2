#include <stdio.h>

#include "action/pull/helper.h"
#include "kube/pod.h"

#define NOBODY 65534

static void copy_member(cJSON *into, const cJSON *from, const char *name)
{
    if (json_at(from, name))
        json_set(into, name, cJSON_Duplicate(json_at(from, name), true));
}

static void add_amounts(cJSON *resources, const char *name, const char *cpu, const char *memory)
{
    cJSON *amounts = cJSON_AddObjectToObject(resources, name);
    json_add_text(amounts, "cpu", cpu);
    json_add_text(amounts, "memory", memory);
}

/* The Job's user, so that it can read what the Job wrote, and none of the Job's privileges. */
static void add_security(cJSON *container, const struct origin *origin)
{
    static const char *const kept[] = {"runAsUser", "runAsGroup", "runAsNonRoot", "seLinuxOptions", "seccompProfile"};
    struct error unimportant;
    const cJSON *own = json_at(pod_container(origin->pod, origin->container, &unimportant), "securityContext");
    const cJSON *shared = json_at(origin->pod, "spec.securityContext");
    cJSON *security = cJSON_AddObjectToObject(container, "securityContext");
    for (size_t at = 0; at < COUNT_OF(kept); at++)
        copy_member(security, own, kept[at]);
    copy_member(cJSON_AddObjectToObject(security, "capabilities"), json_at(own, "capabilities"), "drop");
    cJSON_AddFalseToObject(security, "allowPrivilegeEscalation");
    cJSON_AddTrueToObject(security, "readOnlyRootFilesystem");
    if ((json_true(own, "runAsNonRoot") || json_true(shared, "runAsNonRoot")) && !json_at(own, "runAsUser") &&
        !json_at(shared, "runAsUser"))
        json_add_number(security, "runAsUser", NOBODY); /* the Job's image named its user, and this one does not */
}

static void add_container(cJSON *spec, const struct origin *origin, const struct pull_options *options)
{
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%d", (int)(options->deadline / SECOND));
    cJSON *container = json_append_object(cJSON_AddArrayToObject(spec, "containers"));
    json_add_text(container, "name", HELPER_CONTAINER);
    json_add_text(container, "image", options->image);
    json_add_text(container, "imagePullPolicy", "IfNotPresent");
    json_set(container, "command", cJSON_CreateStringArray((const char *[]){"sleep", seconds}, 2));
    cJSON *resources = cJSON_AddObjectToObject(container, "resources");
    add_amounts(resources, "requests", "50m", "32Mi");
    add_amounts(resources, "limits", "2", "512Mi");
    add_security(container, origin);

    cJSON *mount = json_append_object(cJSON_AddArrayToObject(container, "volumeMounts"));
    json_add_text(mount, "name", "volume");
    json_add_text(mount, "mountPath", HELPER_MOUNT);
    cJSON_AddTrueToObject(mount, "readOnly");
    copy_member(mount, origin->mount, "subPath");
}

/* Only a preference, and not the Job's node selector: that could make an autoscaler start an accelerator node. */
static void prefer_node(cJSON *spec, const char *node)
{
    cJSON *affinity = cJSON_AddObjectToObject(cJSON_AddObjectToObject(spec, "affinity"), "nodeAffinity");
    cJSON *term =
        json_append_object(cJSON_AddArrayToObject(affinity, "preferredDuringSchedulingIgnoredDuringExecution"));
    json_add_number(term, "weight", 100);
    cJSON *match =
        json_append_object(cJSON_AddArrayToObject(cJSON_AddObjectToObject(term, "preference"), "matchExpressions"));
    json_add_text(match, "key", "kubernetes.io/hostname");
    json_add_text(match, "operator", "In");
    json_set(match, "values", cJSON_CreateStringArray(&node, 1));
}

cJSON *helper_manifest(const struct origin *origin, const struct pull_options *options)
{
    static const char *const kept[] = {"serviceAccountName", "securityContext", "tolerations", "imagePullSecrets"};
    const char *node = json_text(origin->pod, "spec.nodeName");
    cJSON *pod = cJSON_CreateObject();
    json_add_text(pod, "apiVersion", "v1");
    json_add_text(pod, "kind", "Pod");
    json_add_text(cJSON_AddObjectToObject(cJSON_AddObjectToObject(pod, "metadata"), "labels"), HELPER_LABEL,
                  HELPER_NAME);

    cJSON *spec = cJSON_AddObjectToObject(pod, "spec");
    for (size_t at = 0; at < COUNT_OF(kept); at++)
        copy_member(spec, json_at(origin->pod, "spec"), kept[at]);
    json_add_text(spec, "restartPolicy", "Never");
    json_add_number(spec, "activeDeadlineSeconds", (double)options->deadline / (double)SECOND);
    json_add_number(spec, "terminationGracePeriodSeconds", 0);
    cJSON_AddFalseToObject(spec, "automountServiceAccountToken");
    cJSON_AddFalseToObject(spec, "enableServiceLinks");
    if (node && strlen(node) < 64) /* as long as a label's value can be */
        prefer_node(spec, node);
    add_container(spec, origin, options);

    cJSON *volume = json_append_object(cJSON_AddArrayToObject(spec, "volumes"));
    json_add_text(volume, "name", "volume");
    /* Only the container's mount is read-only. Mountpoint's CSI driver shares one mount among a node's pods and takes
     * the claim's readOnly from the first, so a Job that started beside this pod could archive nothing. */
    cJSON *claim = cJSON_AddObjectToObject(volume, "persistentVolumeClaim");
    json_add_text(claim, "claimName", json_text(origin->mount, "claim"));
    return pod;
}
