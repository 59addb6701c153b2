/* Reads and checks format files. */
#include "base/embedded.h"
#include "base/file.h"
#include "base/keywords.h"
#include "base/yaml.h"
#include "model/run.h"
#include "parse/rules.h"

#define BUILT_IN "src/formats/"
/* One takes any banner and the other looks for trouble anywhere, so every format that knows a line better goes first.
 */
#define MAIN_FORMAT BUILT_IN "rolling-forcing.yaml"
#define LAST_FORMAT BUILT_IN "failures.yaml"

#define EVENT_FIELDS(name, fields) fields,
static const char *const event_fields[] = {EACH_EVENT(EVENT_FIELDS)};
static const char *const file_keys[] = {"name", "rules", "files", "objective", NULL};
static const char *const rule_keys[] = {"name",   "event",   "pattern",  "keyword", "starts",  "set", "units",
                                        "better", "columns", "continue", "guard",   "general", NULL};
static const char *const pass_file_keys[] = {"kind", "side", NULL};

static bool check_field(const struct rule *rule, enum event_kind event, const cJSON *where, const char *name,
                        struct error *error)
{
    strings valid = {0};
    bool found = strcmp(event_fields[event], "*") == 0;
    for (struct slice rest = slice_of(event_fields[event]), word; !found && (word = slice_next_word(&rest)).length;) {
        found = slice_is(word, name);
        vec_push(&valid, mem_strndup(word.data, word.length));
    }
    vec_push(&valid, NULL);
    if (!found && valid.items[0])
        yaml_mistake(error, rule->file, where, "a %s event has no field \"%.80s\"; the nearest valid one is \"%s\"",
                     event_names[event], name, text_nearest(name, (const char *const *)valid.items));
    else if (!found)
        yaml_mistake(error, rule->file, where, "a %s event takes no fields. Remove \"%.80s\".", event_names[event],
                     name);
    strings_free(&valid);
    return found;
}

static bool read_pattern(struct rule *rule, bool own, struct error *error)
{
    const cJSON *pattern = json_at(rule->source, "pattern");
    if (!cJSON_IsString(pattern))
        return yaml_mistake(error, rule->file, pattern ? pattern : rule->source,
                            "a rule needs a `pattern`, in single quotes");
    rule->users_own = own;
    /* Most compiled-in rules never meet their keyword, and the tests have checked them all. */
    if (!own && rule->event != EVENT_metric)
        return true;
    if (!rule_compile(rule, error))
        return yaml_mistake(error, rule->file, pattern, "%s", error->message);
    for (unsigned at = 0, count = regex_name_count(rule->regex), number; at < count; at++)
        if (!check_field(rule, rule->event, pattern, regex_name(rule->regex, at, &number), error))
            return false;
    return true;
}

static const char *const *choices_for(enum event_kind event, int field)
{
    if (field == FIELD_role)
        return fault_role_names;
    if (field != FIELD_kind)
        return NULL;
    return event == EVENT_pass      ? pass_kind_names
           : event == EVENT_failure ? failure_kind_names
           : event == EVENT_note    ? note_kind_names
           : event == EVENT_stage   ? stage_kind_names
                                    : NULL;
}

/* Requires that `key`, if present, maps names to strings. A number is turned into its text. */
static bool check_words(const char *file, const cJSON *owner, const char *key, struct error *error)
{
    cJSON *map = json_at(owner, key), *entry;
    if (map && !cJSON_IsObject(map))
        return yaml_mistake(error, file, map, "`%s` takes `name: value` pairs", key);
    cJSON_ArrayForEach (entry, map) {
        if (cJSON_IsNumber(entry)) {
            entry->valuestring = mem_printf("%.15g", entry->valuedouble);
            entry->type = cJSON_String;
        }
        if (!cJSON_IsString(entry))
            return yaml_mistake(error, file, entry, "\"%.80s\" must be text. Put its value in quotes.", entry->string);
    }
    return true;
}

static bool read_constants(struct rule *rule, struct error *error)
{
    const cJSON *entry;
    if (!check_words(rule->file, rule->source, "set", error) ||
        !check_words(rule->file, rule->source, "units", error) ||
        !check_words(rule->file, rule->source, "better", error) ||
        !check_words(rule->file, rule->source, "columns", error))
        return false;
    cJSON_ArrayForEach (entry, json_at(rule->source, "columns"))
        if (!check_field(rule, EVENT_neff, entry, entry->valuestring, error))
            return false;
    cJSON_ArrayForEach (entry, json_at(rule->source, "set")) {
        int field = field_find(entry->string);
        const char *const *choices = choices_for(rule->event, field);
        if (!check_field(rule, rule->event, entry, entry->string, error) ||
            (choices && yaml_choice(rule->file, entry, choices, error) < 0))
            return false;
        if (field < 0)
            return yaml_check_keys(rule->file, json_at(rule->source, "set"), field_names, error);
        rule->constants = rule->constants ? rule->constants : mem_array(FIELDS, sizeof *rule->constants);
        rule->constants[field] = entry->valuestring;
    }
    return true;
}

/* Adds the words under `key`, one or a list, and counts them. */
static bool read_keywords(struct rules *rules, const struct rule *rule, const char *key, int *count,
                          struct error *error)
{
    const cJSON *given = json_at(rule->source, key);
    bool list = cJSON_IsArray(given);
    for (const cJSON *word = list ? given->child : given; word; word = list ? word->next : NULL) {
        if (!*json_text_or(word, "", "") || ++*count > RULE_MAX_KEYWORDS)
            return yaml_mistake(error, rule->file, word, "`%s` takes text in quotes, or a list of up to %d", key,
                                RULE_MAX_KEYWORDS);
        keywords_add(rule->general ? rules->general_keywords : rules->keywords, word->valuestring,
                     strcmp(key, "starts") == 0, (unsigned)(rule - rules->all.items));
    }
    return true;
}

/* A metric rule that could never yield a point, or a unit that would never be used, is a mistake. */
static bool check_metric(const struct rule *rule, struct error *error)
{
    const cJSON *pattern = json_at(rule->source, "pattern"), *units = json_at(rule->source, "units");
    VEC(const char *) names = {0};
    const cJSON *better = json_at(rule->source, "better"), *entry;
    if (rule->event != EVENT_metric && rule->event != EVENT_step && rule->event != EVENT_result)
        return (!units && !better) ||
               yaml_mistake(error, rule->file, units ? units : better,
                            "only a metric event takes `%s`, or a step or a result", units ? "units" : "better");
    cJSON_ArrayForEach (entry, better)
        if (!text_equal(entry->valuestring, "higher") && !text_equal(entry->valuestring, "lower"))
            return yaml_mistake(error, rule->file, entry, "`better` must say higher or lower for %.80s", entry->string);
    if (rule->event != EVENT_metric)
        return true;
    if (rule->groups[FIELD_name] || rule_constant(rule, FIELD_name))
        return rule->groups[FIELD_value] || rule_constant(rule, FIELD_value) ||
               yaml_mistake(error, rule->file, pattern, "a metric with a `name` needs a group (?<value>...) too");
    for (unsigned at = 0, number; at < regex_name_count(rule->regex); at++)
        if (!rule_group_is_label(rule, regex_name(rule->regex, at, &number)))
            vec_push(&names, regex_name(rule->regex, at, &number));
    vec_push(&names, NULL);
    bool ok = names.items[0] ? (!units || yaml_check_keys(rule->file, units, names.items, error)) &&
                                   (!better || yaml_check_keys(rule->file, better, names.items, error))
                             : yaml_mistake(error, rule->file, pattern,
                                            "a metric's pattern needs a named group, such as (?<loss>\\S+)");
    vec_free(&names);
    return ok;
}

static bool check_name(const char *path, const cJSON *owner, struct error *error)
{
    const cJSON *name = json_at(owner, "name");
    return !name || *json_text_or(name, "", "") ||
           yaml_mistake(error, path, name, "a name must be text. Put it in quotes.");
}

static const struct rule *rule_named(const struct rules *rules, const char *name)
{
    vec_each (rule, &rules->all)
        if (name && text_equal(rule->name, name))
            return rule;
    return NULL;
}

static bool read_rule(struct rules *rules, const char *path, const cJSON *file, const cJSON *source, bool own,
                      struct error *error)
{
    if (!yaml_check_keys(path, source, rule_keys, error) || !check_name(path, source, error))
        return false;
    const cJSON *event = json_at(source, "event"), *continues = json_at(source, "continue");
    const cJSON *general = json_at(source, "general");
    if (!event)
        return yaml_mistake(error, path, source, "a rule needs an `event`, such as metric, phase or failure");
    if (continues && !cJSON_IsBool(continues))
        return yaml_mistake(error, path, continues, "continue must be true or false");
    if (json_at(source, "guard") && !cJSON_IsBool(json_at(source, "guard")))
        return yaml_mistake(error, path, json_at(source, "guard"), "guard must be true or false");
    if (general && (!cJSON_IsBool(general) || !(json_at(source, "keyword") || json_at(source, "starts"))))
        return yaml_mistake(error, path, general,
                            "general must be true or false, in a rule with `keyword` or `starts`");
    int kind = yaml_choice(path, event, event_names, error), keywords = 0;
    if (kind < 0)
        return false;
    const struct rule *stronger = rule_named(rules, json_text(source, "name"));
    if (stronger && stronger->file == path)
        return yaml_mistake(error, path, json_at(source, "name"), "the rule at line %d has this name too. Rename one.",
                            yaml_line(stronger->source));
    if (stronger)
        return true;
    size_t number = rules->all.count;
    if (number == RULES_MAX)
        return yaml_mistake(error, path, source, "past the limit of %d rules in all formats together. Use fewer.",
                            RULES_MAX);
    struct rule *rule = vec_add(&rules->all);
    *rule = (struct rule){.name = json_text(source, "name"),
                          .format = json_text_or(file, "name", file_base_name(path)),
                          .file = path,
                          .source = source,
                          .event = (enum event_kind)kind,
                          .general = cJSON_IsTrue(general),
                          .continues = cJSON_IsTrue(continues)};
    if (!read_pattern(rule, own, error) || !read_constants(rule, error) || !check_metric(rule, error) ||
        !read_keywords(rules, rule, "keyword", &keywords, error) ||
        !read_keywords(rules, rule, "starts", &keywords, error))
        return false;
    bool is_guard = cJSON_IsTrue(json_at(source, "guard"));
    if (!keywords || is_guard) {
        rules->always[number / 64] |= (uint64_t)1 << number % 64;
        rules->any_always |= !is_guard;
    }
    if (rule->event != EVENT_chatter)
        rules->telling[number / 64] |= (uint64_t)1 << number % 64;
    return true;
}

static bool check_pass_files(const char *path, const cJSON *files, struct error *error)
{
    const cJSON *entry;
    if (files && !cJSON_IsObject(files))
        return yaml_mistake(error, path, files, "`files` maps names to passes, as in `clean.txt: {kind: clean}`");
    cJSON_ArrayForEach (entry, files)
        if (!yaml_check_keys(path, entry, pass_file_keys, error) ||
            (json_at(entry, "kind") && yaml_choice(path, json_at(entry, "kind"), pass_kind_names, error) < 0))
            return false;
    return true;
}

static bool check_objective(const char *path, const cJSON *objective, struct error *error)
{
    static const char *const keys[] = {"metric", "better", NULL}, *const ways[] = {"higher", "lower", NULL};
    if (objective && !*json_text_or(objective, "metric", ""))
        return yaml_mistake(error, path, objective,
                            "`objective` names a metric, as in `{metric: loss, better: lower}`");
    return !objective ||
           (yaml_check_keys(path, objective, keys, error) &&
            (!json_at(objective, "better") || yaml_choice(path, json_at(objective, "better"), ways, error) >= 0));
}

/* Takes the tree, which is NULL if it could not be read. */
static bool read_format(struct rules *rules, const char *given_path, cJSON *file, bool own, struct error *error)
{
    const cJSON *list = json_at(file, "rules"), *source;
    if (!file)
        return false;
    vec_push(&rules->files, file);
    char *path = mem_strdup(given_path);
    vec_push(&rules->paths, path);
    if (!yaml_check_keys(path, file, file_keys, error) || !check_name(path, file, error) ||
        !check_pass_files(path, json_at(file, "files"), error) ||
        !check_objective(path, json_at(file, "objective"), error))
        return false;
    if (!cJSON_IsArray(list) && (list || !json_at(file, "objective")))
        return yaml_mistake(error, path, list, "a format needs `rules:`, a list. See rftop-formats(5).");
    cJSON_ArrayForEach (source, list)
        if (!read_rule(rules, path, file, source, own, error))
            return false;
    return true;
}

static bool read_built_in(struct rules *rules, const struct embedded_file *file, struct error *error)
{
    return read_format(rules, file_base_name(file->path), yaml_parse(file->path, file->text, file->length, error),
                       false, error);
}

struct rules *rules_load(const strings *user_files, struct error *error)
{
    struct rules *rules = mem_alloc(sizeof *rules);
    bool ok = true;
    rules->keywords = keywords_new();
    rules->general_keywords = keywords_new();
    for (size_t left = user_files ? user_files->count : 0; ok && left; left--)
        ok =
            read_format(rules, user_files->items[left - 1], yaml_load(user_files->items[left - 1], error), true, error);
    for (const struct embedded_file *file = embedded_files; ok && file->path; file++)
        if (text_starts(file->path, BUILT_IN) && !text_equal(file->path, MAIN_FORMAT) &&
            !text_equal(file->path, LAST_FORMAT))
            ok = read_built_in(rules, file, error);
    if (ok && read_built_in(rules, embedded_find(MAIN_FORMAT), error) &&
        read_built_in(rules, embedded_find(LAST_FORMAT), error))
        return rules;
    rules_free(rules);
    return NULL;
}
