/* Named series of numbers, from any format. */
#include <math.h>

#include "fold/fold_state.h"

void *fold_extension(struct fold *fold, enum extension which, size_t size)
{
    if (!fold->extensions[which])
        fold->extensions[which] = mem_alloc(size);
    return fold->extensions[which];
}

bool fold_keeps_points(const struct fold *fold)
{
    return fold->stream->identity.role != STREAM_PASS_FILE || !fold->has_log;
}

/* Formats in one log may each have a "throughput", and each pod, rank or device has a series of its own. The key lasts
 * until the scratch buffer is next used. */
static struct slice metric_key(struct fold *fold, struct slice name, const struct metric *like)
{
    int rank = like->ranked ? like->rank : NO_RANK, seat = like->pod ? fold->stream->seat : 0;
    buf_truncate(&fold->scratch, 0);
    buf_add(&fold->scratch, &rank, sizeof rank);
    buf_add(&fold->scratch, &seat, sizeof seat);
    buf_add(&fold->scratch, like->group, strlen(like->group) + 1);
    buf_add(&fold->scratch, like->device ? like->device : "", like->device ? strlen(like->device) + 1 : 1);
    buf_add(&fold->scratch, name.data, name.length);
    return (struct slice){fold->scratch.data, fold->scratch.length};
}

struct metric *fold_find_metric(struct fold *fold, struct slice name, const struct metric *like)
{
    const struct map_entry *known = map_find(&fold->metric_names, metric_key(fold, name, like));
    return known ? &fold->run->metrics.items[known->value] : NULL;
}

struct metric *fold_metric(struct fold *fold, struct slice name, const struct metric *like)
{
    struct run *run = fold->run;
    struct metric *known = name.length ? fold_find_metric(fold, name, like) : NULL;
    if (known)
        return known;
    if (!name.length || name.length > RUN_MAX_TEXT || !fold_has_room(fold, LIMIT_METRICS, run->metrics.count))
        return NULL;
    map_insert(&fold->metric_names, metric_key(fold, name, like), run->metrics.count);
    struct metric metric = {.moment = run->now,
                            .cumulative = like->cumulative,
                            .ranked = like->ranked,
                            .rank = like->ranked ? like->rank : NO_RANK,
                            .better = like->better,
                            .pod = like->pod,
                            .device = fold_text(fold, slice_of(like->device)),
                            .name = fold_text(fold, name),
                            .unit = fold_text(fold, slice_of(like->unit ? like->unit : "")),
                            .group = fold_text(fold, slice_of(like->group)),
                            .of = fold_text(fold, slice_of(like->of))};
    vec_push(&run->metrics, metric);
    return vec_last(&run->metrics);
}

void fold_add_point(struct fold *fold, struct metric *metric, double value, float samples, nanos time)
{
    if (!metric || !fold_has_room(fold, LIMIT_POINTS, fold->points))
        return;
    fold->points++;
    vec_push(&metric->points, (struct point){fold->run->now, samples, time ? time : fold->time, value, NAN});
}

void fold_add_step(struct fold *fold, struct metric *metric, double value, double step)
{
    size_t before = fold->points;
    fold_add_point(fold, metric, value, NAN, 0);
    if (metric && fold->points > before)
        metric->points.items[metric->points.count - 1].step = step;
}

void fold_add_milestone(struct fold *fold, enum milestone_kind kind, double step, const char *path)
{
    if (!fold_has_room(fold, LIMIT_POINTS, fold->points))
        return;
    fold->points++;
    vec_push(&fold->run->training.milestones, (struct milestone){fold->run->now, kind, fold->time, step, path});
}

static void add_wish(struct fold *fold, struct slice metric, const char *better, bool insists)
{
    vec_push(&fold->run->training.wishes,
             (struct objective_wish){fold_text(fold, metric), direction_named(better), insists});
}

void fold_set_objective(struct fold *fold, const char *wanted)
{
    const char *colon = wanted ? strrchr(wanted, ':') : NULL,
               *better = colon && direction_named(colon + 1) ? colon + 1 : NULL;
    if (wanted)
        add_wish(fold, (struct slice){wanted, better ? (size_t)(colon - wanted) : strlen(wanted)}, better, true);
    vec_each (file, &fold->rules->files)
        if (json_text(*file, "objective.metric"))
            add_wish(fold, slice_of(json_text(*file, "objective.metric")), json_text(*file, "objective.better"), false);
}

static struct slice setting_for(struct fold *fold, const struct event *event, const char *key, struct slice name,
                                enum field field)
{
    const cJSON *own = cJSON_GetObjectItemCaseSensitive(json_at(event->rule->source, key), fold_text(fold, name));
    return own ? slice_of(json_text(own, "")) : event_text(event, field);
}

static void add_value(struct fold *fold, const struct event *event, struct metric like, struct slice name,
                      struct slice value)
{
    struct metric *metric = fold_find_metric(fold, name, &like);
    if (!metric && fold_has_room(fold, LIMIT_METRICS, fold->run->metrics.count)) {
        struct slice better = setting_for(fold, event, "better", name, FIELD_better);
        like.unit = fold_text(fold, setting_for(fold, event, "units", name, FIELD_unit));
        like.better = direction_named(fold_text(fold, better));
        metric = fold_metric(fold, name, &like);
    }
    fold_add_step(fold, metric, slice_number(slice_trim(value)), event_number(event, FIELD_step));
}

/* Either the groups `name` and `value` give one metric, or each named group that is not a label is a metric of that
 * name. `step` is both. */
void fold_on_metric(struct fold *fold, const struct event *event)
{
    enum { LONGEST_DEVICE = 64 };
    const struct regex *regex = event->rule->regex;
    struct slice name = event_text(event, FIELD_name), device = event_text(event, FIELD_device);
    int rank = fold_rank(event);
    char device_name[LONGEST_DEVICE + 1];
    if (!fold_keeps_points(fold) || !fold_has_room(fold, LIMIT_RANKS, (size_t)MAX_OF(rank, 0)))
        return;
    if (device.length)
        snprintf(device_name, sizeof device_name, "%.*s", (int)MIN_OF(device.length, LONGEST_DEVICE), device.data);
    struct metric like = {.group = event->rule->format,
                          .pod = fold->stream->identity.pod,
                          .ranked = rank != NO_RANK,
                          .rank = rank,
                          .device = device.length ? device_name : NULL};
    if (name.data) {
        add_value(fold, event, like, name, event_text(event, FIELD_value));
        return;
    }
    for (unsigned at = 0, count = regex_name_count(regex), number; at < count; at++) {
        const char *group = regex_name(regex, at, &number);
        if (regex_group(regex, number).data && !rule_group_is_label(event->rule, group))
            add_value(fold, event, like, slice_of(group), regex_group(regex, number));
    }
}
