#include "cli/recording_service.h"

#include <sys/resource.h>
#include <unistd.h>

#include "action/notify/notifier.h"
#include "base/background.h"
#include "base/file.h"
#include "base/map.h"
#include "base/redact.h"
#include "cli/output_queue.h"
#include "kube/job.h"
#include "report/events.h"
#include "source/fleet.h"
#include "store/recorder.h"

#define STATUS_SUFFIX ".json"

enum { MOST_PENDING = 1 << 20, WANTED_DESCRIPTORS = 4096 };

struct service {
    struct invocation *invocation;
    struct background background;
    struct sessions *sessions;
    struct fleet *fleet;
    struct notifier *notifier;
    struct output_queue out;
    struct map said; /* what is said of a run only once */
    char *log;       /* NULL unless it is detached */
    char *problem, *notify_failure, *saved_status;
    struct timer save;
    bool stopped;
};

char *recording_service_name(const struct kube *kube)
{
    return mem_printf("record %s %s %s", kube_context(kube), kube_namespace(kube), kube_server(kube));
}

cJSON *recording_service_load(const char *name)
{
    char *path = background_path(name, STATUS_SUFFIX);
    cJSON *status = json_load(path, &(struct error){0});
    free(path);
    return status;
}

/* ---- What it says ---- */

/* An output that nobody reads must not stop the recording, or fill the memory. */
static void say(void *context, const char *kind, const char *text)
{
    struct service *service = context;
    nanos now = clock_wall();
    if (service->out.pending.length > MOST_PENDING)
        return;
    buf_printf(&service->out.pending, "%.10s ", timestamp_format_seconds(now).text);
    events_add_line(&service->out.pending, now, kind, text);
    output_queue_send(&service->out);
}

static void say_warning(void *context, const char *text)
{
    say(context, "warning", text);
}

static void say_once(struct service *service, const struct session *session, const char *kind, const char *text)
{
    if (!text)
        return;
    const struct session_identity *identity = &session->identity;
    char *line = mem_printf("%s: %s", identity->name, text);
    char *key = mem_printf("%s %s", identity->recording ? identity->recording : "", line);
    size_t count = service->said.count;
    if (map_insert(&service->said, slice_of(key), count)->value == count)
        say(service, kind, line);
    free(key);
    free(line);
}

static void say_losses(struct service *service)
{
    strings losses = recorder_take_losses();
    vec_each (loss, &losses)
        say_warning(service, *loss);
    strings_free(&losses);
}

static void add_masked(cJSON *object, const char *name, const char *text)
{
    struct buf safe = {0};
    if (text)
        redact_add_safe(&safe, slice_of(text));
    json_add_text(object, name, safe.data);
    buf_free(&safe);
}

static cJSON *status_of(const struct service *service)
{
    cJSON *status = cJSON_CreateObject();
    json_add_text(status, "selector", service->invocation->settings.selector);
    cJSON_AddBoolToObject(status, "notifies", notifier_has_command(service->notifier));
    add_masked(status, "problem", service->problem);
    add_masked(status, "notify_failure", service->notify_failure);
    json_add_text(status, "log", service->log);
    cJSON *jobs = cJSON_AddArrayToObject(status, "jobs");
    for (size_t at = 0; service->fleet && at < fleet_count(service->fleet); at++) {
        const struct fleet_job *job = fleet_job(service->fleet, at);
        if (!job->session)
            continue;
        cJSON *each = json_append_object(jobs);
        json_add_text(each, "job", job->name);
        json_add_text(each, "recording", job->session->identity.recording);
        cJSON_AddBoolToObject(each, "tapped", job->session->status.tap_on);
        add_masked(each, "warning", job->session->status.warning);
    }
    return status;
}

static void save_status(void *context)
{
    struct service *service = context;
    cJSON *status = status_of(service);
    char *text = cJSON_PrintUnformatted(status), *path = background_path(service->background.name, STATUS_SUFFIX);
    if (!text_equal(text, service->saved_status) && file_write(path, text, strlen(text), 0600, &(struct error){0}))
        mem_replace(&service->saved_status, text);
    say_losses(service);
    free(path);
    cJSON_free(text);
    cJSON_Delete(status);
}

static void save_status_soon(struct service *service)
{
    if (!timer_waiting(&service->save))
        timer_start(&service->save, service->invocation->loop, SECOND / 2, save_status, service);
}

/* With nobody attached, the status is where a dead webhook is found. */
static void on_notify_failed(void *context, const char *text)
{
    struct service *service = context;
    free(service->notify_failure);
    service->notify_failure = mem_printf("%s: %s", timestamp_format_seconds(clock_wall()).text, text);
    say_warning(service, text);
    save_status_soon(service);
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct service *service = context;
    const struct session_status *status = &session->status;
    char *recording = session->identity.recording ? mem_printf("run/%s", session->identity.recording) : NULL;
    (void)event;
    say_once(service, session, "record", recording);
    say_once(service, session, "tap", status->tap_on ? "on" : run_is_over(session->run) ? NULL : status->tap_note);
    say_once(service, session, "warning", session->error.status ? session->error.message : status->warning);
    notifier_check(service->notifier, session);
    save_status_soon(service);
    free(recording);
}

static void on_fleet(void *context)
{
    struct service *service = context;
    const char *problem = fleet_problem(service->fleet);
    if (!text_equal(problem, service->problem))
        say(service, "link", problem ? problem : "the cluster answers again");
    mem_replace(&service->problem, problem);
    save_status_soon(service);
}

/* ---- Starting and ending ---- */

struct listing {
    bool answered, any;
    struct error error;
};

static void on_listed(void *context, struct kube_reply *reply)
{
    struct listing *listing = context;
    *listing = (struct listing){true, cJSON_GetArraySize(json_at(reply->json, "items")) > 0, reply->error};
    if (reply->status == 400)
        listing->error.status = STATUS_USAGE;
}

/* Asks for one Job that has these labels, and if `name` is not NULL, that name. */
static struct listing list_one(struct kube *kube, const char *labels, const char *name)
{
    struct listing listing = {0};
    struct buf query = {0};
    char *selector = job_selector_query(labels);
    buf_printf(&query, "%s%slimit=1", selector ? selector : "", selector ? "&" : "");
    if (name) {
        buf_add_text(&query, "&fieldSelector=metadata.name%3D");
        http_add_escaped(&query, name, false);
    }
    kube_send(kube,
              &(struct kube_request){.resource = "jobs", .query = query.data, .done = on_listed, .context = &listing});
    while (!listing.answered)
        loop_turn(kube_loop(kube));
    free(selector);
    buf_free(&query);
    return listing;
}

/* What can be known to be wrong is said while the user is still there to read it. */
static bool check_setup(struct invocation *invocation, struct kube *kube, struct error *error)
{
    struct session *trial = session_new(invocation->loop, &invocation->settings, 0, error); /* reads the format files */
    session_close(trial);
    if (!trial)
        return false;
    *error = list_one(kube, invocation->settings.selector, NULL).error;
    return !error->status || error_wrap(error, "cannot list the Jobs to record");
}

/* Each Job needs a dozen, and some systems allow only 256 unless asked. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED_DESCRIPTORS) {
        limit.rlim_cur = MIN_OF(limit.rlim_max, WANTED_DESCRIPTORS);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void on_signal(void *context)
{
    ((struct service *)context)->stopped = true;
}

static bool detach_service(struct service *service, const char *what, struct error *error)
{
    cli_say("recording %s, in the background. `rftop record --status` shows it, and --stop ends it.", what);
    return background_detach(&service->background, error);
}

static void record(struct service *service, const char *what, nanos since, struct error *error)
{
    struct loop *loop = service->invocation->loop;
    service->fleet = fleet_open(loop, &service->invocation->settings, service->sessions, 0, on_fleet, service, error);
    if (!service->fleet)
        return;
    fleet_include_finished(service->fleet, since);
    raise_descriptor_limit();
    say(service, "start", what);
    loop_gather(loop, true);
    while (!service->stopped)
        loop_turn(loop);
    fleet_close(service->fleet);
    service->fleet = NULL;
    say_losses(service);
    say(service, "stop", "the Jobs go on, and are caught up when they are next read");
}

static void serve(struct service *service, struct kube *kube, bool detach, struct error *error)
{
    struct invocation *invocation = service->invocation;
    const char *labels = invocation->settings.selector;
    char *what = mem_printf("the Jobs %s%s%sof namespace %s in context %s", labels ? "with " : "", labels ? labels : "",
                            labels ? " " : "", kube_namespace(kube), kube_context(kube));
    /* What ended while a killed recorder was down has not been told yet. */
    nanos since = service->background.predecessor_started;
    since = since ? since : service->background.started;
    service->sessions = sessions_new(invocation->loop, &invocation->settings, on_session, service);
    service->notifier = notifier_open(&(struct notifier_spec){invocation->loop, &invocation->settings,
                                                              service->sessions, since, say, on_notify_failed, service},
                                      error);
    if (service->notifier) {
        save_status(service);
        cli_on_stop_signals(invocation->loop, on_signal, service);
        if (!detach || detach_service(service, what, error))
            record(service, what, since, error);
    }
    notifier_close(service->notifier);
    cli_on_stop_signals(invocation->loop, NULL, NULL);
    sessions_free(service->sessions);
    free(what);
}

bool recording_service_run(struct invocation *invocation, struct kube *kube, bool detach, struct error *error)
{
    struct service service = {invocation, .out = {invocation->loop, STDOUT_FILENO}};
    char *name = recording_service_name(kube);
    service.log = detach ? background_path(name, ".log") : NULL;
    if (check_setup(invocation, kube, error) &&
        background_claim(&service.background, name, "this namespace's recorder", error)) {
        serve(&service, kube, detach, error);
        background_release(&service.background);
    }
    timer_stop(&service.save);
    output_queue_close(&service.out);
    map_free(&service.said);
    free(service.log);
    free(service.problem);
    free(service.notify_failure);
    free(service.saved_status);
    free(name);
    return !error->status;
}

void recording_service_warn_unrecorded(struct kube *kube, const char *job)
{
    char *name = recording_service_name(kube);
    bool running = background_running(name, NULL);
    cJSON *status = running ? recording_service_load(name) : NULL;
    const char *labels = json_text(status, "selector");
    struct listing listing = labels ? list_one(kube, labels, job) : (struct listing){.any = true};
    if (!running)
        cli_say("nothing is recording job/%s unless a monitor is open on it, so its log goes when its pod does. "
                "`rftop record --detach` records every Job of the namespace.",
                job);
    else if (!listing.any && !listing.error.status)
        cli_say("nothing is recording job/%s unless a monitor is open on it: the recorder takes only Jobs with %s.",
                job, labels);
    cJSON_Delete(status);
    free(name);
}
