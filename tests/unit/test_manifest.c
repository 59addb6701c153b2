#include "action/manifest/manifest.h"
#include "base/yaml.h"
#include "unit.h"

static cJSON *job_with(const char *container)
{
    char *text = mem_printf("{kind: Job, spec: {template: {spec: {containers: [{name: a, %s}]}}}}", container);
    cJSON *job = yaml_parse("job", text, strlen(text), &(struct error){0});
    assert_non_null(job);
    free(text);
    return job;
}

static void differs(const char *before, const char *after, bool defaulted, const char *expected)
{
    cJSON *old = job_with(before), *now = job_with(after);
    strings changes = {0};
    struct buf joined = {0};
    manifest_diff(old, now, defaulted, &changes);
    vec_each (change, &changes)
        buf_printf(&joined, "%s;", *change);
    assert_string_equal(buf_text(&joined), expected);
    buf_free(&joined);
    strings_free(&changes);
    cJSON_Delete(old);
    cJSON_Delete(now);
}

TEST(values_and_named_items)
{
    differs("image: a, resources: {limits: {cpu: '24'}}", "image: b, resources: {limits: {cpu: 24}}", true,
            "image: a -> b;");
    differs("env: [{name: A, value: x}, {name: B}, {name: C, value: c}]",
            "env: [{name: B, value: ''}, {name: A, value: x}, {name: A, value: z}, {name: D, value: ''}]", true,
            "env A: x -> z;env C: c -> (none);env D: (none) -> \"\";");
    differs("volumeMounts: [{name: v, mountPath: /a}]", "volumeMounts: [{name: v, mountPath: /b}]", true,
            "volumeMounts: /a -> (none);volumeMounts: (none) -> /b;");
    differs("args: [a]", "args: [a, b]", true, "args: [\"a\"] -> [\"a\",\"b\"];");
}

TEST(defaults_count_only_when_both_have_them)
{
    differs("imagePullPolicy: Always", "", true, "imagePullPolicy: Always -> (none);");
    differs("imagePullPolicy: Always", "", false, "");
}

TEST(scripts_by_their_lines)
{
    differs("command: [sh, \"a\\n b\\nc\"]", "command: [sh, \"a\\n d\\nc\\nc\"]", true,
            "command: 1 line removed, 2 added;  - b;  + d;  + c;");
    differs("command: [\"a\\nb\"]", "command: [\"b\\na\"]", true, "command: the same lines in another order;");
}

TEST(secrets_show_as_changed_but_not_what_to)
{
    differs("env: [{name: HF_TOKEN, value: sesame1}], args: [sesame1]",
            "env: [{name: HF_TOKEN, value: sesame2}], args: [sesame2]", true,
            "env HF_TOKEN: *** -> ***;args: *** -> ***;");
}

TEST(a_variable_is_set_wherever_it_is_used)
{
    cJSON *job = job_with("env: [{name: A, valueFrom: {}}, {name: B}]}, {name: b}, {name: c, env: [{name: A}]");
    cJSON *containers = json_at(job, "spec.template.spec.containers");
    manifest_set_env(job, containers->child, "A", "1");
    manifest_set_env(job, containers->child, "B", NULL);
    manifest_set_env(job, containers->child, "C", "");
    char *printed = cJSON_PrintUnformatted(containers);
    assert_string_equal(printed,
                        "[{\"name\":\"a\",\"env\":[{\"name\":\"A\",\"value\":\"1\"},{\"name\":\"C\",\"value\":\"\"}]},"
                        "{\"name\":\"b\"},{\"name\":\"c\",\"env\":[{\"name\":\"A\",\"value\":\"1\"}]}]");
    cJSON_free(printed);
    cJSON_Delete(job);
}

TEST(json_keeps_what_yaml_would_take_for_a_line_break)
{
    static const char text[] = "{\"kind\": \"Job\", \"metadata\": {\"name\": \"a\\u0085 \xc2\x85 b\"}, "
                               "\"spec\": {\"template\": {\"spec\": {\"containers\": [{}]}}}}";
    struct manifest manifest;
    assert_true(manifest_parse(&manifest, "job", slice_of(text), &(struct error){0}));
    assert_string_equal(json_text(manifest.job, "metadata.name"), "a\xc2\x85 \xc2\x85 b");
    manifest_free(&manifest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_named_items),
        cmocka_unit_test(defaults_count_only_when_both_have_them),
        cmocka_unit_test(scripts_by_their_lines),
        cmocka_unit_test(secrets_show_as_changed_but_not_what_to),
        cmocka_unit_test(a_variable_is_set_wherever_it_is_used),
        cmocka_unit_test(json_keeps_what_yaml_would_take_for_a_line_break),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
