#include "action/check/check_rules.h"

#include "action/manifest/manifest.h"
#include "base/embedded.h"
#include "base/yaml.h"

#define RULES_FILE "src/action/check/check.yaml"

const char *const check_level_names[] = {"off", "warning", "error", NULL};
static const char *const clause_names[] = {"when",        "unless", "unless-anywhere", "unless-later", "settled-by",
                                           "only-before", NULL};

/* The file's named parts become subroutines that any pattern may call. */
static struct regex *compile(const struct check_rules *rules, const cJSON *pattern, struct error *error)
{
    struct buf whole = {0};
    const cJSON *part;
    buf_printf(&whole, "(?:%s)(?(DEFINE)", json_text_or(pattern, "", ""));
    cJSON_ArrayForEach (part, json_at(rules->tree, "parts"))
        if (strstr(json_text_or(pattern, "", ""), part->string))
            buf_printf(&whole, "(?<%s>%s)", part->string, json_text_or(part, "", ""));
    buf_add_char(&whole, ')');
    struct regex *regex = regex_compile(whole.data, 0, error);
    if (!regex)
        error_prefix(error, RULES_FILE ":%d", yaml_line(pattern));
    buf_free(&whole);
    return regex;
}

static bool read_case(struct check_rules *rules, const cJSON *given, struct error *error)
{
    struct check_case *added = vec_add(&rules->cases);
    added->rule = rules->rules.count - 1;
    if (!yaml_check_keys(RULES_FILE, given, clause_names, error))
        return false;
    for (int clause = 0; clause < CLAUSE_KINDS; clause++) {
        const cJSON *facts = json_at(given, clause_names[clause]);
        if ((facts || clause == CLAUSE_WHEN) && !yaml_check_keys(RULES_FILE, facts, fact_names, error))
            return false;
        for (int kind = 0; kind < FACT_KINDS; kind++) {
            const cJSON *pattern = json_at(facts, fact_names[kind]);
            if (pattern && !(added->patterns[clause][kind] = compile(rules, pattern, error)))
                return false;
            if (pattern && clause == CLAUSE_WHEN && pattern == cJSON_GetArrayItem(facts, 0))
                added->first = (enum fact_kind)kind;
        }
    }
    return true;
}

static bool read_level(const char *file, const cJSON *value, struct check_rule *rule, struct error *error)
{
    int level = yaml_choice(file, value, check_level_names, error);
    if (level >= 0)
        rule->level = (enum check_level)level;
    return level >= 0;
}

static bool read_rule(struct check_rules *rules, const cJSON *given, struct error *error)
{
    static const char *const keys[] = {"level", "reason", "fix", "differs-from", "group", "once", "cases", NULL};
    struct check_rule rule = {.id = given->string,
                              .reason = json_text_or(given, "reason", ""),
                              .fix = json_text_or(given, "fix", ""),
                              .differs_from = json_text(given, "differs-from"),
                              .group = json_text(given, "group"),
                              .once = json_true(given, "once")};
    const cJSON *each;
    if (!yaml_check_keys(RULES_FILE, given, keys, error) ||
        !read_level(RULES_FILE, json_at(given, "level"), &rule, error))
        return false;
    vec_push(&rules->rules, rule);
    cJSON_ArrayForEach (each, json_at(given, "cases"))
        if (!read_case(rules, each, error))
            return false;
    return true;
}

static bool override_levels(struct check_rules *rules, const char *file, const cJSON *levels, struct error *error)
{
    const char **ids = mem_array(rules->rules.count + 1, sizeof *ids);
    for (size_t at = 0; at < rules->rules.count; at++)
        ids[at] = rules->rules.items[at].id;
    bool ok = yaml_check_keys(file, levels, ids, error);
    free(ids);
    vec_each (rule, &rules->rules)
        if (ok && json_at(levels, rule->id))
            ok = read_level(file, json_at(levels, rule->id), rule, error);
    return ok;
}

static bool override_reference(struct check_rules *rules, const char *file, const cJSON *reference, struct error *error)
{
    static const char *const keys[] = {"claim", "cpu", "memory", NULL};
    const cJSON *value;
    if (!yaml_check_keys(file, reference, keys, error))
        return false;
    rules->own_reference = reference;
    cJSON_ArrayForEach (value, reference) {
        bool named = text_equal(value->string, "claim");
        char *text = cJSON_IsString(value) ? mem_strdup(value->valuestring) : cJSON_PrintUnformatted(value);
        bool valid = named ? cJSON_IsString(value) : quantity_parse(text) > 0;
        json_set(rules->reference, value->string, cJSON_CreateString(text));
        free(text);
        if (!valid)
            return yaml_mistake(error, file, value, "%s must be %s", value->string,
                                named ? "a name, such as m-trn2" : "a quantity, such as 24 or 256Gi");
    }
    return true;
}

static bool override(struct check_rules *rules, const struct settings *settings, struct error *error)
{
    static const char *const keys[] = {"levels", "reference", NULL};
    const cJSON *section = json_at(settings->config, "check");
    const cJSON *levels = json_at(section, "levels"), *reference = json_at(section, "reference");
    const char *file = settings->config_path;
    return !section || cJSON_IsNull(section) ||
           (yaml_check_keys(file, section, keys, error) &&
            (!levels || cJSON_IsNull(levels) || override_levels(rules, file, levels, error)) &&
            (!reference || cJSON_IsNull(reference) || override_reference(rules, file, reference, error)));
}

bool check_rules_load(struct check_rules *rules, const struct settings *settings, struct error *error)
{
    const struct embedded_file *file = embedded_find(RULES_FILE);
    const cJSON *rule;
    *rules = (struct check_rules){.tree = yaml_parse(RULES_FILE, file->text, file->length, error)};
    rules->reference = json_at(rules->tree, "reference");
    if (!rules->tree || !(rules->banner = compile(rules, json_at(rules->tree, "banner"), error)))
        return false;
    cJSON_ArrayForEach (rule, json_at(rules->tree, "rules"))
        if (!read_rule(rules, rule, error))
            return false;
    return override(rules, settings, error);
}

void check_rules_free(struct check_rules *rules)
{
    vec_each (each, &rules->cases)
        for (int clause = 0; clause < CLAUSE_KINDS; clause++)
            for (int kind = 0; kind < FACT_KINDS; kind++)
                regex_free(each->patterns[clause][kind]);
    vec_free(&rules->cases);
    vec_free(&rules->rules);
    regex_free(rules->banner);
    cJSON_Delete(rules->tree);
    *rules = (struct check_rules){0};
}
