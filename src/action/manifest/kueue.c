#include "action/manifest/kueue.h"

#include "kube/annotations.h"

#define KUEUE "kueue.x-k8s.io/"

static const char *const added_labels[] = {
    KUEUE "podset", KUEUE "tas", KUEUE "local-queue-name", KUEUE "cluster-queue-name", KUEUE "managed", NULL};
static const char *const added_annotations[] = {KUEUE "workload",
                                                KUEUE "workload-slice-name",
                                                KUEUE "role-hash",
                                                "autoscaling.x-k8s.io/consume-provisioning-request",
                                                "autoscaling.x-k8s.io/provisioning-class-name",
                                                "cluster-autoscaler.kubernetes.io/consume-provisioning-request",
                                                "cluster-autoscaler.kubernetes.io/provisioning-class-name",
                                                NULL};
static const char *const placement[] = {"nodeSelector", "tolerations", NULL};

bool kueue_manages(const cJSON *job)
{
    return cJSON_GetObjectItem(json_at(job, "metadata.labels"), KUEUE "queue-name") ||
           annotation_text(job, KUEUE "queue-name") || annotation_text(json_at(job, "spec.template"), KUEUE "workload");
}

static void remove_all(cJSON *object, const char *const *names)
{
    for (; cJSON_IsObject(object) && *names; names++)
        cJSON_DeleteItemFromObjectCaseSensitive(object, *names);
}

static bool restore_placement(cJSON *job, const cJSON *original)
{
    cJSON *pod = json_at(job, "spec.template.spec");
    if (!cJSON_IsObject(original))
        return false;
    remove_all(pod, placement);
    for (const char *const *name = placement; *name; name++)
        if (json_at(original, *name))
            json_set(pod, *name, cJSON_Duplicate(json_at(original, *name), true));
    return true;
}

bool kueue_strip(cJSON *job)
{
    if (!kueue_manages(job))
        return true;
    cJSON *pod = json_at(job, "spec.template.spec"), *gates = json_at(pod, "schedulingGates");
    remove_all(json_at(job, "spec.template.metadata.labels"), added_labels);
    remove_all(json_at(job, "spec.template.metadata.annotations"), added_annotations);
    cJSON_DeleteItemFromObjectCaseSensitive(json_at(job, "spec"), "suspend"); /* its webhook suspends the new one */
    for (int at = cJSON_GetArraySize(gates); at-- > 0;)
        if (text_starts(json_text_or(cJSON_GetArrayItem(gates, at), "name", ""), KUEUE))
            cJSON_DeleteItemFromArray(gates, at);
    if (!cJSON_GetArraySize(gates))
        cJSON_DeleteItemFromObjectCaseSensitive(pod, "schedulingGates");

    const char *text = annotation_text(job, "kubectl.kubernetes.io/last-applied-configuration");
    cJSON *applied = text ? json_parse(text, strlen(text), &(struct error){0}) : NULL;
    bool restored = restore_placement(job, json_at(applied, "spec.template.spec"));
    cJSON_Delete(applied);
    return restored || (!json_at(pod, placement[0]) && !json_at(pod, placement[1]));
}

bool kueue_restore(cJSON *job, const cJSON *workload)
{
    const cJSON *set = cJSON_GetArrayItem(json_at(workload, "spec.podSets"), 0);
    if (json_at(set, "minCount")) /* it may have been admitted in part */
        json_set(json_at(job, "spec"), "parallelism", cJSON_CreateNumber(json_int_or(set, "count", 1)));
    return restore_placement(job, json_at(set, "template.spec"));
}
