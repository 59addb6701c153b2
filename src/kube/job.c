#include "kube/job.h"

#include "kube/pod.h"
#include "net/http.h"

enum job_state job_state(const cJSON *job)
{
    if (pod_condition(job, "Complete", "True"))
        return JOB_COMPLETE;
    if (pod_condition(job, "Failed", "True"))
        return JOB_FAILED;
    return json_true(job, "spec.suspend") ? JOB_SUSPENDED : JOB_ACTIVE;
}

const cJSON *job_failure(const cJSON *job)
{
    const cJSON *failed = pod_condition(job, "Failed", "True");
    return failed ? failed : pod_condition(job, "FailureTarget", "True");
}

const cJSON *job_verdict(const cJSON *job)
{
    return job_failure(job) ? job_failure(job) : pod_condition(job, "Complete", "True");
}

struct job_condition job_read_condition(const cJSON *job)
{
    const cJSON *verdict = job_verdict(job);
    if (!verdict)
        return (struct job_condition){!job                              ? JOB_STATUS_UNTOLD
                                      : job_state(job) == JOB_SUSPENDED ? JOB_STATUS_SUSPENDED
                                                                        : JOB_STATUS_ACTIVE};
    return (struct job_condition){job_failure(job) ? JOB_STATUS_FAILED : JOB_STATUS_COMPLETE,
                                  json_text(verdict, "reason"), json_text(verdict, "message"),
                                  pod_time(verdict, "lastTransitionTime")};
}

bool job_has_several_pods(const cJSON *job)
{
    int completions = json_int_or(job, "spec.completions", 0);
    return completions ? completions > 1 : json_int_or(job, "spec.parallelism", 1) > 1;
}

/* The condition stays after the Job is resumed, as "False" with the time of that. Times are whole seconds, and a pod
 * made in the second of a resumption was made for it. */
bool job_suspended_since(const cJSON *job, nanos time)
{
    return job_state(job) == JOB_SUSPENDED || pod_condition(job, "Suspended", "True") ||
           pod_time(pod_condition(job, "Suspended", "False"), "lastTransitionTime") > time;
}

bool job_may_retry(const cJSON *job)
{
    if (!job || job_failure(job) || job_state(job) == JOB_COMPLETE || json_text(job, "metadata.deletionTimestamp"))
        return false;
    return json_int_or(job, "spec.backoffLimit", 1) > 0 || json_at(job, "spec.podFailurePolicy") ||
           job_state(job) == JOB_SUSPENDED;
}

static void add_expression(struct buf *selector, const cJSON *expression)
{
    const char *key = json_text_or(expression, "key", ""), *test = json_text_or(expression, "operator", "");
    const cJSON *value;
    if (text_ends(test, "Exist") || text_ends(test, "Exists")) {
        buf_printf(selector, ",%s%s", text_equal(test, "Exists") ? "" : "!", key);
        return;
    }
    buf_printf(selector, ",%s %s (", key, text_equal(test, "In") ? "in" : "notin");
    cJSON_ArrayForEach (value, json_at(expression, "values"))
        buf_printf(selector, "%s%s", json_text_or(value, "", ""), value->next ? "," : "");
    buf_add_char(selector, ')');
}

char *job_selector_query(const char *labels)
{
    struct buf query = {0};
    if (!labels)
        return NULL;
    buf_add_text(&query, "labelSelector=");
    http_add_escaped(&query, labels, false);
    return buf_take(&query);
}

char *job_pods_query(const cJSON *job)
{
    struct buf selector = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, json_at(job, "spec.selector.matchLabels"))
        buf_printf(&selector, ",%s=%s", item->string ? item->string : "", json_text_or(item, "", ""));
    cJSON_ArrayForEach (item, json_at(job, "spec.selector.matchExpressions"))
        add_expression(&selector, item);
    if (!selector.length)
        buf_printf(&selector, ",job-name=%s", json_text_or(job, "metadata.name", ""));
    char *query = job_selector_query(buf_text(&selector) + 1);
    buf_free(&selector);
    return query;
}

bool job_owns(const cJSON *job, const cJSON *pod)
{
    const char *uid = json_text(job, "metadata.uid");
    return uid && text_equal(json_text(pod_owner(pod), "uid"), uid);
}

/* Creation times are whole seconds, so a quick retry can tie with the pod that it replaces. */
static int compare_age(const cJSON *a, const cJSON *b)
{
    nanos first = pod_time(a, "metadata.creationTimestamp"), second = pod_time(b, "metadata.creationTimestamp");
    if (first != second)
        return first < second ? -1 : 1;
    bool over[2];
    for (int at = 0; at < 2; at++)
        over[at] = json_text(at ? b : a, "metadata.deletionTimestamp") ||
                   text_equal(json_text(at ? b : a, "status.phase"), "Failed");
    if (over[0] != over[1])
        return over[0] ? -1 : 1;
    /* Of pods that run side by side, the first index is the one that prints. */
    return strcmp(json_text_or(b, "metadata.name", ""), json_text_or(a, "metadata.name", ""));
}

const cJSON *job_newest_pod(const cJSON *job, const cJSON *pods)
{
    const cJSON *pod, *newest = NULL;
    cJSON_ArrayForEach (pod, pods)
        if (job_owns(job, pod) && (!newest || compare_age(pod, newest) > 0))
            newest = pod;
    return newest;
}

bool job_is_benchmark(const cJSON *job)
{
    return pod_runs_benchmark(pod_container(json_at(job, "spec.template"), NULL, &(struct error){0}));
}
