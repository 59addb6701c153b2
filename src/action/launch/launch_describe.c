/* The plan in words: where, what it ends, what changes, and what the user might not expect. */
#include "action/instrument/instrument.h"
#include "action/launch/launch_work.h"
#include "kube/job.h"
#include "kube/pod.h"

#define MOST_CHANGES 40

#define add_line(launch, kind, ...) \
    vec_push(&(launch)->plan, (struct plan_line){kind, launch_safe(launch, __VA_ARGS__)})

static void describe_pod(struct launch *launch, const cJSON *pod)
{
    char *sentence = job_removal_describe_pod(pod);
    launch->kills |= pod_activity(pod) == POD_RUNNING;
    add_line(launch, PLAN_DANGER, "%s", sentence);
    free(sentence);
}

static void describe_old(struct launch *launch)
{
    const struct launch_work *work = launch->work;
    const cJSON *pod;
    if (launch->outdated_plans)
        add_line(launch, PLAN_DANGER, "A pod has started since the first plan, so nothing has been deleted yet.");
    size_t before = launch->plan.count;
    cJSON_ArrayForEach (pod, work->pods)
        if (job_owns(work->old, pod) && pod_activity(pod) != POD_ENDED)
            describe_pod(launch, pod);
    if (launch->plan.count == before)
        add_line(launch, PLAN_FACT, "No pod of the old Job is running, so none is killed.");
    add_line(launch, PLAN_FACT, "The old log and manifest are saved first.");
}

static void describe_instrument(struct launch *launch, bool was)
{
    const struct launch_work *work = launch->work;
    if (was)
        add_line(launch, PLAN_CHANGE, "instrument: %s", instrument_present(work->job) ? "kept" : "removed");
    else
        vec_each (phrase, &work->instrumenting)
            add_line(launch, PLAN_CHANGE, "instrument: %s", *phrase);
}

static void describe_changes(struct launch *launch, const cJSON *preview)
{
    const struct launch_work *work = launch->work;
    cJSON *before = cJSON_Duplicate(work->old ? work->old : launch->manifest.job, true);
    bool was_instrumented = instrument_present(before);
    strings changes = {0};
    instrument_remove(before, NULL);
    if (work->old)
        manifest_strip(before);
    manifest_diff(before, preview ? preview : work->plain, preview || !work->old, &changes);

    size_t heading = launch->plan.count;
    add_line(launch, PLAN_FACT, "Changes from %s:", work->old ? "the old Job" : launch->manifest.origin);
    for (size_t at = 0; at < MIN_OF(changes.count, MOST_CHANGES); at++)
        add_line(launch, PLAN_CHANGE, "%s", changes.items[at]);
    if (changes.count > MOST_CHANGES)
        add_line(launch, PLAN_CHANGE, "and %zu more", changes.count - MOST_CHANGES);
    describe_instrument(launch, was_instrumented);
    if (launch->plan.count == heading + 1)
        add_line(launch, PLAN_CHANGE, "none");
    strings_free(&changes);
    cJSON_Delete(before);
}

void launch_describe(struct launch *launch, const struct needs_result *needs)
{
    const struct launch_work *work = launch->work;
    const cJSON *owner = cJSON_GetArrayItem(json_at(work->old, "metadata.ownerReferences"), 0);
    launch->replaces = work->old != NULL;
    add_line(launch, PLAN_TARGET, "%s Job %s%s in namespace %s, context %s", work->old ? "Replace" : "Create",
             launch->name, json_text(work->job, "metadata.name") ? "" : "*", kube_namespace(launch->kube),
             kube_context(launch->kube));
    if (work->old)
        describe_old(launch);
    else
        add_line(launch, PLAN_FACT, "No Job has that name now, so nothing is deleted.");
    vec_each (unmet, &needs->unmet)
        add_line(launch, PLAN_UNMET, "The pod may never start: %s.", *unmet);
    describe_changes(launch, work->preview);
    vec_each (note, &work->variant_notes)
        add_line(launch, PLAN_NOTE, "%s", *note);
    vec_each (unchecked, &needs->unchecked)
        add_line(launch, PLAN_NOTE, "%s", *unchecked);
    if (launch->manifest.kueue_placed)
        add_line(launch, PLAN_NOTE,
                 "Kueue may have added to the node selector and tolerations, and rftop cannot tell what. To have the "
                 "Job placed afresh, launch its file");
    if (work->origin_note)
        add_line(launch, PLAN_NOTE, "%s (%s)", work->origin_note, launch->manifest.origin);
    if (owner && !json_at(work->job, "metadata.ownerReferences"))
        add_line(launch, PLAN_NOTE, "the old Job belongs to %s %s, and the new one will not",
                 json_text_or(owner, "kind", ""), json_text_or(owner, "name", ""));
    if (json_true(work->job, "spec.suspend"))
        add_line(launch, PLAN_NOTE, "the Job is created suspended, and has no pod until it is resumed");
    vec_each (other, &launch->manifest.others)
        add_line(launch, PLAN_NOTE, "not applied: %s", *other);
    if (kube_read_only(launch->kube))
        add_line(launch, PLAN_NOTE, "rftop is read-only here, so the server was not asked for a dry run");
    if (work->imported)
        launch_describe_imported(launch);
}
