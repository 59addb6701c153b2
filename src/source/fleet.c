#include "source/fleet.h"

#include "base/map.h"
#include "kube/job.h"
#include "kube/pod.h"
#include "kube/watch.h"
#include "source/open.h"
#include "source/pod/catch_up.h"
#include "source/pod/log_sniffer.h"

#define SLICE (8 * MILLISECOND)
#define CHECK_RUNNING (2 * SECOND)
#define CHECK_ENDING (100 * MILLISECOND)
#define PROMPT_FOR (10 * SECOND) /* how long a session whose Job is over is expected to finish at any moment */

/* A namespace may hold hundreds of finished Jobs. */
enum { MOST_FINISHED_AT_ONCE = 4, MOST_FAILURES_WHEN_OVER = 3 };

struct member {
    struct fleet_job job;
    struct fleet *fleet;
    cJSON *object;     /* reduced */
    bool listed;       /* it is in the cluster */
    bool from_before;  /* it was in the first list, and had finished by then */
    nanos over_since;  /* on the steady clock, when it was first seen finished or gone; else 0 */
    unsigned failures; /* of its sessions */
    nanos retry_at;
    struct log_sniffer *sniffer;
};

struct fleet {
    const struct settings *settings;
    struct sessions *sessions;
    unsigned flags;
    struct kube *kube;
    struct watch *watch;
    VEC(struct member *) members;
    bool listed, includes_finished;
    nanos finished_since;
    char *problem;
    strings recordings; /* as they were at the first list, until its Jobs have been looked up */

    bool news;
    VEC(struct session *) leaving;
    struct timer step;
    loop_callback *changed;
    void *context;
};

static void step(void *context);

static void step_after(struct fleet *fleet, nanos delay)
{
    timer_start(&fleet->step, kube_loop(fleet->kube), delay, step, fleet);
}

static void enter(struct member *member, enum fleet_job_state state)
{
    struct fleet *fleet = member->fleet;
    if (member->job.session)
        vec_push(&fleet->leaving, member->job.session);
    log_sniffer_cancel(member->sniffer);
    member->sniffer = NULL;
    member->job.session = NULL;
    member->job.state = state;
    fleet->news = true;
}

static void free_member(struct member *member)
{
    enter(member, FLEET_DONE);
    cJSON_Delete(member->object);
    free(member->job.name);
    free(member);
}

static bool is_same_job(const cJSON *one, const cJSON *other)
{
    return text_equal(json_text(one, "metadata.uid"), json_text(other, "metadata.uid"));
}

/* ---- The list ---- */

/* A Job's script alone can be 50 kB. What is kept still answers job_verdict, job_pods_query and job_owns. */
static cJSON *reduce(const cJSON *job)
{
    static const char *const kept[][2] = {{"metadata", "name"},     {"metadata", "uid"},
                                          {"spec", "selector"},     {"status", "ready"},
                                          {"status", "conditions"}, {"metadata", "creationTimestamp"}};
    cJSON *reduced = cJSON_CreateObject();
    for (size_t at = 0; at < COUNT_OF(kept); at++) {
        cJSON *part = json_at(reduced, kept[at][0]);
        cJSON_AddItemToObject(part ? part : cJSON_AddObjectToObject(reduced, kept[at][0]), kept[at][1],
                              cJSON_Duplicate(json_at(json_at(job, kept[at][0]), kept[at][1]), true));
    }
    cJSON_AddBoolToObject(reduced, "benchmark", job_is_benchmark(job));
    return reduced;
}

/* A session follows a name, so one that is open goes on to a Job that is made again. */
static void update(struct member *member, const cJSON *job)
{
    member->listed = true;
    if (cJSON_Compare(member->object, job, true))
        return;
    if (!is_same_job(member->object, job)) {
        member->from_before = !member->fleet->listed && job_verdict(job);
        member->over_since = member->retry_at = 0;
        member->failures = 0;
        if (member->job.state != FLEET_ATTACHED)
            enter(member, FLEET_NEW);
    }
    cJSON_Delete(member->object);
    member->object = cJSON_Duplicate(job, true);
    if (member->sniffer)
        log_sniffer_update(member->sniffer, job);
}

static void on_listed(void *context, const cJSON *jobs, const cJSON *gone)
{
    struct fleet *fleet = context;
    struct map by_name = {0};
    const cJSON *job;
    (void)gone;
    for (size_t at = 0; at < fleet->members.count; at++) {
        fleet->members.items[at]->listed = false;
        map_insert(&by_name, slice_of(fleet->members.items[at]->job.name), at);
    }
    cJSON_ArrayForEach (job, jobs) {
        const char *name = json_text_or(job, "metadata.name", "");
        size_t at = map_insert(&by_name, slice_of(name), fleet->members.count)->value;
        if (at == fleet->members.count) {
            struct member *member = mem_alloc(sizeof *member);
            *member = (struct member){{mem_strdup(name)}, fleet};
            vec_push(&fleet->members, member);
        }
        update(fleet->members.items[at], job);
    }
    map_free(&by_name);
    fleet->news |= !fleet->listed || fleet->problem;
    fleet->listed = true;
    mem_replace(&fleet->problem, NULL);
    step_after(fleet, 0);
}

static void on_list_failed(void *context, const struct kube_reply *reply, nanos retry_at)
{
    struct fleet *fleet = context;
    (void)retry_at;
    fleet->news |= !text_equal(fleet->problem, reply->error.message);
    mem_replace(&fleet->problem, reply->error.message);
    step_after(fleet, 0);
}

/* ---- One Job ---- */

static void on_sniffed(void *context, bool recognized)
{
    struct member *member = context;
    member->sniffer = NULL;
    enter(member, recognized ? FLEET_QUEUED : FLEET_DONE);
    step_after(member->fleet, 0);
}

static enum fleet_job_state first_state(const struct member *member)
{
    struct fleet *fleet = member->fleet;
    bool benchmark = json_true(member->object, "benchmark");
    if (!member->from_before)
        return benchmark ? FLEET_QUEUED : FLEET_SNIFFING;
    if (!fleet->recordings.count)
        recording_list(&fleet->recordings);
    enum recorded_extent extent = catch_up_extent(&fleet->recordings, member->object);
    bool recent = fleet->includes_finished &&
                  pod_time(job_verdict(member->object), "lastTransitionTime") >= fleet->finished_since;
    if (extent != RECORDED_NONE)
        return extent == RECORDED_PART || recent ? FLEET_QUEUED : FLEET_DONE;
    if (benchmark)
        return fleet->includes_finished ? FLEET_QUEUED : FLEET_DONE;
    return recent ? FLEET_SNIFFING : FLEET_DONE;
}

static void give_up_or_retry(struct member *member, bool lasting)
{
    member->retry_at = clock_steady() + MIN_OF(SECOND << MIN_OF(member->failures, 9U), 5 * MINUTE);
    member->failures++;
    enter(member,
          member->over_since && (lasting || member->failures >= MOST_FAILURES_WHEN_OVER) ? FLEET_DONE : FLEET_QUEUED);
}

static void attach(struct member *member)
{
    struct fleet *fleet = member->fleet;
    char *source = mem_printf("job/%s", member->job.name);
    /* Named, since the kubeconfig's current context may have been switched since the fleet was opened. */
    struct session_request request = {source,
                                      kube_context(fleet->kube),
                                      kube_namespace(fleet->kube),
                                      .flags = SESSION_FOLLOW | fleet->flags,
                                      .open = session_open,
                                      .unasked = true};
    enter(member, FLEET_ATTACHED);
    member->job.session = sessions_open(fleet->sessions, &request, &(struct error){0});
    if (!member->job.session)
        give_up_or_retry(member, false);
    free(source);
}

static void check_session(struct member *member)
{
    const struct session *session = member->job.session;
    bool current = !member->listed || is_same_job(session->identity.manifest, member->object);
    if (!session->finished || session->status.retry_due)
        return;
    if (session->error.status)
        give_up_or_retry(member, current && session->error.status != STATUS_CLUSTER);
    else if (member->over_since && current)
        enter(member, FLEET_DONE);
}

static size_t count_finishing(const struct fleet *fleet)
{
    size_t count = 0;
    vec_each (member, &fleet->members)
        count += (*member)->job.session && (*member)->from_before && !(*member)->job.session->finished;
    return count;
}

/* Returns how soon it must be looked at again, or 0 if only news from the cluster can move it. */
static nanos advance(struct member *member, size_t *finishing)
{
    struct fleet *fleet = member->fleet;
    nanos now = clock_steady();
    if (!member->over_since && (!member->listed || job_verdict(member->object)))
        member->over_since = now;
    if (member->job.state == FLEET_ATTACHED)
        check_session(member);
    if (member->job.state == FLEET_NEW)
        enter(member, first_state(member));
    if (member->job.state == FLEET_SNIFFING && !member->sniffer)
        member->sniffer = log_sniffer_start(fleet->kube, fleet->settings, member->object, on_sniffed, member);
    if (member->job.state == FLEET_QUEUED && member->listed && now >= member->retry_at &&
        (!member->from_before || *finishing < MOST_FINISHED_AT_ONCE)) {
        *finishing += member->from_before;
        attach(member);
    }
    if (member->job.state != FLEET_QUEUED && member->job.state != FLEET_ATTACHED)
        return 0;
    bool prompt = member->from_before || (member->over_since && now - member->over_since < PROMPT_FOR);
    return prompt && !member->failures ? CHECK_ENDING : CHECK_RUNNING;
}

static void release_leaving(struct fleet *fleet)
{
    vec_each (session, &fleet->leaving)
        sessions_release(fleet->sessions, *session);
    vec_free(&fleet->leaving);
}

static void step(void *context)
{
    struct fleet *fleet = context;
    nanos began = clock_steady(), soonest = 0;
    size_t finishing = count_finishing(fleet), at = 0;
    bool put_off = false;
    while (at < fleet->members.count) {
        struct member *member = fleet->members.items[at];
        bool waits =
            member->job.state <= FLEET_QUEUED && member->job.state != FLEET_SNIFFING && clock_steady() - began > SLICE;
        nanos next = waits ? 0 : advance(member, &finishing);
        put_off |= waits;
        soonest = next && (!soonest || next < soonest) ? next : soonest;
        if (member->listed || member->job.session) {
            at++;
        } else {
            vec_remove(&fleet->members, at);
            free_member(member);
        }
    }
    if (put_off || soonest)
        step_after(fleet, put_off ? 0 : soonest);
    if (!put_off)
        strings_free(&fleet->recordings);
    if (fleet->news && fleet->changed)
        fleet->changed(fleet->context);
    fleet->news = false;
    release_leaving(fleet);
}

struct fleet *fleet_open(struct loop *loop, const struct settings *settings, struct sessions *sessions, unsigned flags,
                         loop_callback *changed, void *context, struct error *error)
{
    struct kube *kube = kube_open(loop, settings, error);
    if (!kube)
        return NULL;
    struct fleet *fleet = mem_alloc(sizeof *fleet);
    char *query = job_selector_query(settings->selector);
    *fleet = (struct fleet){settings, sessions, flags, kube, .changed = changed, .context = context};
    fleet->watch = watch_start(kube, "jobs", query, &(struct watch_listener){on_listed, on_list_failed, fleet, reduce});
    free(query);
    return fleet;
}

void fleet_include_finished(struct fleet *fleet, nanos since)
{
    fleet->includes_finished = true;
    fleet->finished_since = since - since % SECOND; /* as the cluster's times are */
}

void fleet_close(struct fleet *fleet)
{
    if (!fleet)
        return;
    vec_each (member, &fleet->members)
        free_member(*member);
    vec_free(&fleet->members);
    release_leaving(fleet);
    strings_free(&fleet->recordings);
    timer_stop(&fleet->step);
    watch_stop(fleet->watch);
    kube_close(fleet->kube);
    free(fleet->problem);
    free(fleet);
}

size_t fleet_count(const struct fleet *fleet)
{
    return fleet->members.count;
}

const struct fleet_job *fleet_job(const struct fleet *fleet, size_t at)
{
    return &fleet->members.items[at]->job;
}

size_t fleet_tapped(const struct fleet *fleet)
{
    size_t count = 0;
    vec_each (member, &fleet->members)
        count += (*member)->job.session && (*member)->job.session->status.tap_on;
    return count;
}

const char *fleet_problem(const struct fleet *fleet)
{
    return fleet->problem;
}
