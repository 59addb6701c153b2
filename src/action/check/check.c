#include "action/check/check.h"

#include <math.h>

#include "base/redact.h"

#define MOST_FOUND 200 /* bytes of a match that a reason quotes */

struct suspect {
    struct spot spot;
    char *found;
    bool settled;
};

/* What one case has met so far in one container. */
struct progress {
    VEC(struct suspect) suspects;
    bool cleared;
};

struct checker {
    const struct check_rules *rules;
    const struct check_subject *subject;
    struct progress *progress; /* for each case */
    struct buf banner;
    check_findings findings;
};

static struct slice fact_text(const struct step *step, enum fact_kind kind)
{
    return (struct slice){buf_text(&step->facts[kind].text), step->facts[kind].text.length};
}

static bool has_clause(const struct check_case *each, enum check_clause clause)
{
    for (enum fact_kind kind = 0; kind < FACT_KINDS; kind++)
        if (each->patterns[clause][kind])
            return true;
    return false;
}

static bool matches_all(const struct check_case *each, enum check_clause clause, const struct step *step)
{
    for (enum fact_kind kind = 0; kind < FACT_KINDS; kind++)
        if (each->patterns[clause][kind] && !regex_matches(each->patterns[clause][kind], fact_text(step, kind)))
            return false;
    return has_clause(each, clause);
}

static bool matches_any(const struct check_case *each, enum check_clause clause, const struct step *step)
{
    for (enum fact_kind kind = 0; kind < FACT_KINDS; kind++)
        if (each->patterns[clause][kind] && regex_matches(each->patterns[clause][kind], fact_text(step, kind)))
            return true;
    return false;
}

static const char *expected_value(const struct checker *checker, const struct check_rule *rule)
{
    if (text_equal(rule->differs_from, "branch"))
        return checker->subject->branch ? checker->subject->branch : "";
    return rule->differs_from ? json_text_or(checker->rules->reference, rule->differs_from, "") : "";
}

static bool as_expected(const struct checker *checker, const struct check_rule *rule, const char *found)
{
    const char *expected = expected_value(checker, rule);
    bool quantity = text_equal(rule->differs_from, "cpu") || text_equal(rule->differs_from, "memory");
    return rule->differs_from && (!*expected || text_equal(found, expected) ||
                                  (quantity && fabs(quantity_parse(found) - quantity_parse(expected)) < 1e-6));
}

static void suspect(struct checker *checker, const struct check_case *each, struct progress *progress,
                    const struct step *step)
{
    const struct check_rule *rule = &checker->rules->rules.items[each->rule];
    const struct regex *pattern = each->patterns[CLAUSE_WHEN][each->first];
    struct slice found = regex_named(pattern, "found").data ? regex_named(pattern, "found") : regex_group(pattern, 0);
    struct spot spot = step_spot(step, each->first, (size_t)(found.data - fact_text(step, each->first).data));
    char *text = mem_strndup(found.data, found.length);
    bool known = progress->suspects.count >= CHECK_MAX_FINDINGS || as_expected(checker, rule, text);
    vec_each (earlier, &progress->suspects)
        known |= rule->differs_from && text_equal(earlier->found, text);
    if (known)
        free(text);
    else
        vec_push(&progress->suspects, (struct suspect){spot, text, false});
}

static void describe_found(const struct progress *progress, struct step *step)
{
    struct buf *found = &step->facts[FACT_FOUND].text;
    buf_truncate(found, 0);
    vec_each (earlier, &progress->suspects)
        buf_printf(found, "%.*s\n", MOST_FOUND, earlier->found);
    buf_add_text(found, fact_text(step, FACT_COMMAND).data);
}

static void advance(struct checker *checker, const struct check_case *each, struct progress *progress,
                    struct step *step)
{
    if (each->patterns[CLAUSE_UNLESS_ANYWHERE][FACT_FOUND] || each->patterns[CLAUSE_ONLY_BEFORE][FACT_FOUND])
        describe_found(progress, step);
    progress->cleared |= matches_any(each, CLAUSE_UNLESS_ANYWHERE, step);
    bool waiting = progress->suspects.count && !progress->suspects.items[progress->suspects.count - 1].settled;
    if (waiting && (matches_all(each, CLAUSE_SETTLED_BY, step) || matches_all(each, CLAUSE_ONLY_BEFORE, step)))
        vec_each (earlier, &progress->suspects)
            earlier->settled = true;
    if (waiting && matches_all(each, CLAUSE_UNLESS_LATER, step))
        while (progress->suspects.count && !progress->suspects.items[progress->suspects.count - 1].settled)
            free(progress->suspects.items[--progress->suspects.count].found);
    if (matches_all(each, CLAUSE_WHEN, step) && !matches_any(each, CLAUSE_UNLESS, step)) {
        suspect(checker, each, progress, step);
        /* As in `NAME=1 torchrun`, where one step both sets and uses. */
        if (matches_all(each, CLAUSE_SETTLED_BY, step))
            vec_each (earlier, &progress->suspects)
                earlier->settled = true;
    }
}

static void visit(void *context, struct step *step)
{
    struct checker *checker = context;
    if (regex_matches(checker->rules->banner, fact_text(step, FACT_COMMAND))) {
        buf_truncate(&checker->banner, 0);
        buf_printf(&checker->banner, "%.*s", MOST_FOUND, fact_text(step, FACT_COMMAND).data);
    }
    buf_add_text(&step->facts[FACT_BANNER].text, buf_text(&checker->banner));
    for (size_t at = 0; at < checker->rules->cases.count; at++) {
        const struct check_case *each = &checker->rules->cases.items[at];
        const struct check_rule *rule = &checker->rules->rules.items[each->rule];
        if (rule->level != CHECK_OFF && !checker->progress[at].cleared)
            advance(checker, each, &checker->progress[at], step);
    }
}

/* Visits one fact of the spec, as KEY=VALUE. */
static void visit_spec(struct checker *checker, const char *key, const cJSON *value, const cJSON *place)
{
    struct step step = {.spot = {value ? value : place}};
    char *text = !value                  ? mem_strdup("none")
                 : cJSON_IsString(value) ? mem_strdup(value->valuestring)
                                         : cJSON_PrintUnformatted(value);
    buf_printf(&step.facts[FACT_SPEC].text, "%s=%s", key, text);
    if (json_at(checker->rules->own_reference, key))
        buf_add_text(&step.facts[FACT_STATE].text, "configured");
    visit(checker, &step);
    step_free(&step);
    free(text);
}

static void visit_resources(struct checker *checker, const cJSON *container)
{
    static const char *const keys[] = {"cpu", "memory"};
    const cJSON *resources = json_at(container, "resources"), *place = resources ? resources : container, *claim;
    if (!cJSON_GetArraySize(json_at(resources, "claims")))
        visit_spec(checker, "claim", NULL, place);
    cJSON_ArrayForEach (claim, json_at(resources, "claims"))
        visit_spec(checker, "claim", manifest_claim(checker->subject->job, json_text(claim, "name")), claim);
    for (size_t at = 0; at < COUNT_OF(keys); at++) {
        const cJSON *request = json_at(json_at(resources, "requests"), keys[at]);
        const cJSON *limit = json_at(json_at(resources, "limits"), keys[at]);
        if (request || !limit)
            visit_spec(checker, keys[at], request, place);
        if (limit)
            visit_spec(checker, keys[at], limit, place);
    }
}

static void visit_env(struct checker *checker, const cJSON *container)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_at(container, "env")) {
        const cJSON *value = json_at(entry, "value");
        if (value && !cJSON_IsString(value) && !cJSON_IsNull(value))
            visit_spec(checker, "not-text", json_at(entry, "name"), entry);
    }
    cJSON_ArrayForEach (entry, json_at(container, "envFrom"))
        if (json_at(entry, "configMapRef"))
            visit_spec(checker, "env-from", json_at(entry, "configMapRef.name"), entry);
}

static void add_value(struct buf *out, const cJSON *job, const char *value)
{
    struct buf safe = {0};
    manifest_add_safe(&safe, job, value);
    text_add_safe(out, buf_text(&safe), MIN_OF(safe.length, MOST_FOUND));
    buf_free(&safe);
}

static char *fill_in(const struct checker *checker, const struct check_rule *rule, const char *text, const char *found)
{
    struct buf filled = {0};
    while (*text) {
        const char *value = text_starts(text, "{found}")      ? found
                            : text_starts(text, "{expected}") ? expected_value(checker, rule)
                                                              : NULL;
        if (value)
            add_value(&filled, checker->subject->job, value);
        else
            buf_add_char(&filled, *text);
        text += value ? strcspn(text, "}") + 1 : 1;
    }
    return buf_take(&filled);
}

static void add_finding(struct checker *checker, const struct check_rule *rule, const struct suspect *suspect)
{
    struct spot spot = suspect->spot;
    struct check_finding finding = {.rule = rule,
                                    .line = manifest_line(checker->subject->manifest, spot.value, spot.line)};
    /* A member of an object has a name; an item of `command` or `args` has none. */
    finding.script_line = cJSON_IsString(spot.value) && !spot.value->string ? spot.line + 1 : 0;
    vec_each (earlier, &checker->findings)
        if (earlier->rule == rule && earlier->line == finding.line && earlier->script_line == finding.script_line &&
            (finding.script_line || finding.line))
            return;
    finding.reason = fill_in(checker, rule, rule->reason, suspect->found);
    finding.fix = fill_in(checker, rule, rule->fix, suspect->found);
    vec_push(&checker->findings, finding);
}

static void check_container(struct checker *checker, const cJSON *container)
{
    const struct check_rules *rules = checker->rules;
    checker->progress = mem_array(rules->cases.count, sizeof *checker->progress);
    if (container == checker->subject->container)
        visit_resources(checker, container);
    visit_env(checker, container);
    if (!script_walk(container, visit, checker))
        visit_spec(checker, "too-large", json_at(container, "name"), container);
    for (size_t at = 0; at < rules->cases.count; at++) {
        const struct check_case *each = &rules->cases.items[at];
        struct progress *progress = &checker->progress[at];
        vec_each (suspect, &progress->suspects) {
            if (!progress->cleared && (suspect->settled || !has_clause(each, CLAUSE_ONLY_BEFORE)))
                add_finding(checker, &rules->rules.items[each->rule], suspect);
            free(suspect->found);
        }
        vec_free(&progress->suspects);
    }
    free(checker->progress);
    buf_free(&checker->banner);
}

static int compare_findings(const void *left, const void *right)
{
    const struct check_finding *a = left, *b = right;
    return a->line != b->line                 ? a->line - b->line
           : a->script_line != b->script_line ? a->script_line - b->script_line
           : a->rule != b->rule               ? (int)(a->rule - b->rule)
                                              : strcmp(a->reason, b->reason);
}

/* Folds a later finding into an earlier one of the same cause, if it is. */
static bool absorb(struct check_finding *first, const struct check_finding *later)
{
    if (first->rule == later->rule && first->rule->once)
        return text_equal(first->reason, later->reason);
    if (!first->rule->group || !text_equal(first->rule->group, later->rule->group))
        return false;
    if (!strstr(first->reason, later->reason)) {
        char *both = mem_printf("%s; %s", first->reason, later->reason);
        free(first->reason);
        first->reason = both;
    }
    if (later->rule->level > first->rule->level)
        first->rule = later->rule;
    return true;
}

static void merge_causes(check_findings *list)
{
    for (size_t first = 0; first < list->count; first++)
        for (size_t later = first + 1; later < list->count; later++)
            if (absorb(&list->items[first], &list->items[later])) {
                free(list->items[later].reason);
                free(list->items[later].fix);
                vec_remove(list, later);
                later--;
            }
}

check_findings check_job(const struct check_rules *rules, const struct check_subject *subject)
{
    struct checker checker = {.rules = rules, .subject = subject};
    const cJSON *container;
    cJSON_ArrayForEach (container, json_at(subject->job, "spec.template.spec.initContainers"))
        check_container(&checker, container);
    cJSON_ArrayForEach (container, json_at(subject->job, "spec.template.spec.containers"))
        check_container(&checker, container);
    vec_sort(&checker.findings, compare_findings);
    merge_causes(&checker.findings);
    return checker.findings;
}

void check_findings_free(check_findings *list)
{
    vec_each (finding, list) {
        free(finding->reason);
        free(finding->fix);
    }
    vec_free(list);
}

size_t check_findings_count(const check_findings *list, enum check_level level)
{
    size_t count = 0;
    vec_each (finding, list)
        count += finding->rule->level == level;
    return count;
}

void check_add_place(struct buf *out, const struct manifest *manifest, const struct check_finding *finding)
{
    redact_add_safe(out, slice_of(manifest->origin));
    if (finding->line)
        buf_printf(out, ":%d", finding->line);
    else if (finding->script_line)
        buf_printf(out, ", script line %d", finding->script_line);
}

void check_findings_print(const check_findings *list, const struct manifest *manifest, FILE *out)
{
    vec_each (finding, list) {
        struct buf place = {0};
        check_add_place(&place, manifest, finding);
        fprintf(out, "%s: %s: %s [%s]\n    fix: %s\n", buf_text(&place), check_level_names[finding->rule->level],
                finding->reason, finding->rule->id, finding->fix);
        buf_free(&place);
    }
}
