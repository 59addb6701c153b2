#include "store/index/catalog_query.h"

#include <fnmatch.h>
#include <math.h>

#define LONGEST_KEY 255

struct condition {
    char key[LONGEST_KEY + 1];
    struct slice relation;
    const char *value;
};

static bool parse(const char *text, struct condition *condition)
{
    size_t length = strcspn(text, "=!<>");
    const char *sign = text + length;
    if (!length || length > LONGEST_KEY || !*sign || (*sign == '!' && sign[1] != '='))
        return false;
    memcpy(condition->key, text, length);
    condition->key[length] = '\0';
    condition->relation = (struct slice){sign, *sign != '=' && sign[1] == '=' ? 2 : 1};
    condition->value = sign + condition->relation.length;
    return !strchr("<>", *sign) || isfinite(slice_number(slice_of(condition->value)));
}

bool condition_check(const char *text, struct error *error)
{
    return parse(text, &(struct condition){0}) ||
           error_set(error, STATUS_USAGE,
                     "\"%s\" is not a condition. Write KEY=VALUE, KEY!=VALUE, KEY<NUMBER or KEY>NUMBER, as in "
                     "LATENT_W=96.",
                     text);
}

/* A key such as "sequence length" may be typed with a dash or an underscore, which need no quotes. */
static const char *spaced_value(const struct setup *setup, const char *key)
{
    char spaced[LONGEST_KEY + 1];
    snprintf(spaced, sizeof spaced, "%s", key);
    for (char *at = spaced; (at = strpbrk(at, "-_"));)
        *at = ' ';
    return setup_value(setup, spaced);
}

const char *catalog_entry_value(const struct catalog_entry *entry, const char *key)
{
    const struct summary *summary = entry->summary;
    const char *own[][2] = {
        {"source", entry->source},
        {"recording", entry->recording},
        {"context", entry->context},
        {"namespace", entry->namespace},
        {"job", entry->job},
        {"pod", entry->pod},
        {"sweep", entry->sweep},
        {"outcome", entry->outcome},
        {"note", entry->note},
        {"tag", entry->tags},
        {"tags", entry->tags},
        {"run_directory", entry->run_directory},
        {"objective", summary && *summary->objective.name ? summary->objective.name : NULL},
        {"phase", summary && *summary->phase ? summary->phase : NULL},
        {"failure_kind", summary && summary->failed ? failure_kind_names[summary->diagnosis.kind] : NULL},
    };
    for (size_t at = 0; at < COUNT_OF(own); at++)
        if (*key == *own[at][0] && text_equal(key, own[at][0]))
            return own[at][1];
    const char *value = summary ? setup_value(&summary->setup, key) : NULL;
    return value || !summary || !strpbrk(key, "-_") ? value : spaced_value(&summary->setup, key);
}

/* The keys that are figures are compared as they are shown. */
static const char *value_of(const struct catalog_entry *entry, const char *key, struct units_text *figure)
{
    if (text_equal(key, "ranks") && entry->ranks)
        *figure = units_number(entry->ranks, 0);
    else if ((text_equal(key, "fps") && isfinite(entry->median_fps)) ||
             (text_equal(key, "value") && entry->summary && isfinite(entry->summary->objective.value)))
        *figure = objective_text(&entry->summary->objective);
    else
        return catalog_entry_value(entry, key);
    return figure->text;
}

static bool any_part_matches(const char *list, const char *pattern)
{
    for (; *list; list += *list == ',') {
        char part[256];
        size_t length = strcspn(list, ",");
        snprintf(part, sizeof part, "%.*s", (int)length, list);
        if (fnmatch(pattern, part, 0) == 0)
            return true;
        list += length;
    }
    return false;
}

static bool matches(const struct condition *condition, const char *value)
{
    static const char *const lists[] = {"tag", "tags", "claim", "cpu", "memory", "ephemeral-storage"};
    if (!value || !*condition->value)
        return (!value || !*value) && !*condition->value;
    if (text_equal(value, condition->value) || fnmatch(condition->value, value, 0) == 0)
        return true;
    if (text_equal(condition->key, "commit"))
        return text_starts(value, condition->value);
    if (text_equal(condition->key, "note") || text_ends(condition->key, "digest"))
        return strstr(value, condition->value) != NULL;
    bool is_list = text_ends(condition->key, "selector");
    for (size_t at = 0; at < COUNT_OF(lists); at++)
        is_list = is_list || text_equal(condition->key, lists[at]);
    return is_list && any_part_matches(value, condition->value);
}

bool condition_holds(const char *text, const struct catalog_entry *entry)
{
    struct condition condition;
    struct units_text figure;
    if (!parse(text, &condition))
        return false;
    const char *value = value_of(entry, condition.key, &figure);
    char sign = condition.relation.data[0];
    if (sign == '=' || sign == '!')
        return matches(&condition, value) == (sign == '=');
    double number = value ? slice_number((struct slice){value, strcspn(value, ",")}) : NAN;
    double limit = slice_number(slice_of(condition.value));
    return (condition.relation.length == 2 && number == limit) || (sign == '<' ? number < limit : number > limit);
}

bool condition_key_is_known(const char *text, const struct catalog *catalog)
{
    struct condition condition;
    if (!parse(text, &condition))
        return false;
    vec_each (entry, &catalog->entries)
        if (value_of(entry, condition.key, &(struct units_text){0}))
            return true;
    return false;
}

catalog_rows catalog_select(const struct catalog *catalog, const strings *conditions)
{
    catalog_rows rows = {0};
    vec_each (entry, &catalog->entries) {
        bool wanted = true;
        for (size_t at = 0; wanted && conditions && at < conditions->count; at++)
            wanted = condition_holds(conditions->items[at], entry);
        if (wanted)
            vec_push(&rows, entry);
    }
    return rows;
}

bool catalog_entry_has_tag(const struct catalog_entry *entry, const char *tag)
{
    return entry->tags && any_part_matches(entry->tags, tag);
}

const struct catalog_entry *catalog_tagged(const struct catalog *catalog, const char *tag)
{
    vec_each (entry, &catalog->entries)
        if (catalog_entry_has_tag(entry, tag))
            return entry;
    return NULL;
}

struct repeats catalog_repeats(const struct catalog *catalog)
{
    struct repeats repeats = {0};
    vec_each (entry, &catalog->entries)
        repeats_add(&repeats, entry->summary);
    return repeats;
}

struct catalog *catalog_load(struct loop *loop, const struct settings *settings)
{
    struct catalog *catalog = catalog_open(loop, settings, CATALOG_NO_CLUSTER, NULL, NULL);
    while (!catalog->complete)
        loop_turn(loop);
    return catalog;
}
