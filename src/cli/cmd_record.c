#include <math.h>

#include "base/background.h"
#include "base/redact.h"
#include "base/units.h"
#include "cli/recording_service.h"

#define STOP_PATIENCE MINUTE /* a notify command may take half of that */

PRINTF_LIKE(1, 2) static void print_line(const char *format, ...)
{
    struct buf safe = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    redact_add_safe(&safe, slice_of(text));
    puts(buf_text(&safe));
    buf_free(&safe);
    free(text);
}

static void print_jobs(const cJSON *jobs)
{
    const cJSON *job;
    cJSON_ArrayForEach (job, jobs) {
        const char *recording = json_text(job, "recording"), *warning = json_text(job, "warning");
        print_line("  job/%s  %s%s%s%s%s", json_text_or(job, "job", ""), recording ? "run/" : "no pod yet",
                   recording ? recording : "", json_true(job, "tapped") ? "  tapped" : "", warning ? "  " : "",
                   warning ? warning : "");
    }
    if (!cJSON_GetArraySize(jobs))
        puts("  No Job to record is running.");
}

static void print_status(const cJSON *status, const struct background_holder *holder)
{
    const char *namespace = json_text(status, "namespace"), *context = json_text(status, "context");
    if (!json_true(status, "running")) {
        print_line("Nothing is recording namespace %s in context %s. `rftop record --detach` starts a recorder.",
                   namespace, context);
        if (holder->pid)
            print_line("The last one, process %ld on %s, did not end by --stop: it was killed, or crashed.",
                       (long)holder->pid, holder->host);
        return;
    }
    print_line("Recording namespace %s in context %s for %s, as process %ld on %s", namespace, context,
               units_duration((double)MAX_OF(clock_wall() - holder->started, SECOND) / (double)SECOND).text,
               (long)holder->pid, holder->host);
    if (json_text(status, "selector"))
        print_line("  Only Jobs with %s", json_text(status, "selector"));
    if (json_text(status, "problem"))
        print_line("  It cannot see the Jobs now, and keeps trying: %s", json_text(status, "problem"));
    else
        print_jobs(json_at(status, "jobs"));
    if (!json_true(status, "notifies"))
        puts("  Its config has no notify command.");
    if (json_text(status, "notify_failure"))
        print_line("  At %s", json_text(status, "notify_failure"));
    if (json_text(status, "log"))
        print_line("  Log: %s", json_text(status, "log"));
}

static enum status show_status(const struct invocation *invocation, const struct kube *kube, const char *name)
{
    struct background_holder holder;
    bool running = background_running(name, &holder);
    cJSON *status = cJSON_CreateObject(), *said = running ? recording_service_load(name) : NULL;
    cJSON_AddBoolToObject(status, "running", running);
    json_add_text(status, "context", kube_context(kube));
    json_add_text(status, "namespace", kube_namespace(kube));
    json_add_number(status, "pid", running ? holder.pid : (double)NAN);
    json_add_text(status, "host", running ? holder.host : NULL);
    json_add_text(status, "started", running ? timestamp_format_seconds(holder.started).text : NULL);
    static const char *const keys[] = {"selector", "notifies", "problem", "notify_failure", "log", "jobs"};
    for (size_t at = 0; at < COUNT_OF(keys); at++) {
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(said, keys[at]);
        json_set(status, keys[at], value ? value : cJSON_CreateNull());
    }
    if (text_equal(option_value(invocation, "output", NULL), "json"))
        json_print(status, stdout);
    else
        print_status(status, &holder);
    cJSON_Delete(said);
    cJSON_Delete(status);
    return running ? STATUS_OK : STATUS_FAILED;
}

static void stop_recorder(const struct kube *kube, const char *name, struct error *error)
{
    bool running = background_running(name, NULL);
    if (background_stop(name, STOP_PATIENCE, error))
        cli_say("%s recording namespace %s in context %s.", running ? "stopped" : "nothing was", kube_namespace(kube),
                kube_context(kube));
    else
        error_prefix(error, "cannot stop the recorder");
}

/* Detaching what is already running is no error, so that a login script can do it. */
static void start_recorder(struct invocation *invocation, struct kube *kube, const char *name, struct error *error)
{
    struct background_holder holder;
    bool detach = option_given(invocation, "detach");
    if (!background_running(name, &holder)) {
        recording_service_run(invocation, kube, detach, error);
        return;
    }
    cJSON *status = recording_service_load(name);
    const char *labels = json_text(status, "selector");
    char *text = mem_printf("a recorder is already running for namespace %s in context %s, as process %ld on %s%s%s",
                            kube_namespace(kube), kube_context(kube), (long)holder.pid, holder.host,
                            labels ? ", taking Jobs with " : "", labels ? labels : "");
    if (detach && text_equal(labels, invocation->settings.selector))
        cli_say("%s.", text);
    else
        error_format(error, STATUS_FAILED, "%s. `rftop record --stop` ends it.", text);
    free(text);
    cJSON_Delete(status);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    bool status = option_given(invocation, "status"), stop = option_given(invocation, "stop");
    if (status + stop + option_given(invocation, "detach") > 1)
        error_format(error, STATUS_USAGE, "give only one of --detach, --status and --stop.");
    else if (!status && option_given(invocation, "output"))
        error_format(error, STATUS_USAGE, "-o goes with --status. `rftop runs -o json` lists what was recorded.");
    struct kube *kube = error->status ? NULL : kube_open(invocation->loop, &invocation->settings, error);
    if (!kube)
        return error->status;
    char *name = recording_service_name(kube);
    enum status shown = STATUS_OK;
    if (status)
        shown = show_status(invocation, kube, name);
    else if (stop)
        stop_recorder(kube, name, error);
    else
        start_recorder(invocation, kube, name, error);
    free(name);
    kube_close(kube);
    return error->status ? error->status : shown;
}

static const struct option_spec options[] = {
    {"detach", 0, NULL, NULL, "go on in the background, also after logging out"},
    {"status", 0, NULL, NULL, "say whether a recorder runs, and what it records"},
    {"stop", 0, NULL, NULL, "end the recorder; the Jobs go on"},
    {"output", 'o', "FORMAT", "text json", "what --status writes; text unless given"},
    {0},
};

const struct command command_record = {
    "record", "", "record and judge every Job that appears, with no screen", 35, 0, 0, options, run,
};
