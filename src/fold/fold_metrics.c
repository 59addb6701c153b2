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
    return !fold->stream_number || !fold->has_log;
}

/* Formats in one log may each have a "throughput", and each rank or device has a series of its own. The key lasts until
 * the scratch buffer is next used. */
static struct slice metric_key(struct fold *fold, struct slice name, const struct metric *like)
{
    int rank = like->ranked ? like->rank : NO_RANK;
    buf_truncate(&fold->scratch, 0);
    buf_add(&fold->scratch, &rank, sizeof rank);
    buf_add(&fold->scratch, like->group, strlen(like->group) + 1);
    buf_add(&fold->scratch, like->device ? like->device : "", like->device ? strlen(like->device) + 1 : 1);
    buf_add(&fold->scratch, name.data, name.length);
    return (struct slice){fold->scratch.data, fold->scratch.length};
}

static struct metric *find_metric(struct fold *fold, struct slice name, const struct metric *like)
{
    const struct map_entry *known = map_find(&fold->metric_names, metric_key(fold, name, like));
    return known ? &fold->run->metrics.items[known->value] : NULL;
}

struct metric *fold_metric(struct fold *fold, struct slice name, const struct metric *like)
{
    struct run *run = fold->run;
    struct metric *known = name.length ? find_metric(fold, name, like) : NULL;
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

static void add_value(struct fold *fold, const struct event *event, struct slice name, struct slice value)
{
    struct metric *metric = find_metric(fold, name, &(struct metric){.group = event->rule->format});
    if (!metric && fold_has_room(fold, LIMIT_METRICS, fold->run->metrics.count)) {
        const cJSON *unit =
            cJSON_GetObjectItemCaseSensitive(json_at(event->rule->source, "units"), fold_text(fold, name));
        metric = fold_metric(fold, name,
                             &(struct metric){.group = event->rule->format,
                                              .unit = json_text_or(unit, "", fold_field(fold, event, FIELD_unit))});
    }
    fold_add_point(fold, metric, slice_number(slice_trim(value)), NAN, 0);
}

/* Either the groups `name` and `value` give one metric, or each named group is a metric of that name. */
void fold_on_metric(struct fold *fold, const struct event *event)
{
    const struct regex *regex = event->rule->regex;
    struct slice name = event_text(event, FIELD_name);
    if (!fold_keeps_points(fold))
        return;
    if (name.data) {
        add_value(fold, event, name, event_text(event, FIELD_value));
        return;
    }
    for (unsigned at = 0, count = regex_name_count(regex), number; at < count; at++) {
        const char *group = regex_name(regex, at, &number);
        if (regex_group(regex, number).data && strcmp(group, "unit") != 0)
            add_value(fold, event, slice_of(group), regex_group(regex, number));
    }
}
