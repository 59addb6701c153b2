#include "store/sweep_record.h"

#include <math.h>
#include <stddef.h>
#include <unistd.h>

#include "base/background.h"
#include "base/file.h"

#define FORMAT 1

static const char *const state_names[] = {"queued", "creating", "running", "ending", "done", NULL};
static const char *const result_names[] = {"none",   "finished", "stopped",    "cancelled",
                                           "failed", "hung",     "incomplete", NULL};

/* A member that is a text, or NULL. Each list ends with an empty entry. */
struct text_member {
    const char *key;
    size_t offset;
};
#define MEMBER(type, name)                 \
    {                                      \
#name, offsetof(struct type, name) \
    }
static const struct text_member record_texts[] = {MEMBER(sweep_record, name),
                                                  MEMBER(sweep_record, id),
                                                  MEMBER(sweep_record, origin),
                                                  MEMBER(sweep_record, context),
                                                  MEMBER(sweep_record, server),
                                                  MEMBER(sweep_record, namespace),
                                                  MEMBER(sweep_record, container),
                                                  MEMBER(sweep_record, until),
                                                  MEMBER(sweep_record, baseline),
                                                  MEMBER(sweep_record, objective),
                                                  {0}};
static const struct text_member point_texts[] = {MEMBER(sweep_point, job),          MEMBER(sweep_point, uid),
                                                 MEMBER(sweep_point, recording),    MEMBER(sweep_point, reason),
                                                 MEMBER(sweep_point, failure_kind), {0}};

static char **text_in(const void *owner, const struct text_member *member)
{
    return (char **)(void *)((char *)owner + member->offset);
}

char *sweep_record_path(const char *name, const char *file)
{
    char *relative = mem_printf("sweeps/%s/%s", name, file), *path = file_state_path(relative);
    free(relative);
    return path;
}

bool sweep_record_exists(const char *name)
{
    char *path = sweep_record_path(name, SWEEP_RECORD_FILE);
    bool exists = *name && *name != '.' && !strchr(name, '/') && access(path, F_OK) == 0;
    free(path);
    return exists;
}

void sweep_record_list(strings *names)
{
    char *directory = file_state_path("sweeps");
    strings folders = {0};
    file_list(directory, &folders, &(struct error){0});
    vec_each (folder, &folders)
        if (sweep_record_exists(*folder))
            strings_add(names, *folder);
    strings_free(&folders);
    free(directory);
}

char *sweep_driver_name(const char *name)
{
    return mem_printf("sweep/%s", name);
}

bool sweep_record_is_driven(const char *name)
{
    char *driver = sweep_driver_name(name);
    bool driven = background_running(driver, NULL);
    free(driver);
    return driven;
}

/* ---- Saving ---- */

static void save_texts(cJSON *saved, const void *owner, const struct text_member *members)
{
    for (; members->key; members++)
        json_add_text(saved, members->key, *text_in(owner, members));
}

static cJSON *save_figure(const struct figure *figure)
{
    cJSON *saved = cJSON_CreateObject();
    json_set(saved, "objective", objective_save(&figure->objective));
    json_add_number(saved, "variance", figure->noise.variance);
    json_add_number(saved, "prompts", (double)figure->noise.prompts);
    json_add_text(saved, "samples_of", figure->samples.of);
    json_set(saved, "samples", cJSON_CreateDoubleArray(figure->samples.values, (int)figure->samples.count));
    return saved;
}

static cJSON *save_record(const struct sweep_record *record)
{
    cJSON *saved = cJSON_CreateObject();
    json_add_number(saved, "format", FORMAT);
    save_texts(saved, record, record_texts);
    json_add_number(saved, "stop_below", record->stop_below);
    json_add_number(saved, "start_seconds", record->start_seconds);
    json_add_number(saved, "removal_seconds", record->removal_seconds);
    json_add_number(saved, "parallel", record->parallel);
    json_set(saved, "baseline_figure", save_figure(&record->baseline_figure));
    cJSON *keys = cJSON_AddObjectToObject(saved, "keys"), *points = cJSON_AddArrayToObject(saved, "points");
    vec_each (key, &record->keys)
        json_set(keys, key->name,
                 cJSON_CreateStringArray((const char *const *)key->values.items, (int)key->values.count));
    vec_each (point, &record->points) {
        cJSON *item = json_append_object(points);
        save_texts(item, point, point_texts);
        json_add_number(item, "combination", (double)point->combination);
        json_add_number(item, "repeat", point->repeat);
        json_add_text(item, "state", state_names[point->state]);
        json_add_text(item, "result", result_names[point->result]);
        json_set(item, "figure", save_figure(&point->figure));
    }
    return saved;
}

bool sweep_record_save(const struct sweep_record *record, struct error *error)
{
    cJSON *saved = save_record(record);
    char *text = cJSON_Print(saved), *path = sweep_record_path(record->name, SWEEP_RECORD_FILE);
    bool ok = file_write(path, text, strlen(text), 0600, error);
    free(path);
    cJSON_free(text);
    cJSON_Delete(saved);
    return ok;
}

/* ---- Loading ---- */

static char *safe_copy(const char *text)
{
    struct buf safe = {0};
    if (text)
        text_add_safe(&safe, text, strlen(text));
    return text ? buf_take(&safe) : NULL;
}

static void load_texts(const cJSON *saved, void *owner, const struct text_member *members)
{
    for (; members->key; members++)
        *text_in(owner, members) = safe_copy(json_text(saved, members->key));
}

static void load_figure(const cJSON *saved, struct figure *figure)
{
    const cJSON *value;
    figure->objective = objective_load(json_at(saved, "objective"));
    figure->noise =
        (struct prompt_noise){json_number(saved, "variance"), (size_t)MAX_OF(json_int_or(saved, "prompts", 0), 0)};
    text_copy_safe(figure->samples.of, sizeof figure->samples.of, json_text(saved, "samples_of"));
    cJSON_ArrayForEach (value, json_at(saved, "samples"))
        if (figure->samples.count < SEQUENTIAL_MOST_SAMPLES)
            figure->samples.values[figure->samples.count++] = json_number(value, "");
}

static int index_of(const char *const *names, const char *name)
{
    for (int at = 0; names[at]; at++)
        if (text_equal(names[at], name))
            return at;
    return -1;
}

static bool load_key(const cJSON *saved, struct sweep_record *record)
{
    struct sweep_key *key = vec_add(&record->keys);
    const cJSON *value;
    key->name = safe_copy(saved->string);
    cJSON_ArrayForEach (value, saved)
        vec_push(&key->values, safe_copy(json_text_or(value, "", "")));
    return key->name && key->values.count && record->keys.count <= SWEEP_MOST_KEYS &&
           sweep_combinations(record) <= SWEEP_MOST_POINTS;
}

static bool load_point(const cJSON *saved, struct sweep_record *record)
{
    struct sweep_point *point = vec_add(&record->points);
    int state = index_of(state_names, json_text(saved, "state"));
    int result = index_of(result_names, json_text(saved, "result"));
    load_texts(saved, point, point_texts);
    load_figure(json_at(saved, "figure"), &point->figure);
    point->combination = (size_t)json_int_or(saved, "combination", -1);
    point->repeat = json_int_or(saved, "repeat", 1);
    point->state = (enum point_state)MAX_OF(state, 0);
    point->result = (enum point_result)MAX_OF(result, 0);
    return state >= 0 && result >= 0 && point->job && point->combination < sweep_combinations(record) &&
           record->points.count <= SWEEP_MOST_POINTS;
}

static bool load_record(const cJSON *saved, struct sweep_record *record)
{
    const cJSON *item;
    load_texts(saved, record, record_texts);
    load_figure(json_at(saved, "baseline_figure"), &record->baseline_figure);
    record->stop_below = json_number(saved, "stop_below");
    record->start_seconds = json_number(saved, "start_seconds");
    record->removal_seconds = fmax(json_number(saved, "removal_seconds"), 0);
    record->parallel = json_int_or(saved, "parallel", 1);
    cJSON_ArrayForEach (item, json_at(saved, "keys"))
        if (!load_key(item, record))
            return false;
    cJSON_ArrayForEach (item, json_at(saved, "points"))
        if (!load_point(item, record))
            return false;
    return json_int_or(saved, "format", 0) == FORMAT && record->id && record->origin && record->context &&
           record->namespace && record->points.count && record->parallel > 0;
}

bool sweep_record_load(struct sweep_record *record, const char *name, struct error *error)
{
    *record = (struct sweep_record){0};
    if (!sweep_record_exists(name))
        return error_set(error, STATUS_USAGE,
                         "no sweep named \"%s\" was started here. `rftop sweep --list` names those that were.", name);
    char *path = sweep_record_path(name, SWEEP_RECORD_FILE);
    cJSON *saved = json_load(path, error);
    bool ok = saved && ((load_record(saved, record) && text_equal(record->name, name)) ||
                        error_set(error, STATUS_USAGE,
                                  "%s is damaged, or from a newer rftop. `rftop runs --where sweep=%s` still lists "
                                  "the runs.",
                                  path, name));
    cJSON_Delete(saved);
    free(path);
    return ok;
}

void sweep_record_free(struct sweep_record *record)
{
    for (const struct text_member *member = record_texts; member->key; member++)
        free(*text_in(record, member));
    vec_each (point, &record->points)
        for (const struct text_member *member = point_texts; member->key; member++)
            free(*text_in(point, member));
    vec_each (key, &record->keys) {
        free(key->name);
        strings_free(&key->values);
    }
    vec_free(&record->keys);
    vec_free(&record->points);
    *record = (struct sweep_record){0};
}

/* ---- Questions ---- */

size_t sweep_combinations(const struct sweep_record *record)
{
    size_t count = 1;
    vec_each (key, &record->keys)
        count *= key->values.count;
    return count;
}

size_t sweep_value_index(const struct sweep_record *record, size_t combination, size_t key)
{
    for (size_t later = key + 1; later < record->keys.count; later++)
        combination /= record->keys.items[later].values.count;
    return combination % record->keys.items[key].values.count;
}

const char *sweep_value(const struct sweep_record *record, size_t combination, size_t key)
{
    return record->keys.items[key].values.items[sweep_value_index(record, combination, key)];
}

char *sweep_point_values(const struct sweep_record *record, size_t combination)
{
    struct buf text = {0};
    for (size_t key = 0; key < record->keys.count; key++)
        buf_printf(&text, "%s%s=%s", key ? " " : "", record->keys.items[key].name,
                   sweep_value(record, combination, key));
    return buf_take(&text);
}

const char *sweep_point_status(const struct sweep_point *point)
{
    if (point->result != RESULT_NONE)
        return result_names[point->result];
    return state_names[point->state == POINT_QUEUED ? POINT_QUEUED : POINT_RUNNING];
}

size_t sweep_count_points(const struct sweep_record *record, enum point_state state)
{
    size_t count = 0;
    vec_each (point, &record->points)
        count += point->state == state;
    return count;
}

const char *sweep_record_state(const struct sweep_record *record, bool driven)
{
    return sweep_count_points(record, POINT_DONE) == record->points.count ? "done" : driven ? "running" : "interrupted";
}
