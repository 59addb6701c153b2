/* A sweep's plan in words: its points, how long they may take, and what may be ended early. */
#include <math.h>
#include <strings.h>

#include "action/sweep/history.h"
#include "action/sweep/outline.h"
#include "action/sweep/sweep_plan.h"
#include "kube/pod.h"
#include "report/words.h"

#define add_line(sweep, kind, ...) vec_push(&(sweep)->plan, (struct plan_line){kind, sweep_safe(__VA_ARGS__)})

/* What the benchmark's phases leave behind. Any other is only named. */
static const struct {
    const char *phase, *artifacts;
} made_in[] = {
    {"clean", "the fps and the videos"},
    {"profiled", "the profiler's traces"},
    {"bundle", "the harmony bundle"},
    {"NEFFs", "the per-NEFF table"},
};

static void add_item(struct buf *list, const char *item)
{
    if (!strstr(buf_text(list), item))
        buf_printf(list, "%s%s", list->length ? ", " : "", item);
}

static void describe_points(struct sweep *sweep)
{
    const struct sweep_record *record = &sweep->record;
    size_t combinations = sweep_combinations(record), repeats = record->points.count / combinations;
    if (repeats > 1)
        add_line(sweep, PLAN_FACT, "%s of %s, each %zu times, in rounds that change direction:",
                 words_count(combinations, "variant").text, record->origin, repeats);
    else
        add_line(sweep, PLAN_FACT, "Variants of %s, in this order:", record->origin);
    for (size_t combination = 0; combination < combinations; combination++) {
        char *values = sweep_point_values(record, combination);
        struct buf jobs = {0};
        vec_each (point, &record->points)
            if (point->combination == combination)
                buf_printf(&jobs, "%s%s", jobs.length ? ", " : "", point->job);
        vec_push(&sweep->plan, (struct plan_line){PLAN_CHANGE, mem_printf("%s  %s", buf_text(&jobs), values)});
        buf_free(&jobs);
        free(values);
    }
    vec_each (setting, &sweep->work->choices.variant.settings)
        add_line(sweep, PLAN_CHANGE, "all: %s",
                 *setting + (text_starts(*setting, VARIANT_ENV) ? strlen(VARIANT_ENV) : 0));
}

static void describe_time(struct sweep *sweep)
{
    const struct history *history = sweep->work->history;
    double turns = ceil((double)sweep->record.points.count / sweep->record.parallel);
    if (history->runs)
        add_line(sweep, PLAN_FACT, "Expected time: %s (%.1f hours), at %s a point as in %s.",
                 units_duration(history->seconds * turns).text, history->seconds * turns / 3600,
                 units_duration(history->seconds).text, words_count(history->runs, "earlier run").text);
    else
        add_line(sweep, PLAN_FACT,
                 "Expected time: unknown, since no earlier run of this Job that got as far is recorded.");
}

static void describe_losses(struct sweep *sweep, const struct outline *outline, size_t last)
{
    struct buf skipped = {0}, lost = {0};
    for (size_t at = last + 1; at < outline->phases.count; at++) {
        add_item(&skipped, outline->phases.items[at]);
        for (size_t row = 0; row < COUNT_OF(made_in); row++)
            if (text_equal(made_in[row].phase, outline->phases.items[at]))
                add_item(&lost, made_in[row].artifacts);
    }
    if (outline->saves_late > last + 1)
        add_item(&lost, "the run directory (so any videos go with the pod)");
    if (skipped.length)
        add_line(sweep, PLAN_CHANGE, "skipped: %s", skipped.data);
    else
        add_line(sweep, PLAN_CHANGE, "the script announces no later phase, so a point may run to its end");
    if (lost.length)
        add_line(sweep, PLAN_CHANGE, "not made: %s", lost.data);
    buf_free(&skipped);
    buf_free(&lost);
}

static bool describe_until(struct sweep *sweep, struct error *error)
{
    const struct sweep_work *work = sweep->work;
    const char *until = sweep->record.until;
    const cJSON *container =
        pod_container(json_at(work->jobs.items[0], "spec.template"), sweep->record.container, error);
    struct outline outline;
    struct buf phases = {0};
    if (!outline_of(&outline, container, &work->settings, error))
        return false;
    size_t last = outline.phases.count;
    for (size_t at = outline.phases.count; at-- > 0;)
        last = strcasecmp(outline.phases.items[at], until) == 0 ? at : last;
    vec_each (phase, &outline.phases)
        add_item(&phases, *phase);
    bool known = last < outline.phases.count, ok = known || outline.phases.count < 2 || work->choices.force;
    if (ok)
        add_line(sweep, PLAN_FACT, "Each point is ended once phase %s is over.", until);
    else
        error_format(
            error, STATUS_USAGE,
            "--until: the script announces no phase \"%s\". It has %s. If a program announces it, add --force.", until,
            buf_text(&phases));
    if (known)
        describe_losses(sweep, &outline, last);
    else if (ok)
        add_line(sweep, PLAN_CHANGE,
                 "the script does not announce it, so rftop cannot tell which artifacts come later");
    strings_free(&outline.phases);
    buf_free(&phases);
    return ok;
}

static void describe_stops(struct sweep *sweep)
{
    const struct sweep_record *record = &sweep->record;
    const struct objective *baseline = &record->baseline_figure.objective;
    struct words also = record->baseline ? words_printf(", or than %.150s (%s %s)", record->baseline,
                                                        objective_text(baseline).text, baseline->unit)
                                         : (struct words){0};
    if (isfinite(record->stop_below))
        add_line(sweep, PLAN_FACT, "A point is stopped early once it is surely %g%% worse than the best so far%s.",
                 record->stop_below, also.text);
    add_line(sweep, PLAN_FACT,
             "A point that hangs, idles after its work, or has not started within %s, is ended. To end a point, rftop "
             "saves its logs and "
             "deletes its Job; it deletes nothing else.",
             units_duration(record->start_seconds).text);
}

static void add_remarks(struct sweep *sweep, enum plan_kind kind)
{
    vec_each (line, &sweep->work->remarks)
        if (line->kind == kind)
            vec_push(&sweep->plan, (struct plan_line){kind, mem_strdup(line->text)});
}

bool sweep_describe(struct sweep *sweep, struct error *error)
{
    const struct sweep_record *record = &sweep->record;
    add_line(sweep, PLAN_TARGET, "Sweep %s: %s, %s at a time, in namespace %s, context %s", record->name,
             words_count(record->points.count, "point").text,
             record->parallel == 1 ? "one" : units_number(record->parallel, 0).text, record->namespace,
             record->context);
    add_remarks(sweep, PLAN_DANGER);
    add_remarks(sweep, PLAN_UNMET);
    describe_points(sweep);
    describe_time(sweep);
    if (record->until && !describe_until(sweep, error)) {
        plan_lines_free(&sweep->plan);
        return false;
    }
    describe_stops(sweep);
    add_remarks(sweep, PLAN_NOTE);
    return true;
}
