/* From the user's choices to a plan: edit a copy, check it, see what is there now, and ask for a dry run. */
#include "action/instrument/instrument.h"
#include "action/launch/launch_work.h"
#include "kube/annotations.h"
#include "kube/pod.h"
#include "store/recording.h"
#include "store/sweep_record.h"

#define DRY_RUN "dryRun=All&fieldValidation=Strict"

void plan_lines_free(plan_lines *plan)
{
    vec_each (line, plan)
        free(line->text);
    vec_free(plan);
}

void launch_forget_plan(struct launch *launch)
{
    struct launch_work *work = launch->work;
    check_findings_free(&launch->findings);
    plan_lines_free(&launch->plan);
    strings_free(&work->instrumenting);
    strings_free(&work->variant_notes);
    cJSON **trees[] = {&work->plain, &work->job, &work->preview, &work->old, &work->pods};
    for (size_t at = 0; at < COUNT_OF(trees); at++) {
        cJSON_Delete(*trees[at]);
        *trees[at] = NULL;
    }
    launch->error = (struct error){0};
    launch->replaces = launch->kills = false;
}

static const cJSON *chosen_container(const struct launch *launch, const cJSON *job)
{
    return pod_container(json_at(job, "spec.template"), json_text(launch->container, "name"), &(struct error){0});
}

/* A copy of a sweep's point is no part of that sweep. */
static void forget_sweep(cJSON *object)
{
    cJSON *labels = json_at(object, "metadata.labels");
    if (!cJSON_IsObject(labels))
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(labels, RECORDING_SWEEP_LABEL);
    cJSON_DeleteItemFromObjectCaseSensitive(labels, SWEEP_ID_LABEL);
}

static bool edit(struct launch *launch, struct error *error)
{
    struct launch_work *work = launch->work;
    enum launch_instrument choice = work->choices.instrument;
    bool was = instrument_present(launch->manifest.job);
    instrument_remove(work->plain = cJSON_Duplicate(launch->manifest.job, true), NULL);
    forget_sweep(work->plain);
    forget_sweep(json_at(work->plain, "spec.template"));
    if (!variant_apply(&work->choices.variant, work->plain, json_text(launch->container, "name"), &work->variant_notes,
                       error))
        return false;
    mem_replace(&launch->name,
                json_text_or(work->plain, "metadata.name", json_text(work->plain, "metadata.generateName")));
    work->job = cJSON_Duplicate(work->plain, true);
    if (choice == INSTRUMENT_OFF || (choice == INSTRUMENT_AS_IS && !was) ||
        instrument_add(work->job, &work->instrumenting, error))
        return true;
    if (choice != INSTRUMENT_IF_POSSIBLE)
        return false;
    vec_push(&launch->plan, (struct plan_line){PLAN_NOTE, launch_safe(launch, "%s", error->message)});
    return true;
}

static bool check(struct launch *launch, struct error *error)
{
    struct launch_work *work = launch->work;
    cJSON *job = cJSON_Duplicate(work->plain, true);
    if (instrument_present(work->job))
        instrument_greps(job);
    /* A branch that was asked for by name is meant, whatever the checkout is on. */
    const char *branch = annotation_text(job, ANNOTATION_BRANCH) ? NULL : work->checkout.branch;
    struct check_subject subject = {&launch->manifest, job, chosen_container(launch, job), branch};
    launch->findings = check_job(&work->rules, &subject);
    cJSON_Delete(job);
    size_t errors = check_findings_count(&launch->findings, CHECK_ERROR);
    return !errors || work->choices.force ||
           error_set(error, STATUS_FAILED, "the check found %zu error%s. Fix %s, or launch anyway with --force.",
                     errors, errors == 1 ? "" : "s", errors == 1 ? "it" : "them");
}

static void on_needs(void *context, const struct needs_result *result)
{
    struct launch *launch = context;
    launch->work->needs = NULL;
    launch_describe(launch, result);
    launch_enter(launch, LAUNCH_READY);
}

static void check_needs(struct launch *launch)
{
    launch->work->needs = needs_check(launch->kube, launch->work->job, on_needs, launch);
}

static void on_preview(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    if (reply->ok) {
        manifest_strip(launch->work->preview = reply->json);
        reply->json = NULL;
    }
    check_needs(launch);
}

/* The old Job is full of the server's defaults, so it compares well only with what the server makes of the new one.
 * That takes a dry run under a name that is free. */
static void ask_for_preview(struct launch *launch)
{
    cJSON *copy = cJSON_Duplicate(launch->work->plain, true), *metadata = json_at(copy, "metadata");
    cJSON_DeleteItemFromObjectCaseSensitive(metadata, "name");
    json_set(metadata, "generateName", cJSON_CreateString(launch->name));
    launch_send(launch, (struct kube_request){"POST", "jobs", .query = DRY_RUN, .body = copy, .done = on_preview});
    cJSON_Delete(copy);
}

static void on_dry_run(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    /* The server finds that the name is taken only after everything else has passed. */
    bool taken = reply->status == 409 && text_equal(reply->reason, "AlreadyExists");
    if (!reply->ok && !taken) {
        if (reply->error.status == STATUS_FAILED)
            error_prefix(&reply->error, "the server refuses %s", launch->manifest.origin);
        launch_stop(launch, &reply->error);
    } else if (launch->work->old) {
        ask_for_preview(launch);
    } else {
        check_needs(launch);
    }
}

static void dry_run(struct launch *launch)
{
    if (kube_read_only(launch->kube))
        check_needs(launch);
    else
        launch_send(launch, (struct kube_request){"POST", "jobs", .query = DRY_RUN, .body = launch->work->job,
                                                  .done = on_dry_run});
}

static void on_pods(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    if (!reply->ok) {
        launch_stop(launch, &reply->error);
        return;
    }
    launch->work->pods = cJSON_DetachItemFromObjectCaseSensitive(reply->json, "items");
    dry_run(launch);
}

static void on_old_job(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    if (reply->ok) {
        launch->work->old = reply->json;
        reply->json = NULL;
        launch_list_pods(launch, on_pods);
    } else if (reply->status == 404) {
        dry_run(launch);
    } else {
        launch_stop(launch, &reply->error);
    }
}

void launch_plan(void *context)
{
    struct launch *launch = context;
    struct launch_work *work = launch->work;
    struct error error = {0};
    const char *written = json_text_or(launch->manifest.job, "metadata.namespace", "");
    launch_forget_plan(launch);
    launch_enter(launch, LAUNCH_TRYING);
    if (!work->checkout.asked && checkout_ask(&work->checkout, work->loop, NULL, launch_plan, launch))
        return;
    if (!edit(launch, &error) || !check(launch, &error)) {
        launch_stop(launch, &error);
        return;
    }
    if (!launch_connect(launch, NULL, *written ? written : NULL, NULL))
        return;
    json_set(json_at(work->plain, "metadata"), "namespace", cJSON_CreateString(kube_namespace(launch->kube)));
    json_set(json_at(work->job, "metadata"), "namespace", cJSON_CreateString(kube_namespace(launch->kube)));
    if (kube_read_only(launch->kube) && !work->choices.plan_only) {
        error_format(&error, STATUS_FAILED,
                     "rftop is read-only in context \"%s\", so it launches nothing there. Leave out --read-only, or "
                     "change the config file.",
                     kube_context(launch->kube));
        launch_stop(launch, &error);
    } else if (json_text(work->job, "metadata.name")) {
        launch_send(launch, (struct kube_request){.resource = "jobs", .name = launch->name, .done = on_old_job});
    } else {
        dry_run(launch);
    }
}
