#include <math.h>

#include "action/check/check.h"
#include "base/git.h"
#include "base/redact.h"
#include "cli/command.h"
#include "kube/pod.h"

static void add_line(cJSON *object, const char *name, int line)
{
    json_add_number(object, name, line ? (double)line : (double)NAN);
}

static void print_json(const check_findings *list, const struct manifest *manifest)
{
    cJSON *result = cJSON_CreateObject();
    json_add_number(result, "schema", 1);
    json_add_text(result, "file", manifest->origin);
    json_add_text(result, "job", json_text(manifest->job, "metadata.name"));
    json_add_number(result, "errors", (double)check_findings_count(list, CHECK_ERROR));
    json_add_number(result, "warnings", (double)check_findings_count(list, CHECK_WARNING));
    cJSON *items = cJSON_AddArrayToObject(result, "findings"), *others = cJSON_AddArrayToObject(result, "not_applied");
    vec_each (finding, list) {
        cJSON *item = json_append_object(items);
        json_add_text(item, "rule", finding->rule->id);
        json_add_text(item, "level", check_level_names[finding->rule->level]);
        add_line(item, "line", finding->line);
        add_line(item, "script_line", finding->script_line);
        json_add_text(item, "reason", finding->reason);
        json_add_text(item, "fix", finding->fix);
    }
    vec_each (other, &manifest->others)
        cJSON_AddItemToArray(others, cJSON_CreateString(*other));
    json_print(result, stdout);
    cJSON_Delete(result);
}

static void print_text(const check_findings *list, const struct manifest *manifest)
{
    size_t errors = check_findings_count(list, CHECK_ERROR), warnings = check_findings_count(list, CHECK_WARNING);
    struct buf text = {0}, safe = {0};
    check_findings_print(list, manifest, stdout);
    vec_each (other, &manifest->others)
        buf_printf(&text, "%s: not checked, and not applied by a launch: %s\n", manifest->origin, *other);
    buf_printf(&text, "%s: %zu error%s, %zu warning%s", manifest->origin, errors, errors == 1 ? "" : "s", warnings,
               warnings == 1 ? "" : "s");
    redact_add_safe(&safe, slice_of(text.data));
    puts(buf_text(&safe));
    buf_free(&safe);
    buf_free(&text);
}

static enum status check(struct invocation *invocation, const struct check_rules *rules,
                         const struct manifest *manifest, struct error *error)
{
    struct checkout checkout = checkout_wait(NULL);
    struct check_subject subject = {manifest, manifest->job, NULL, checkout.branch};
    subject.container = pod_container(json_at(manifest->job, "spec.template"), invocation->settings.container, error);
    if (!subject.container)
        return error->status;
    check_findings list = check_job(rules, &subject);
    if (text_equal(option_value(invocation, "output", "text"), "json"))
        print_json(&list, manifest);
    else
        print_text(&list, manifest);
    enum status status = check_findings_count(&list, CHECK_ERROR) ? STATUS_FAILED : STATUS_OK;
    check_findings_free(&list);
    return status;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    struct check_rules rules;
    struct manifest manifest = {0};
    bool loaded = check_rules_load(&rules, &invocation->settings, error) &&
                  manifest_load(&manifest, invocation->arguments.items[0], error);
    enum status status = loaded ? check(invocation, &rules, &manifest, error) : error->status;
    manifest_free(&manifest);
    check_rules_free(&rules);
    return status;
}

const struct command command_check = {
    .name = "check",
    .arguments = "MANIFEST",
    .summary = "look a Job's manifest over for mistakes that waste a run",
    .order = 70,
    .least_arguments = 1,
    .most_arguments = 1,
    .options = (const struct option_spec[]){{"output", 'o', "FORMAT", "text json", "how to print the findings"}, {0}},
    .run = run,
};
