#include "parse/rules.h"

#include "base/redact.h"

enum { COSTLY_LINES_ALLOWED = 20 };

bool rule_compile(struct rule *rule, struct error *error)
{
    rule->regex = regex_compile(json_text(rule->source, "pattern"), rule->users_own ? REGEX_UNTRUSTED : 0, error);
    for (unsigned at = 0, count = rule->regex ? regex_name_count(rule->regex) : 0, number; at < count; at++) {
        int field = field_find(regex_name(rule->regex, at, &number));
        if (field >= 0)
            rule->groups[field] = rule->groups[field] ? SEVERAL_GROUPS : (uint8_t)MIN_OF(number, SEVERAL_GROUPS);
    }
    return rule->regex;
}

static bool try_rule(struct rules *rules, struct rule *rule, struct slice text)
{
    if (!rule->regex && !rule_compile(rule, &(struct error){0}))
        return false;
    enum regex_result result = rule->too_costly ? REGEX_NO_MATCH : regex_search(rule->regex, text, 0);
    /* Each try is bounded, but a runaway pattern tried on every line would still make a load crawl. The
     * compiled-in ones stay on, so that no log can disable them. */
    if (result == REGEX_TOO_COSTLY && rule->users_own && ++rule->costly_lines == COSTLY_LINES_ALLOWED) {
        rule->too_costly = true;
        rules->switched_off = rule;
    }
    return result == REGEX_MATCH;
}

static bool try_candidates(struct rules *rules, struct line *line, const uint64_t *candidates, event_handler *handler,
                           void *context)
{
    size_t words = (rules->all.count + 63) / 64;
    bool matched = false;
    line->text = redact(line->text, &rules->masked);
    for (size_t word = 0; word < words; word++)
        for (uint64_t left = candidates[word]; left; left &= left - 1) {
            struct rule *rule = &rules->all.items[word * 64 + (size_t)__builtin_ctzll(left)];
            if (!try_rule(rules, rule, line->text))
                continue;
            handler(context, &(struct event){rule, line});
            if (!rule->continues)
                return true;
            matched = true;
        }
    return matched;
}

bool rules_weigh(const struct rules *rules, uint64_t *candidates)
{
    uint64_t telling = 0;
    for (size_t word = 0; word * 64 < rules->all.count; word++) {
        telling |= candidates[word] & rules->telling[word];
        candidates[word] |= rules->always[word];
    }
    return telling || rules->any_always;
}

bool rules_match(struct rules *rules, struct line *line, struct keyword_finds *finds, bool with_chatter,
                 event_handler *handler, void *context)
{
    uint64_t candidates[RULES_MAX / 64] = {0};
    return (keywords_scan(rules->keywords, line->text, finds, candidates) || rules->any_always) &&
           (rules_weigh(rules, candidates) || with_chatter) &&
           try_candidates(rules, line, candidates, handler, context);
}

bool rules_replay(struct rules *rules, const struct line *line, const struct rule_match *match, event_handler *handler,
                  void *context)
{
    struct rule *rule = &rules->all.items[match->rule];
    if (!rule->regex && !rule_compile(rule, &(struct error){0}))
        return false;
    regex_restore(rule->regex, line->text, &match->groups);
    handler(context, &(struct event){rule, line});
    return true;
}

bool rules_match_general(struct rules *rules, struct line *line, event_handler *handler, void *context)
{
    uint64_t candidates[RULES_MAX / 64] = {0};
    return keywords_scan(rules->general_keywords, line->text, NULL, candidates) &&
           try_candidates(rules, line, candidates, handler, context);
}

const cJSON *rules_file(const struct rules *rules, const char *name)
{
    const cJSON *found = NULL;
    vec_each (file, &rules->files)
        if (!found && name)
            found = cJSON_GetObjectItem(json_at(*file, "files"), name);
    return found;
}

void rules_file_names(const struct rules *rules, strings *names)
{
    const cJSON *entry;
    vec_each (file, &rules->files)
        cJSON_ArrayForEach (entry, json_at(*file, "files"))
            if (rules_file(rules, entry->string) == entry)
                strings_add(names, entry->string);
}

void rules_free(struct rules *rules)
{
    if (!rules)
        return;
    vec_each (rule, &rules->all) {
        regex_free(rule->regex);
        free(rule->constants);
    }
    vec_each (file, &rules->files)
        cJSON_Delete(*file);
    vec_free(&rules->all);
    vec_free(&rules->files);
    strings_free(&rules->paths);
    keywords_free(rules->keywords);
    keywords_free(rules->general_keywords);
    buf_free(&rules->masked);
    free(rules);
}
