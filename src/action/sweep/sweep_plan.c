#include "action/sweep/sweep_plan.h"

#include <math.h>

#include "action/sweep/history.h"
#include "store/recording.h"

/* The caller frees the variant. */
static struct launch_choices choices_for(const struct sweep *sweep, const struct sweep_point *point)
{
    const struct sweep_record *record = &sweep->record;
    struct launch_choices choices = sweep->work->choices;
    choices.variant = variant_copy(&choices.variant);
    mem_replace(&choices.variant.name, point->job);
    for (size_t key = 0; key < record->keys.count; key++)
        strings_add(&choices.variant.settings,
                    sweep->work->settings_by_key.items[key].items[sweep_value_index(record, point->combination, key)]);
    vec_push(&choices.variant.labels, mem_printf(RECORDING_SWEEP_LABEL "=%s", record->name));
    vec_push(&choices.variant.labels, mem_printf(SWEEP_ID_LABEL "=%s", record->id));
    return choices;
}

/* Most of what is said of one point is said of all, and is worth reading once. */
static void remark(struct sweep_work *work, enum plan_kind kind, const char *identity, const char *text)
{
    vec_each (earlier, &work->remarked)
        if (text_equal(*earlier, identity))
            return;
    strings_add(&work->remarked, identity);
    vec_push(&work->remarks, (struct plan_line){kind, mem_strdup(text)});
}

static void take_remarks(struct sweep_work *work)
{
    const struct launch *launch = work->launch;
    vec_each (line, &launch->plan)
        if (line->kind == PLAN_NOTE || line->kind == PLAN_UNMET)
            remark(work, line->kind, line->text, line->text);
    vec_each (finding, &launch->findings) {
        const struct check_rule *rule = finding->rule;
        struct buf text = {0};
        check_add_place(&text, &launch->manifest, finding);
        buf_printf(&text, ": %s: %s [%s]", check_level_names[rule->level], finding->reason, rule->id);
        remark(work, rule->level == CHECK_ERROR ? PLAN_DANGER : PLAN_NOTE, rule->group ? rule->group : rule->id,
               text.data);
        buf_free(&text);
    }
}

/* What the check found is the only plan that a refused sweep has. */
static void refuse_point(struct sweep *sweep, struct error error)
{
    struct sweep_work *work = sweep->work;
    char *values = sweep_point_values(&sweep->record, sweep->record.points.items[sweep->tried].combination);
    if (work->launch->container && error.status != STATUS_CLUSTER &&
        !(work->launch->kube && kube_read_only(work->launch->kube)))
        error_prefix(&error, "point %zu (%s)", sweep->tried + 1, values);
    vec_each (line, &work->remarks)
        if (line->kind == PLAN_DANGER)
            vec_push(&sweep->plan, (struct plan_line){line->kind, mem_strdup(line->text)});
    sweep_fail(sweep, &error);
    free(values);
}

static void on_history(void *context)
{
    struct sweep *sweep = context;
    struct error error = sweep->work->history->error;
    sweep->record.baseline_figure = sweep->work->history->baseline;
    if (error.status)
        error_prefix(&error, "--baseline %s", sweep->record.baseline);
    if (error.status || !sweep_describe(sweep, &error))
        sweep_fail(sweep, &error);
    else
        sweep_enter(sweep, SWEEP_READY);
}

static void look_at_history(struct sweep *sweep)
{
    struct sweep_work *work = sweep->work;
    struct sweep_record *record = &sweep->record;
    const struct launch *launch = work->launch;
    const char *baseline = isfinite(record->stop_below) ? work->settings.baseline : NULL;
    work->kube = kube_share(launch->kube);
    record->context = mem_strdup(kube_context(work->kube));
    record->server = mem_strdup(kube_server(work->kube));
    record->namespace = mem_strdup(kube_namespace(work->kube));
    record->container = mem_strdup(json_text(launch->container, "name"));
    record->objective = mem_strdup(work->settings.objective);
    record->origin = sweep_safe("%s", launch->manifest.origin);
    record->baseline = baseline ? sweep_safe("%s", baseline) : NULL;
    sweep_settle(sweep);
    work->history = history_open(work->loop, &work->settings,
                                 &(struct history_request){baseline, record->until,
                                                           json_text_or(launch->manifest.job, "metadata.name", ""),
                                                           work->jobs.items[0], on_history, sweep});
}

static void on_launch(void *context)
{
    struct sweep *sweep = context;
    struct sweep_work *work = sweep->work;
    struct launch *launch = work->launch;
    struct error error = launch->error;
    if (launch->stage < LAUNCH_REFUSED)
        return;
    take_remarks(work);
    if (launch->replaces)
        error_format(&error, STATUS_FAILED,
                     "there is a job/%s already, and a sweep replaces nothing. Choose another name.", launch->name);
    if (error.status) {
        refuse_point(sweep, error);
        return;
    }
    vec_push(&work->jobs, cJSON_Duplicate(launch_new_job(launch), true));
    sweep_tell(sweep);
    if (++sweep->tried == sweep->record.points.count) {
        look_at_history(sweep);
        return;
    }
    struct launch_choices choices = choices_for(sweep, &sweep->record.points.items[sweep->tried]);
    launch_choose(launch, &choices, 0);
    variant_free(&choices.variant);
}

void sweep_plan(struct sweep *sweep, const struct launch_origin *origin, const struct sweep_request *request)
{
    struct sweep_work *work = sweep->work;
    struct error error = {0};
    work->choices = request->choices;
    work->choices.variant = variant_copy(&request->choices.variant);
    if (!sweep_lay_out(sweep, request, &error)) {
        sweep_fail(sweep, &error);
        return;
    }
    struct launch_choices choices = choices_for(sweep, sweep->record.points.items);
    work->launch = launch_open(work->loop, &work->settings, origin, &choices, on_launch, sweep);
    variant_free(&choices.variant);
}

void sweep_plan_free(struct sweep *sweep)
{
    struct sweep_work *work = sweep->work;
    history_close(work->history);
    launch_close(work->launch);
    variant_free(&work->choices.variant);
    vec_each (settings, &work->settings_by_key)
        strings_free(settings);
    vec_free(&work->settings_by_key);
    vec_each (job, &work->jobs)
        cJSON_Delete(*job);
    vec_free(&work->jobs);
    strings_free(&work->remarked);
    plan_lines_free(&work->remarks);
    plan_lines_free(&sweep->plan);
}
