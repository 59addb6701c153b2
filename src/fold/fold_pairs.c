/* Lines of `key=value` pairs as metrics: the points of a step, and rows of results. */
#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "fold/fold_state.h"
#include "parse/pairs.h"

#define LONGEST_ROW_NAME 120
#define MOST_REPEATS 200 /* of one row's name with other figures */

static bool is_listed(struct slice key, const char *const *words, size_t count)
{
    for (size_t at = 0; at < count; at++)
        if (strlen(words[at]) == key.length && strncasecmp(key.data, words[at], key.length) == 0)
            return true;
    return false;
}

static struct slice last_word(struct slice key)
{
    size_t start = key.length;
    while (start && key.data[start - 1] != ' ')
        start--;
    return slice_after(key, start);
}

/* Numbers that name or count something, and measure nothing. */
static bool is_measure(struct slice key)
{
    static const char *const others[] = {
        "step",  "steps",      "global_step", "it",      "iter",  "iteration", "run",       "runs",
        "rank",  "local_rank", "global_rank", "replica", "node",  "device",    "gpu",       "core",
        "world", "world_size", "pid",         "ppid",    "tid",   "uid",       "id",        "port",
        "seed",  "line",       "lineno",      "fd",      "v_num", "version",   "timestamp", "ts",
        "info",  "debug",      "warning",     "error",
    };
    bool is_id = key.length > 4 && (strncasecmp(key.data + key.length - 3, "_id", 3) == 0 ||
                                    strncasecmp(key.data + key.length - 4, "_pid", 4) == 0);
    return !is_id && !is_listed(last_word(key), others, COUNT_OF(others));
}

bool fold_first_measure(struct slice text, struct slice *key)
{
    for (struct pair pair; pairs_next(&text, &pair);)
        if (is_measure(pair.key)) {
            *key = pair.key;
            return true;
        }
    return false;
}

/* Where the rule does not say. The first row that fits decides. */
static enum direction usual_direction(struct slice name, struct slice unit)
{
    static const struct {
        const char *part;
        enum direction better;
    } parts[] = {
        {"scale", DIRECTION_UNKNOWN}, {"loss", DIRECTION_LOWER},      {"perplexity", DIRECTION_LOWER},
        {"ppl", DIRECTION_LOWER},     {"percent", DIRECTION_UNKNOWN}, {"s/step", DIRECTION_LOWER},
        {"s/it", DIRECTION_LOWER},    {"/s", DIRECTION_HIGHER},       {"per_s", DIRECTION_HIGHER},
        {"fps", DIRECTION_HIGHER},    {"tps", DIRECTION_HIGHER},      {"throughput", DIRECTION_HIGHER},
        {"flops", DIRECTION_HIGHER},  {"mfu", DIRECTION_HIGHER},      {"accuracy", DIRECTION_HIGHER},
        {"acc ", DIRECTION_HIGHER},   {"psnr", DIRECTION_HIGHER},     {"sharpness", DIRECTION_HIGHER},
        {"reward", DIRECTION_HIGHER}, {"time", DIRECTION_LOWER},      {"latency", DIRECTION_LOWER},
        {"_ms ", DIRECTION_LOWER},    {" s ", DIRECTION_LOWER},       {" ms ", DIRECTION_LOWER},
        {" us ", DIRECTION_LOWER},
    };
    char words[2 * PAIR_MAX_KEY + 32];
    snprintf(words, sizeof words, "%.*s %.*s ", (int)name.length, name.data, (int)unit.length, unit.data);
    for (char *at = words; *at; at++)
        *at =
            *at == '/' && at > words + 4 && strncmp(at - 5, "train", 5) == 0 ? '_' : (char)tolower((unsigned char)*at);
    for (size_t at = 0; at < COUNT_OF(parts); at++)
        if (strstr(words, parts[at].part))
            return parts[at].better;
    return DIRECTION_UNKNOWN;
}

static struct metric *metric_for(struct fold *fold, const struct rule *rule, struct metric like, struct slice name,
                                 const struct pair *pair)
{
    struct metric *metric = fold_find_metric(fold, name, &like);
    if (metric || !fold_has_room(fold, LIMIT_METRICS, fold->run->metrics.count))
        return metric;
    const char *key = fold_text(fold, pair->key);
    const char *unit = json_text(cJSON_GetObjectItemCaseSensitive(json_at(rule->source, "units"), key), "");
    const char *better = json_text(cJSON_GetObjectItemCaseSensitive(json_at(rule->source, "better"), key), "");
    like.unit = unit ? unit : fold_text(fold, pair->unit);
    like.better = better ? direction_named(better) : usual_direction(pair->key, slice_of(like.unit));
    return fold_metric(fold, name, &like);
}

/* The first tag to use a key has the plain name, so that "[gen] loss" and "[critic] loss" are two series. */
static struct slice series_name(struct fold *fold, const struct step_line *line, struct slice key, char *name,
                                size_t size)
{
    int length = snprintf(name, size, "%s %.*s", line->rule->format, (int)key.length, key.data);
    struct slice owned = {name, MIN_OF((size_t)length, size - 1)};
    bool is_marked = slice_starts(key, "val") || slice_starts(key, "eval");
    if (line->validates && !is_marked)
        snprintf(name, size, "val_%.*s", (int)key.length, key.data);
    else if (line->tag[0] && fold->key_owners.count < RUN_MAX_METRICS &&
             map_insert(&fold->key_owners, owned, (size_t)map_hash(slice_of(line->tag)))->value !=
                 (size_t)map_hash(slice_of(line->tag)))
        snprintf(name, size, "%s %.*s", line->tag, (int)key.length, key.data);
    else
        return key;
    return slice_of(name);
}

static void read_labels(struct slice text, struct metric *like, char *device, size_t size)
{
    for (struct pair pair; pairs_next(&text, &pair);) {
        if (!(pair.value >= 0 && pair.value < RUN_MAX_RANKS))
            continue;
        if (slice_is(last_word(pair.key), "rank") || slice_is(pair.key, "global_rank")) {
            like->rank = (int)pair.value;
        } else if (slice_is(pair.key, "replica") || slice_is(pair.key, "device") || slice_is(pair.key, "gpu")) {
            snprintf(device, size, "%.*s %d", (int)pair.key.length, pair.key.data, (int)pair.value);
            like->device = device;
        }
    }
    like->ranked = like->rank != NO_RANK;
}

enum step_news fold_add_pairs(struct fold *fold, const struct step_line *line, struct slice text)
{
    struct metric like = {.group = line->rule->format, .pod = fold->stream->identity.pod, .rank = line->rank};
    enum step_news news = STEP_REPEATED;
    char device[32], name[PAIR_MAX_KEY + sizeof line->tag + 80];
    struct pair pair;
    struct slice keys[PAIRS_MAX];
    read_labels(text, &like, device, sizeof device);
    for (int count = 0; count < PAIRS_MAX && pairs_next(&text, &pair); count++) {
        bool repeated = false; /* then it is some other figure, which has no name of its own */
        keys[count] = pair.key;
        for (const struct slice *key = keys; key < keys + count; key++)
            repeated |= key->length == pair.key.length && memcmp(key->data, pair.key.data, key->length) == 0;
        if (pair.missing || repeated || !is_measure(pair.key))
            continue;
        struct metric *metric =
            metric_for(fold, line->rule, like, series_name(fold, line, pair.key, name, sizeof name), &pair);
        const struct point *last = metric ? vec_last(&metric->points) : NULL;
        /* A line may come from the log and from the file that tee writes, and a bar is drawn again and again. */
        if (!metric ||
            (last && (fold->steps_from_file ? line->step <= last->step : line->once && line->step == last->step)))
            continue;
        if (news == STEP_REPEATED)
            news = last && line->step < last->step ? STEP_WENT_BACK : STEP_WENT_ON;
        fold_add_step(fold, metric, pair.value, line->step);
    }
    return news;
}

/* Whether the row of that name has other figures than these. */
static bool row_differs(struct fold *fold, const struct metric *like, struct slice text)
{
    for (struct pair pair; pairs_next(&text, &pair);) {
        const struct metric *metric = fold_find_metric(fold, pair.key, like);
        double known = metric && metric->points.count ? metric->points.items[0].value : pair.value;
        if (known != pair.value && !(isnan(known) && isnan(pair.value)))
            return true;
    }
    return false;
}

/* What a row is called: the words before its first figure. */
static struct slice row_name(const struct event *event, struct slice text)
{
    struct slice name = event_text(event, FIELD_name), key;
    if (!name.data && fold_first_measure(text, &key))
        name = (struct slice){text.data, (size_t)(key.data - text.data)};
    name = slice_trim(name);
    name.length -= name.length && name.data[name.length - 1] == ':';
    name.length = MIN_OF(name.length, LONGEST_ROW_NAME);
    return name.length ? name : slice_of("result");
}

void fold_on_result(struct fold *fold, const struct event *event)
{
    struct slice text = event_text(event, FIELD_text), key;
    struct slice label = event_text(event, FIELD_label), value = event_text(event, FIELD_value);
    struct slice unit = event_text(event, FIELD_unit);
    char lone[2 * PAIR_MAX_KEY];
    text = text.data ? text : event->line->text;
    if (label.data && value.data &&
        snprintf(lone, sizeof lone, "%.*s=%.*s%.*s", (int)label.length, label.data, (int)value.length, value.data,
                 (int)unit.length, unit.data ? unit.data : "") < (int)sizeof lone)
        text = slice_of(lone);
    if (fold->stream->quoted_lines || !fold_first_measure(text, &key))
        return;
    struct slice name = row_name(event, text);
    char row[LONGEST_ROW_NAME + 16];
    struct metric like = {.group = METRICS_RESULTS, .rank = NO_RANK, .device = row};
    snprintf(row, sizeof row, "%.*s", (int)name.length, name.data);
    /* A summary that prints a row again adds nothing. With other figures, it is another try of that set-up. */
    for (int number = 2; number <= MOST_REPEATS && row_differs(fold, &like, text); number++)
        snprintf(row, sizeof row, "%.*s (%d)", (int)name.length, name.data, number);
    struct pair pair;
    for (int count = 0; count < PAIRS_MAX && pairs_next(&text, &pair); count++) {
        struct metric *metric = is_measure(pair.key) ? metric_for(fold, event->rule, like, pair.key, &pair) : NULL;
        if (!metric || metric->points.count)
            continue;
        fold_add_point(fold, metric, pair.value, NAN, 0);
        if (fold->run->info.done) /* the wait was between two set-ups */
            fold_set_done(fold, false);
    }
    fold_add_milestone(fold, MILESTONE_RESULT, NAN, NULL);
}
