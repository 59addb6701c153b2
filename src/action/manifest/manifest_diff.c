/* What differs between two Jobs, in words short enough to read before saying yes. */
#include "action/manifest/manifest.h"
#include "base/map.h"
#include "base/redact.h"
#include "kube/annotations.h"

#define MOST_SHOWN 100 /* bytes of one value or line */
#define MOST_LINES 4   /* shown of those added to a script, and of those removed */

struct comparison {
    const cJSON *before, *after;
    bool defaulted;
    strings *changes;
};

static void compare(const struct comparison *jobs, const char *path, const cJSON *old, const cJSON *now);

/* Masks first, since a secret that is cut short would no longer be recognized. */
static void add_shown(const struct comparison *jobs, struct buf *out, const char *text)
{
    struct buf once = {0}, twice = {0};
    manifest_add_safe(&once, jobs->before, text);
    manifest_add_safe(&twice, jobs->after, buf_text(&once));
    size_t length = MIN_OF(twice.length, MOST_SHOWN);
    while (length && (buf_text(&twice)[length] & 0xc0) == 0x80)
        length--;
    text_add_safe(out, buf_text(&twice), length);
    buf_add_text(out, length < twice.length ? "..." : length ? "" : "\"\"");
    buf_free(&once);
    buf_free(&twice);
}

/* NULL stands for a side that has no value. */
static void report(const struct comparison *jobs, const char *path, const char *old, const char *now)
{
    struct buf line = {0};
    add_shown(jobs, &line, path);
    buf_add_text(&line, ": ");
    add_shown(jobs, &line, old ? old : "(none)");
    buf_add_text(&line, " -> ");
    add_shown(jobs, &line, now ? now : "(none)");
    vec_push(jobs->changes, buf_take(&line));
}

static char *text_of(const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return NULL;
    return cJSON_IsString(value) ? mem_strdup(value->valuestring) : cJSON_PrintUnformatted(value);
}

static struct slice next_line(const char **rest)
{
    struct slice line = {*rest, strcspn(*rest, "\n")};
    *rest += line.length + ((*rest)[line.length] != '\0');
    return line;
}

/* Lists the first few lines of `text` that `other` lacks, and returns how many there are. */
static size_t list_lines(const struct comparison *jobs, const char *sign, const char *text, const char *other,
                         strings *listed)
{
    struct map counts = {0};
    struct redact_state state = {0};
    struct buf scratch = {0};
    size_t missing = 0;
    while (*other)
        map_insert(&counts, next_line(&other), 0)->value++;
    while (*text) {
        struct slice line = next_line(&text), masked = slice_trim(redact_line(&state, line, &scratch));
        struct map_entry *entry = map_insert(&counts, line, 0);
        if (entry->value) {
            entry->value--;
        } else if (missing++ < MOST_LINES) {
            struct buf shown = {0};
            buf_printf(&shown, "  %s ", sign);
            char *trimmed = mem_strndup(masked.data, masked.length);
            add_shown(jobs, &shown, trimmed);
            free(trimmed);
            vec_push(listed, buf_take(&shown));
        }
    }
    map_free(&counts);
    buf_free(&scratch);
    return missing;
}

static void compare_scripts(const struct comparison *jobs, const char *path, const char *old, const char *now)
{
    strings listed = {0};
    struct buf line = {0};
    size_t removed = list_lines(jobs, "-", old, now, &listed), added = list_lines(jobs, "+", now, old, &listed);
    add_shown(jobs, &line, path);
    if (removed || added)
        buf_printf(&line, ": %zu line%s removed, %zu added", removed, removed == 1 ? "" : "s", added);
    else
        buf_add_text(&line, ": the same lines in another order");
    vec_push(jobs->changes, buf_take(&line));
    vec_each (each, &listed)
        strings_add(jobs->changes, *each);
    strings_free(&listed);
}

static void compare_values(const struct comparison *jobs, const char *path, const cJSON *old, const cJSON *now)
{
    char *was = text_of(old), *is = text_of(now);
    const char *name = now ? now->string : old->string;
    /* The annotation only repeats a change to the script or a variable. */
    if (!text_equal(was, is) && !text_equal(name, ANNOTATION_BRANCH) && (is || jobs->defaulted)) {
        if (name && redact_is_secret_name(name))
            report(jobs, path, was ? REDACT_MASK : NULL, is ? REDACT_MASK : NULL);
        else if (was && is && (strchr(was, '\n') || strchr(is, '\n')))
            compare_scripts(jobs, path, was, is);
        else
            report(jobs, path, was, is);
    }
    free(was);
    free(is);
}

static void compare_env(const struct comparison *jobs, const char *path, const cJSON *old, const cJSON *now)
{
    struct buf was = {0}, is = {0};
    char *values[] = {text_of(json_at(old, "value")), text_of(json_at(now, "value"))};
    if (old)
        manifest_add_env_value(&was, old);
    if (now)
        manifest_add_env_value(&is, now);
    if (!old || !now || !text_equal(buf_text(&was), buf_text(&is)) ||
        !text_equal(values[0] ? values[0] : "", values[1] ? values[1] : ""))
        report(jobs, path, old ? buf_text(&was) : NULL, now ? buf_text(&is) : NULL);
    else if (json_at(old, "valueFrom"))
        compare(jobs, path, json_at(old, "valueFrom"), json_at(now, "valueFrom"));
    free(values[0]);
    free(values[1]);
    buf_free(&was);
    buf_free(&is);
}

static const char *key_of(const cJSON *item)
{
    return item->string ? item->string : json_text_or(item, "mountPath", json_text(item, "name"));
}

static bool is_keyed(const cJSON *value)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, value)
        if (!key_of(item))
            return false;
    return !value || cJSON_IsNull(value) || cJSON_IsObject(value) || cJSON_IsArray(value);
}

struct pair {
    const char *key;
    const cJSON *old, *now;
};
typedef VEC(struct pair) pairs;

/* Of two items with one key the later counts, as in `env`. */
static pairs pair_up(const cJSON *old, const cJSON *now)
{
    pairs paired = {0};
    struct map places = {0};
    const cJSON *item;
    for (int side = 0; side < 2; side++) {
        cJSON_ArrayForEach (item, (side ? now : old)) {
            size_t at = map_insert(&places, slice_of(key_of(item)), paired.count)->value;
            if (at >= paired.count)
                vec_push(&paired, (struct pair){.key = key_of(item)});
            *(side ? &paired.items[at].now : &paired.items[at].old) = item;
        }
    }
    map_free(&places);
    return paired;
}

static void compare_keyed(const struct comparison *jobs, const char *path, const cJSON *old, const cJSON *now)
{
    pairs paired = pair_up(old, now);
    bool list = cJSON_IsArray(old) || cJSON_IsArray(now);
    /* What every path of a Job with one container would start with goes unsaid. */
    bool unsaid = text_equal(path, "spec.template.spec") || (text_equal(path, "containers") && paired.count == 1);
    vec_each (pair, &paired) {
        char *inner = unsaid || !*path ? mem_strdup(list ? "" : pair->key)
                                       : mem_printf("%s%s%s", path, list ? " " : ".", pair->key);
        if (list && text_ends(path, "env"))
            compare_env(jobs, inner, pair->old, pair->now);
        else if (list && (!pair->old || !pair->now))
            report(jobs, path, pair->old ? pair->key : NULL, pair->now ? pair->key : NULL);
        else
            compare(jobs, inner, pair->old, pair->now);
        free(inner);
    }
    vec_free(&paired);
}

static void compare(const struct comparison *jobs, const char *path, const cJSON *old, const cJSON *now)
{
    if (is_keyed(old) && is_keyed(now)) {
        compare_keyed(jobs, path, old, now);
    } else if (cJSON_IsArray(old) && cJSON_IsArray(now) && cJSON_GetArraySize(old) == cJSON_GetArraySize(now)) {
        for (old = old->child, now = now->child; old && now; old = old->next, now = now->next)
            compare(jobs, path, old, now);
    } else {
        compare_values(jobs, path, old, now);
    }
}

void manifest_diff(const cJSON *before, const cJSON *after, bool defaulted, strings *changes)
{
    struct comparison jobs = {before, after, defaulted, changes};
    compare(&jobs, "metadata.labels", json_at(before, "metadata.labels"), json_at(after, "metadata.labels"));
    compare(&jobs, "metadata.annotations", json_at(before, "metadata.annotations"),
            json_at(after, "metadata.annotations"));
    compare(&jobs, "spec", json_at(before, "spec"), json_at(after, "spec"));
}
