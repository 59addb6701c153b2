#include "analysis/causes.h"

#include <math.h>

#include "base/embedded.h"
#include "base/yaml.h"

enum holds { HOLDS, FAILS, CANNOT_TELL };

static const cJSON *rules(void)
{
    static cJSON *tree;
    const struct embedded_file *file = tree ? NULL : embedded_find("src/analysis/causes.yaml");
    if (file)
        tree = yaml_parse(file->path, file->text, file->length, &(struct error){0});
    return tree;
}

/* A condition's first key is its comparison. */
static enum holds test(const struct ranked_neff *row, const cJSON *rule, const cJSON *thresholds, struct cause *cause)
{
    const cJSON *condition;
    enum holds holds = HOLDS;
    cJSON_ArrayForEach (condition, json_at(rule, "when")) {
        const struct neff_figure *figure = neff_figure_named(condition->string);
        const cJSON *given = json_at(thresholds, condition->string), *built_in = condition->child;
        struct cause_evidence seen = {figure, built_in->string, figure->value(row),
                                      json_number(given ? given : built_in, "")};
        if (isnan(seen.value)) {
            holds = json_true(condition, "if-known") ? holds : CANNOT_TELL;
            continue;
        }
        if (text_equal(seen.comparison, "below")   ? seen.value >= seen.threshold
            : text_equal(seen.comparison, "above") ? seen.value <= seen.threshold
                                                   : seen.value < seen.threshold)
            return FAILS;
        if (cause->evidence_count < MOST_CONDITIONS)
            cause->evidence[cause->evidence_count++] = seen;
    }
    return holds;
}

void neff_causes(const struct ranked_neff *row, const cJSON *config, struct causes *causes)
{
    const cJSON *rule, *thresholds = json_at(config, "causes");
    causes->count = causes->untested_count = 0;
    cJSON_ArrayForEach (rule, json_at(rules(), "causes")) {
        if (causes->count + causes->untested_count == MOST_CAUSES)
            break;
        struct cause *cause = &causes->items[causes->count];
        cause->evidence_count = 0;
        enum holds holds = test(row, rule, json_at(thresholds, rule->string), cause);
        if (holds == CANNOT_TELL)
            causes->untested[causes->untested_count++] = rule->string;
        if (holds != HOLDS)
            continue;
        cause->name = rule->string;
        cause->means = json_text(rule, "means");
        cause->fix = json_text(rule, "fix");
        cause->safe = json_true(rule, "safe");
        causes->count++;
    }
}

struct kernel_kind neff_kernel_kind(const struct ranked_neff *row)
{
    const cJSON *rule;
    cJSON_ArrayForEach (rule, json_at(rules(), "kinds"))
        if (row->profiled && test(row, rule, NULL, &(struct cause){0}) == HOLDS)
            return (struct kernel_kind){json_text(rule, "kind"), json_text(rule, "fix")};
    return (struct kernel_kind){0};
}

/* Requires a mapping with no key that the built-in one lacks. */
static bool check_like(const char *path, const cJSON *mapping, const cJSON *built_in, struct error *error)
{
    const char *keys[MOST_CAUSES + 1] = {0};
    const cJSON *each;
    size_t count = 0;
    cJSON_ArrayForEach (each, built_in)
        if (count < MOST_CAUSES)
            keys[count++] = each->string;
    return yaml_check_keys(path, mapping, keys, error);
}

bool causes_check_config(const char *path, const cJSON *config, struct error *error)
{
    const cJSON *section = json_at(config, "causes"), *cause, *threshold;
    if (!section || cJSON_IsNull(section))
        return true;
    const cJSON *built_in = json_at(rules(), "causes");
    if (!check_like(path, section, built_in, error))
        return false;
    cJSON_ArrayForEach (cause, section) {
        if (!check_like(path, cause, json_at(json_at(built_in, cause->string), "when"), error))
            return false;
        cJSON_ArrayForEach (threshold, cause)
            if (!cJSON_IsNumber(threshold))
                return yaml_mistake(error, path, threshold, "%s must be a number", threshold->string);
    }
    return true;
}
