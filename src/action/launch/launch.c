#include "action/launch/launch_work.h"

static void copy_choices(struct launch_choices *copy, const struct launch_choices *choices)
{
    variant_free(&copy->variant);
    *copy = *choices;
    copy->variant = variant_copy(&choices->variant);
}

struct launch *launch_open(struct loop *loop, const struct settings *settings, const struct launch_origin *origin,
                           const struct launch_choices *choices, loop_callback *changed, void *context)
{
    struct launch *launch = mem_alloc(sizeof *launch);
    struct launch_work *work = launch->work = mem_alloc(sizeof *work);
    *work = (struct launch_work){.loop = loop,
                                 .settings = settings,
                                 .changed = changed,
                                 .context = context,
                                 .file = mem_strdup(origin->file),
                                 .source = mem_strdup(origin->source),
                                 .usual_context = mem_strdup(origin->context),
                                 .usual_server = mem_strdup(origin->server),
                                 .usual_namespace = mem_strdup(origin->namespace)};
    copy_choices(&work->choices, choices);
    timer_start(&work->next, loop, 0, launch_read, launch);
    return launch;
}

void launch_choose(struct launch *launch, const struct launch_choices *choices, nanos pause)
{
    struct launch_work *work = launch->work;
    if (launch->stage > LAUNCH_READY)
        return;
    copy_choices(&work->choices, choices);
    if (launch->stage == LAUNCH_READING)
        return;
    launch_cancel_work(work);
    launch_enter(launch, LAUNCH_TRYING);
    timer_start(&work->next, work->loop, pause, launch_plan, launch);
}

const cJSON *launch_new_job(const struct launch *launch)
{
    return launch->work->job;
}

const cJSON *launch_old_job(const struct launch *launch)
{
    return launch->work->old;
}

void launch_interrupt(struct launch *launch)
{
    struct error error = {0};
    if (launch->stage >= LAUNCH_DONE)
        return;
    error_format(&error, STATUS_FAILED, "the launch was interrupted%s",
                 launch->stage == LAUNCH_CREATING ? " before the cluster said whether it had created the Job" : "");
    launch_stop(launch, &error);
    launch_enter(launch, LAUNCH_FAILED);
}

void launch_close(struct launch *launch)
{
    if (!launch)
        return;
    struct launch_work *work = launch->work;
    launch_interrupt(launch);
    launch_forget_plan(launch);
    timer_stop(&work->tell);
    kube_close(launch->kube);
    manifest_free(&launch->manifest);
    check_rules_free(&work->rules);
    variant_free(&work->choices.variant);
    strings_free(&launch->steps);
    char *texts[] = {work->file,        work->source, work->usual_context, work->usual_server, work->usual_namespace,
                     work->origin_note, work->saved,  launch->name,        launch->recovery,   work->imported};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        free(texts[at]);
    free(work->workload_query);
    free(work);
    free(launch);
}
