#include "source/pod/pod_run.h"

#include "kube/job.h"
#include "kube/pod.h"
#include "kube/volumes.h"
#include "source/recorded/replacements.h"

#define FLUSH_EVERY (2 * SECOND)
#define LOCK_RETRY (10 * MILLISECOND)
#define SIDECAR_PATIENCE (10 * SECOND)
#define VERDICT_PATIENCE (5 * SECOND)

static bool is_benchmark(const struct container_reader *reader)
{
    return reader->identity.container_role == CONTAINER_BENCHMARK;
}

static bool is_following(const struct pod_run *run)
{
    return run->owner.mode == POD_LOG_FOLLOW;
}

const struct container_reader *pod_run_lead(const struct pod_run *run)
{
    const struct container_reader *lead = NULL;
    vec_each (each, &run->readers) {
        const struct container_reader *reader = *each;
        if (is_benchmark(reader) &&
            (!lead || reader->identity.index < lead->identity.index || text_equal(reader->pod, lead->pod) ||
             (reader->identity.indexed && reader->identity.index == lead->identity.index &&
              reader->pod_created > lead->pod_created)))
            lead = reader;
    }
    return lead;
}

/* ---- The disk ---- */

char *pod_run_warning(const struct pod_run *run)
{
    const struct recorder *recorder = &run->setting.recorder;
    if (recorder->error.status)
        return mem_printf("not recording: %s", recorder->error.message);
    vec_each (reader, &run->readers) {
        if ((*reader)->log && pod_log_status((*reader)->log)->detached)
            return mem_strdup("not recording: another rftop holds this run's recording. Attach again to continue it.");
        if ((*reader)->stream->write_error)
            return mem_printf("not recording: %s in %s. Lines are kept in memory, and saved once there is room.",
                              strerror((*reader)->stream->write_error), recorder->directory);
    }
    return NULL;
}

static bool has_unknown_ending(const struct pod_run *run)
{
    vec_each (reader, &run->readers) {
        const struct run_pod *pod = run_pods_find(&run->pods, (*reader)->pod_uid);
        if (is_benchmark(*reader) && pod && pod->presence == VANISHED && !(*reader)->ending.known)
            return true;
    }
    return false;
}

static struct job_condition job_condition_of(const struct pod_run *run)
{
    struct job_condition condition = job_read_condition(run->pods.job);
    const struct container_reader *lead = pod_run_lead(run);
    bool job_is_gone = !run->pods.job || run->pods.job_presence != PRESENT;
    if (!job_verdict(run->pods.job) &&
        (run->whole_job ? run->pods.job_presence == VANISHED && (has_unknown_ending(run) || !run->readers.count)
                        : has_unknown_ending(run) && (job_is_gone || run->state == POD_RUN_ENDED)))
        return (struct job_condition){JOB_STATUS_VANISHED};
    /* A Job of one pod that is complete after this one failed has had a later run. */
    if (!run->has_job_status || (!run->whole_job && condition.status == JOB_STATUS_COMPLETE && lead &&
                                 lead->ending.known && lead->ending.exit_code > 0))
        return (struct job_condition){JOB_STATUS_UNTOLD};
    return condition;
}

static void on_flush(void *context);

static void save(struct pod_run *run, bool retry)
{
    struct recorder *recorder = &run->setting.recorder;
    bool stored = true, whole = run->state == POD_RUN_ENDED && !run->error.status &&
                                (job_verdict(run->pods.job) || run->pods.job_presence != PRESENT);
    vec_each (reader, &run->readers) {
        stored = container_reader_save(*reader, retry) && stored;
        whole = whole && (!is_benchmark(*reader) || (*reader)->whole || !run_pods_find(&run->pods, (*reader)->pod_uid));
    }
    struct job_condition condition = job_condition_of(run);
    if (condition.status != JOB_STATUS_UNTOLD && (run->whole_job || run->attempt >= 0))
        recorder_save_job_status(recorder, &condition, whole && stored);
    if (recorder->id && (!stored || recorder->pending.count || !recorder->locked) && !timer_waiting(&run->flush))
        timer_start(&run->flush, kube_loop(run->owner.kube), recorder->locked ? FLUSH_EVERY : LOCK_RETRY, on_flush,
                    run);
}

static void on_flush(void *context)
{
    struct pod_run *run = context;
    recorder_flush(&run->setting.recorder);
    save(run, true);
    run->owner.changed(run->owner.context);
}

/* ---- Endings ---- */

static void settle(struct pod_run *run, struct container_reader *reader)
{
    const struct run_pod *pod = run_pods_find(&run->pods, reader->pod_uid);
    struct ending ending = reader->ending, seen;
    if (pod && run_pods_ending(&run->pods, pod, reader->container, reader->identity.attempt, &seen) &&
        !(ending.known && (reader->ending_saved || !seen.time)))
        ending = seen;
    const char *id = run->setting.recorder.id;
    struct recording *recording =
        id && (ending.deleted || !ending.known) ? recording_open(id, &(struct error){0}) : NULL;
    if (recording)
        recording_explain_ending(recording, &ending);
    container_reader_settle(reader, &ending);
    recording_close(recording);
}

static void identify_pod(const struct pod_run *run, const struct container_reader *lead)
{
    struct session_identity *identity = &run->owner.session->identity;
    const struct run_pod *pod = run_pods_find(&run->pods, lead->pod_uid);
    const char *image_id = pod ? json_text(pod_container_status(pod->object, lead->container), "imageID") : NULL;
    mem_replace(&identity->pod, lead->pod);
    if (pod)
        mem_replace(&identity->node, json_text(pod->object, "spec.nodeName"));
    if (image_id && *image_id)
        mem_replace(&identity->image_id, image_id);
}

static void tell_session(struct pod_run *run)
{
    struct session *session = run->owner.session;
    struct job_condition condition = job_condition_of(run);
    const struct container_reader *lead = pod_run_lead(run);
    job_pods pods = {0};
    if (!session)
        return;
    vec_each (reader, &run->readers)
        replacements_add(&pods, &(*reader)->identity, (*reader)->pod_created, &(*reader)->ending);
    replacements_tell(&pods, session, &run->replaced);
    if (condition.status != run->told_status && condition.status != JOB_STATUS_UNTOLD)
        session_set_job(session, &condition);
    run->told_status = condition.status;
    if (lead)
        identify_pod(run, lead);
}

static bool will_restart(const struct pod_run *run, const struct container_reader *reader)
{
    const struct run_pod *pod = run_pods_find(&run->pods, reader->pod_uid);
    return pod && pod->presence == PRESENT && reader->ending.known &&
           (pod_attempt(pod->object, reader->container) > reader->identity.attempt ||
            pod_will_restart(pod->object, &reader->ending));
}

static bool benchmark_is_over(const struct pod_run *run)
{
    const struct container_reader *lead = pod_run_lead(run);
    vec_each (reader, &run->readers) {
        const struct run_pod *pod = run_pods_find(&run->pods, (*reader)->pod_uid);
        bool goes_on = !(*reader)->ending.known && pod && pod->presence == PRESENT;
        if (is_benchmark(*reader) && ((*reader)->state != READER_SETTLED || goes_on))
            return false;
    }
    if (run->whole_job)
        return job_verdict(run->pods.job) || run->pods.job_presence != PRESENT;
    return run->attempt >= 0 || !lead || !will_restart(run, lead);
}

/* How long after the benchmark's end the run may still learn something. */
static nanos patience(const struct pod_run *run)
{
    const struct container_reader *lead = pod_run_lead(run);
    bool in_doubt = has_unknown_ending(run);
    if (!lead || will_restart(run, lead))
        return 0;
    vec_each (reader, &run->readers) {
        if ((*reader)->state != READER_SETTLED)
            return SIDECAR_PATIENCE;
        in_doubt = in_doubt || (!is_benchmark(*reader) && (*reader)->ending.exit_code > 0 && !lead->ending.exit_code);
    }
    bool awaited = run->has_job_status && run->pods.job_presence == PRESENT && !job_verdict(run->pods.job);
    nanos after = has_unknown_ending(run) ? 0 : SIDECAR_PATIENCE; /* a sidecar may have failed at the last moment */
    return in_doubt && awaited ? after + VERDICT_PATIENCE : 0;
}

static void end(struct pod_run *run)
{
    struct session *session = run->owner.session;
    const struct container_reader *lead = pod_run_lead(run);
    bool over = run->error.status || benchmark_is_over(run);
    vec_each (reader, &run->readers)
        if ((*reader)->state != READER_SETTLED)
            container_reader_settle(*reader, &(struct ending){.exit_code = -1});
    run->state = POD_RUN_ENDED;
    tell_session(run);
    if (!session)
        return;
    bool one_ending = over && !run->error.status && !run->whole_job && lead && lead->ending.known;
    session->status.state = over ? LINK_ENDED : LINK_LIVE;
    session_end(session, one_ending ? &lead->ending : NULL, run->error.status ? &run->error : NULL);
}

static void on_step(void *context);

/* The run ends only when the volumes are saved too, since a command may exit at that moment. */
static void advance(struct pod_run *run)
{
    bool all_read = true;
    vec_each (reader, &run->readers) {
        all_read = all_read && (*reader)->state == READER_SETTLED;
        /* A sidecar's log is not worth failing for, unless this is the last chance to save it. */
        if ((*reader)->error.status && !run->error.status &&
            (is_benchmark(*reader) || run->owner.mode == POD_LOG_LAST_CHANCE))
            run->error = (*reader)->error;
    }
    if (run->error.status) {
        end(run);
    } else if (run->volumes || run->held) {
        return;
    } else if (!is_following(run)) {
        if (all_read)
            end(run);
    } else if (!benchmark_is_over(run)) {
        run->state = POD_RUN_READING;
    } else {
        if (run->state == POD_RUN_READING)
            run->settling_since = clock_steady();
        run->state = POD_RUN_SETTLING;
        nanos left = run->settling_since + patience(run) - clock_steady();
        left > 0 ? timer_start(&run->step, kube_loop(run->owner.kube), left, on_step, run) : end(run);
    }
}

static void on_step(void *context)
{
    struct pod_run *run = context;
    vec_each (reader, &run->readers)
        if ((*reader)->state == READER_READ)
            settle(run, *reader);
    tell_session(run);
    if (run->state != POD_RUN_ENDED)
        advance(run);
    save(run, false);
    run->owner.changed(run->owner.context);
}

void pod_run_step(struct pod_run *run)
{
    if (run->state != POD_RUN_IDLE)
        timer_start(&run->step, kube_loop(run->owner.kube), 0, on_step, run);
}

static void on_progress(void *context)
{
    pod_run_step(context);
}

static void on_lines(void *context)
{
    struct pod_run *run = context;
    vec_each (reader, &run->readers)
        if ((*reader)->stream->write_error && !timer_waiting(&run->flush))
            save(run, false);
    run->owner.changed(run->owner.context);
}

static void on_doubt(void *context)
{
    const struct pod_run *run = context;
    if (run->owner.doubt)
        run->owner.doubt(run->owner.context);
}

/* ---- Finding what to read ---- */

static void on_volumes(void *context, cJSON *mapping)
{
    struct pod_run *run = context;
    run->volumes = NULL;
    recorder_save_volumes(&run->setting.recorder, mapping);
    cJSON_Delete(mapping);
    pod_run_step(run);
}

/* A claim may be bound only when the pod is placed, so the volumes are looked up again once it has started. */
static void look_up_volumes(struct pod_run *run, bool first)
{
    const struct container_reader *lead = pod_run_lead(run);
    const struct run_pod *pod = lead ? run_pods_find(&run->pods, lead->pod_uid) : NULL;
    if (run->volumes_final || (!first && !(pod && lead->placed)))
        return;
    run->volumes_final = pod && lead->placed;
    volumes_cancel(run->volumes);
    run->volumes = volumes_look_up(run->owner.kube, pod ? pod->object : json_at(run->pods.job, "spec.template"),
                                   run->container, on_volumes, run);
}

static bool has_reader(const struct pod_run *run, const char *pod_uid, const char *container, int attempt)
{
    vec_each (reader, &run->readers)
        if ((*reader)->identity.attempt == attempt && text_equal((*reader)->container, container) &&
            text_equal((*reader)->pod_uid, pod_uid))
            return true;
    return false;
}

static void add_reader(struct pod_run *run, const cJSON *pod, const char *container, enum container_role role,
                       int attempt)
{
    struct recorder *recorder = &run->setting.recorder;
    struct recorded_container found = {.identity = {.pod = json_text_or(pod, "metadata.name", ""),
                                                    .container = container,
                                                    .container_role = role,
                                                    .attempt = attempt},
                                       .pod_uid = json_text(pod, "metadata.uid"),
                                       .created = pod_time(pod, "metadata.creationTimestamp")};
    if (has_reader(run, found.pod_uid, container, attempt))
        return;
    char *folder = role == CONTAINER_BENCHMARK && run->attempt >= 0
                       ? mem_strdup(recorder->directory)
                       : recorder_add_container(recorder, pod, &found.identity);
    struct container_reader *reader = container_reader_new(&run->setting, &found, folder, pod);
    vec_push(&run->readers, reader);
}

/* A node keeps the log of one attempt before the current one. Only the benchmark has a reader before it has started. */
static void add_attempts(struct pod_run *run, const cJSON *pod, const char *container, enum container_role role)
{
    int newest = pod_attempt(pod, container);
    for (int attempt = MAX_OF(newest - 1, 0); attempt <= newest; attempt++) {
        const cJSON *state = pod_attempt_state(pod, container, attempt);
        if (json_at(state, "running") || json_at(state, "terminated") ||
            (role == CONTAINER_BENCHMARK && attempt == newest))
            add_reader(run, pod, container, role, attempt);
    }
}

static void add_other_containers(struct pod_run *run, const cJSON *pod, const char *list, enum container_role role)
{
    const cJSON *container;
    cJSON_ArrayForEach (container, json_at(pod, list)) {
        const char *name = json_text(container, "name");
        bool stays = text_equal(json_text(container, "restartPolicy"), "Always");
        if (name && !text_equal(name, run->container))
            add_attempts(run, pod, name, stays ? CONTAINER_SIDECAR : role);
    }
}

static void add_readers(struct pod_run *run)
{
    vec_each (pod, &run->pods.list) {
        if (pod->presence != PRESENT)
            continue;
        if (run->attempt >= 0)
            add_reader(run, pod->object, run->container, CONTAINER_BENCHMARK, run->attempt);
        else
            add_attempts(run, pod->object, run->container, CONTAINER_BENCHMARK);
        add_other_containers(run, pod->object, "spec.initContainers", CONTAINER_INIT);
        add_other_containers(run, pod->object, "spec.containers", CONTAINER_SIDECAR);
    }
}

/* Among them are pods and attempts that the cluster no longer has. */
static void add_recorded_readers(struct pod_run *run)
{
    const char *id = run->setting.recorder.id;
    struct recording *recording = id ? recording_open(id, &(struct error){0}) : NULL;
    recorded_containers containers = {0};
    if (recording)
        recording_containers(recording, &containers);
    vec_each (found, &containers) {
        const struct run_pod *pod = run_pods_find(&run->pods, found->pod_uid);
        if (!found->identity.pod || !found->identity.container || (!pod && !run->whole_job))
            continue;
        struct container_reader *reader =
            container_reader_new(&run->setting, found, mem_strdup(found->directory), pod ? pod->object : NULL);
        vec_push(&run->readers, reader);
    }
    recorded_containers_free(&containers);
    recording_close(recording);
}

static void add_pods(struct pod_run *run, const cJSON *pods)
{
    const cJSON *pod;
    cJSON_ArrayForEach (pod, pods)
        if (run->whole_job && job_owns(run->pods.job, pod))
            run_pods_add(&run->pods, pod);
}

static void identify(const struct pod_run *run, const cJSON *pod, const cJSON *container)
{
    struct session *session = run->owner.session;
    struct session_identity *identity = &session->identity;
    const cJSON *job = run->pods.job;
    struct launch_size size = pod_launch_size(container);
    mem_replace(&identity->job, json_text(job ? json_at(job, "metadata") : pod_owner(pod), "name"));
    mem_replace(&identity->container, run->container);
    mem_replace(&identity->node, NULL);
    mem_replace(&identity->image_id, NULL);
    mem_replace(&identity->recording, run->setting.recorder.id);
    cJSON_Delete(identity->manifest);
    identity->manifest = cJSON_Duplicate(job, true);
    session->status.last_line_at = 0;
    session_set_spec_ranks(session, pod_spec_ranks(container));
    if (size.nodes > 1)
        session_set_spec_nodes(session, size.nodes, size.ranks_per_node);
}

bool pod_run_start(struct pod_run *run, const struct pod_run_target *target, struct error *error)
{
    const struct pod_run_owner *owner = &run->owner;
    const cJSON *job = target->job, *pod = target->pod ? target->pod : job_newest_pod(job, target->pods);
    const cJSON *container = pod_container(pod ? pod : json_at(job, "spec.template"), target->container, error);
    if (!container)
        return false;
    bool several = job_has_several_pods(job);
    run->state = POD_RUN_READING;
    run->container = mem_strdup(json_text(container, "name"));
    run->attempt = several ? -1 : target->attempt;
    run->whole_job = several && !target->pod;
    run->has_job_status = job && !target->superseded && (run->whole_job || !several);
    run->pods.job = cJSON_Duplicate(job, true);
    run->setting = (struct reader_setting){owner->session,          owner->kube,       owner->mode,   .lines = on_lines,
                                           .progress = on_progress, .doubt = on_doubt, .context = run};
    recorder_open(&run->setting.recorder, owner->kube, job, pod, pod || several ? run->container : NULL,
                  target->attempt);
    if (owner->session)
        identify(run, pod, container);
    if (pod && !run->whole_job)
        run_pods_add(&run->pods, pod);
    add_pods(run, target->pods);
    add_recorded_readers(run);
    add_readers(run);
    look_up_volumes(run, true);
    tell_session(run);
    pod_run_step(run);
    return true;
}

static void update_readers(struct pod_run *run)
{
    vec_each (reader, &run->readers) {
        const struct run_pod *pod = run_pods_find(&run->pods, (*reader)->pod_uid);
        if (pod)
            container_reader_update(*reader, pod->object, pod->presence != PRESENT);
    }
    pod_run_step(run);
}

void pod_run_update(struct pod_run *run, const cJSON *job, const cJSON *pods, const cJSON *gone)
{
    if (run->state == POD_RUN_IDLE || !is_following(run))
        return;
    run_pods_update(&run->pods, job, pods, gone);
    update_readers(run);
    if (run->state == POD_RUN_ENDED)
        return;
    add_pods(run, pods);
    add_readers(run);
    look_up_volumes(run, false);
}

void pod_run_abandon(struct pod_run *run, struct run_pod *pod)
{
    pod->presence = DELETED;
    update_readers(run);
}

void pod_run_stop(struct pod_run *run)
{
    if (run->state == POD_RUN_IDLE)
        return;
    save(run, true);
    vec_each (reader, &run->readers)
        container_reader_free(*reader);
    vec_free(&run->readers);
    volumes_cancel(run->volumes);
    timer_stop(&run->step);
    timer_stop(&run->flush);
    recorder_close(&run->setting.recorder);
    run_pods_free(&run->pods);
    strings_free(&run->replaced);
    free(run->container);
    *run = (struct pod_run){run->owner};
}
