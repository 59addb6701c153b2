#include "kube/pod.h"

#include <ctype.h>

nanos pod_time(const cJSON *object, const char *path)
{
    const char *text = json_text_or(object, path, "");
    nanos time = 0;
    return timestamp_parse(text, strlen(text), &time) ? time : 0;
}

const cJSON *pod_named(const cJSON *list, const char *name)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        if (name && text_equal(json_text(item, "name"), name))
            return item;
    return NULL;
}

const cJSON *pod_condition(const cJSON *object, const char *type, const char *status)
{
    const cJSON *condition;
    cJSON_ArrayForEach (condition, json_at(object, "status.conditions"))
        if (text_equal(json_text(condition, "type"), type) && text_equal(json_text(condition, "status"), status))
            return condition;
    return NULL;
}

static bool asks_for_device(const cJSON *container)
{
    const cJSON *limit;
    cJSON_ArrayForEach (limit, json_at(container, "resources.limits"))
        if (limit->string && strchr(limit->string, '/'))
            return true;
    return cJSON_GetArraySize(json_at(container, "resources.claims")) > 0;
}

/* Options that only a launch has count for most. A launcher's bare name counts for least, since a sidecar may be
 * waiting for that process. */
static int benchmark_evidence(const cJSON *container)
{
    static const char *const launchers[] = {"torchrun", "torch.distributed", "mpirun", "e2e_pipeline"};
    char *command = pod_command(container);
    bool named = false, launches = strstr(command, "--nproc_per_node") || strstr(command, "--nproc-per-node");
    for (size_t at = 0; at < COUNT_OF(launchers); at++)
        named = named || strstr(command, launchers[at]);
    free(command);
    return 4 * launches + 2 * asks_for_device(container) + named;
}

bool pod_runs_benchmark(const cJSON *container)
{
    return benchmark_evidence(container) > 0;
}

bool pod_launches_ranks(const cJSON *container)
{
    return benchmark_evidence(container) > 2 * asks_for_device(container);
}

const cJSON *pod_default_container(const cJSON *pod)
{
    const cJSON *containers = json_at(pod, "spec.containers");
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(
        json_at(pod, "metadata.annotations"), "kubectl.kubernetes.io/default-container"));
    return pod_named(containers, name) ? pod_named(containers, name) : cJSON_GetArrayItem(containers, 0);
}

static const cJSON *benchmark_container(const cJSON *pod)
{
    const cJSON *containers = json_at(pod, "spec.containers"), *container, *best = pod_default_container(pod);
    cJSON_ArrayForEach (container, containers)
        if (container != best && benchmark_evidence(container) > benchmark_evidence(best))
            best = container;
    return best;
}

const cJSON *pod_container(const cJSON *pod, const char *name, struct error *error)
{
    const cJSON *containers = json_at(pod, "spec.containers"), *container;
    const cJSON *found = name ? pod_named(containers, name) : benchmark_container(pod);
    if (!found)
        found = pod_named(json_at(pod, "spec.initContainers"), name);
    if (json_text(found, "name"))
        return found;
    struct buf names = {0};
    cJSON_ArrayForEach (container, containers)
        buf_printf(&names, "%s%s", names.length ? ", " : "", json_text_or(container, "name", ""));
    error_format(error, STATUS_USAGE, "the pod has no container \"%s\". It has: %s.", name ? name : "",
                 names.length ? names.data : "none");
    buf_free(&names);
    return NULL;
}

const cJSON *pod_container_status(const cJSON *pod, const char *name)
{
    const cJSON *status = pod_named(json_at(pod, "status.containerStatuses"), name);
    return status ? status : pod_named(json_at(pod, "status.initContainerStatuses"), name);
}

bool pod_container_running(const cJSON *pod, const char *name)
{
    return cJSON_IsObject(json_at(pod_container_status(pod, name), "state.running"));
}

int pod_attempt(const cJSON *pod, const char *name)
{
    return json_int_or(pod_container_status(pod, name), "restartCount", 0);
}

int pod_index(const cJSON *pod)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(
        json_at(pod, "metadata.annotations"), "batch.kubernetes.io/job-completion-index"));
    double index = slice_number(slice_of(text));
    return index >= 0 && index < 1e9 ? (int)index : -1;
}

const cJSON *pod_owner(const cJSON *pod)
{
    const cJSON *owner;
    cJSON_ArrayForEach (owner, json_at(pod, "metadata.ownerReferences"))
        if (text_equal(json_text(owner, "kind"), "Job"))
            return owner;
    return NULL;
}

static void add_reason(struct buf *out, const cJSON *state, const char *otherwise)
{
    buf_add_text(out, json_text_or(state, "reason", otherwise));
    if (*json_text_or(state, "message", ""))
        buf_printf(out, ": %s", json_text(state, "message"));
}

static const cJSON *unfinished_init_container(const cJSON *pod, const char *except)
{
    const cJSON *status;
    cJSON_ArrayForEach (status, json_at(pod, "status.initContainerStatuses"))
        if (json_int_or(status, "state.terminated.exitCode", -1) != 0 && !json_true(status, "ready") &&
            !text_equal(json_text(status, "name"), except))
            return status;
    return NULL;
}

void pod_add_waiting_reason(struct buf *out, const cJSON *pod, const char *name)
{
    const cJSON *unscheduled = pod_condition(pod, "PodScheduled", "False");
    const cJSON *init = unfinished_init_container(pod, name);
    if (unscheduled) {
        add_reason(out, unscheduled, "Unschedulable");
    } else if (init) {
        buf_printf(out, "init container %s: ", json_text_or(init, "name", ""));
        add_reason(out, json_at(init, "state.waiting"), "running");
    } else {
        add_reason(out, json_at(pod_container_status(pod, name), "state.waiting"),
                   json_text(pod, "spec.nodeName") ? "Pending on its node" : "Pending, not scheduled yet");
    }
}

const cJSON *pod_attempt_state(const cJSON *pod, const char *name, int attempt)
{
    const cJSON *status = pod_container_status(pod, name);
    int current = pod_attempt(pod, name);
    const cJSON *last = json_at(status, "lastState.terminated") ? json_at(status, "lastState") : NULL;
    if (attempt != current)
        return attempt == current - 1 ? last : NULL;
    /* While a restart is backing off, the count still names the attempt that died. */
    return json_at(status, "state.waiting") && last ? last : json_at(status, "state");
}

static bool is_over(const cJSON *pod)
{
    const char *phase = json_text(pod, "status.phase");
    return text_equal(phase, "Failed") || text_equal(phase, "Succeeded");
}

/* Its phase follows a second or two after its last container has ended. */
enum pod_activity pod_activity(const cJSON *pod)
{
    const cJSON *statuses = json_at(pod, "status.containerStatuses"), *status;
    bool ended = cJSON_GetArraySize(statuses) && text_equal(json_text(pod, "spec.restartPolicy"), "Never");
    cJSON_ArrayForEach (status, statuses)
        ended = ended && json_at(status, "state.terminated");
    if (ended || is_over(pod))
        return POD_ENDED;
    return text_equal(json_text(pod, "status.phase"), "Pending") ? POD_STARTING : POD_RUNNING;
}

/* What was done to the pod explains more than the signal that its container got. */
static void add_pod_cause(const cJSON *pod, struct ending *ending)
{
    const cJSON *disruption = pod_condition(pod, "DisruptionTarget", "True");
    if (json_text(pod, "status.reason")) {
        ending->reason = json_text(pod, "status.reason");
        ending->message = json_text(pod, "status.message");
    } else if (disruption) {
        ending->reason = "Evicted";
        ending->message = json_text_or(disruption, "message", json_text(disruption, "reason"));
    } else if (json_text(pod, "metadata.deletionTimestamp")) {
        nanos grace = json_int_or(pod, "metadata.deletionGracePeriodSeconds", 0) * SECOND;
        ending->deleted = !ending->time || pod_time(pod, "metadata.deletionTimestamp") - grace <= ending->time + MINUTE;
    }
}

bool pod_attempt_ending(const cJSON *pod, const char *name, int attempt, struct ending *ending)
{
    const cJSON *state = pod_attempt_state(pod, name, attempt), *end = json_at(state, "terminated");
    const cJSON *init = json_at(unfinished_init_container(pod, name), "state.terminated");
    if (!end && !is_over(pod) && attempt >= pod_attempt(pod, name))
        return false;
    *ending = (struct ending){.known = true,
                              .exit_code = json_int_or(end, "exitCode", -1),
                              .reason = json_text(end, "reason"),
                              .message = json_text(end, "message"),
                              .time = pod_time(end, "finishedAt")};
    ending->never_started = text_equal(ending->reason, "StartError") ||
                            (!end && !json_at(state, "running") && attempt >= pod_attempt(pod, name));
    if (ending->never_started && init) {
        ending->reason = "InitContainerFailed";
        ending->message = json_text_or(init, "message", json_text(init, "reason"));
    }
    if (!text_equal(ending->reason, "OOMKilled"))
        add_pod_cause(pod, ending);
    return true;
}

bool pod_ending(const cJSON *pod, const char *name, struct ending *ending)
{
    return pod_attempt_ending(pod, name, pod_attempt(pod, name), ending);
}

bool pod_may_restart(const cJSON *pod, const char *name)
{
    return !text_equal(json_text(pod, "spec.restartPolicy"), "Never") ||
           json_text(pod_container(pod, name, &(struct error){0}), "restartPolicy");
}

bool pod_will_restart(const cJSON *pod, const struct ending *ending)
{
    const char *policy = json_text(pod, "spec.restartPolicy");
    return !is_over(pod) && !json_text(pod, "metadata.deletionTimestamp") &&
           (text_equal(policy, "Always") || (text_equal(policy, "OnFailure") && ending->exit_code != 0));
}

char *pod_command(const cJSON *container)
{
    struct buf command = {0};
    const cJSON *word;
    cJSON_ArrayForEach (word, json_at(container, "command"))
        buf_printf(&command, "%s ", json_text_or(word, "", ""));
    cJSON_ArrayForEach (word, json_at(container, "args"))
        buf_printf(&command, "%s ", json_text_or(word, "", ""));
    return buf_take(&command);
}

/* A variable counts only if the pod's env sets it and the script does not. */
static double option_value(const cJSON *container, const char *command, const char *at)
{
    at += strspn(at, " =\"'");
    bool variable = *at == '$';
    at += variable ? strspn(at, "${(") : 0;
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    if (!variable)
        return slice_number((struct slice){at, length});
    char *name = mem_strndup(at, length), *assignment = mem_printf("%s=", name);
    const char *value = json_text(pod_named(json_at(container, "env"), name), "value");
    double number = slice_number(slice_of(strstr(command, assignment) ? NULL : value));
    free(name);
    free(assignment);
    return number;
}

static bool in_comment(const char *command, const char *at)
{
    for (; at > command && at[-1] != '\n'; at--)
        if (at[-1] == '#' && (at - 1 == command || isspace((unsigned char)at[-2])))
            return true;
    return false;
}

/* The value that every use of the option has: 0 with no use, and -1 if they differ or one cannot be read. */
static int agreed_value(const cJSON *container, const char *command, const char *option, int agreed)
{
    for (const char *at = command; agreed >= 0 && (at = strstr(at, option)); at++) {
        double value = option_value(container, command, at + strlen(option));
        if (!in_comment(command, at))
            agreed = value >= 1 && value <= RUN_MAX_RANKS && (!agreed || agreed == (int)value) ? (int)value : -1;
    }
    return agreed;
}

struct launch_size pod_launch_size(const cJSON *container)
{
    char *command = pod_command(container);
    int ranks = agreed_value(container, command, "--nproc_per_node", 0);
    ranks = agreed_value(container, command, "--nproc-per-node", ranks);
    int nodes = agreed_value(container, command, "--nnodes", 0);
    free(command);
    return (struct launch_size){nodes < 0 ? 0 : MAX_OF(nodes, 1), MAX_OF(ranks, 0)};
}

int pod_spec_ranks(const cJSON *container)
{
    struct launch_size size = pod_launch_size(container);
    return size.nodes == 1 ? size.ranks_per_node : 0;
}
