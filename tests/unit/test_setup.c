/* What a diff says of two Jobs' manifests. */
#include "analysis/diff.h"
#include "unit.h"

static cJSON *job(const char *container)
{
    char *text = mem_printf("{\"spec\":{\"template\":{\"spec\":{\"containers\":[{%s}]}}}}", container);
    cJSON *manifest = cJSON_Parse(text);
    free(text);
    assert_non_null(manifest);
    return manifest;
}

/* The changes as "name:base>new;", for the caller to free. */
static char *changes(const char *base, const char *new)
{
    struct run *run = run_new();
    cJSON *before = job(base), *after = job(new);
    struct diff *diff = diff_runs((struct diff_side){run, {before}}, (struct diff_side){run, {after}});
    struct buf text = {0};
    assert_true(diff->env_compared);
    vec_each (change, &diff->setup)
        buf_printf(&text, "%s:%s>%s;", change->name, change->base ? change->base : "-",
                   change->new ? change->new : "-");
    diff_free(diff);
    cJSON_Delete(before);
    cJSON_Delete(after);
    run_free(run);
    return buf_take(&text);
}

static void assert_changes(const char *base, const char *new, const char *expected)
{
    char *found = changes(base, new);
    assert_string_equal(found, expected);
    free(found);
}

#define ENV(name, value) "{\"name\":\"" name "\",\"value\":\"" value "\"}"

TEST(variables_are_compared_by_name)
{
    assert_changes("\"env\":[" ENV("A", "1") "," ENV("B", "2") "," ENV("GONE", "x") "]",
                   "\"env\":[" ENV("B", "3") "," ENV("A", "1") ",{\"name\":\"EMPTY\"}]", "B:2>3;GONE:x>-;EMPTY:->;");
    assert_changes("\"image\":\"a:1\"", "\"image\":\"a:2\"", "image:a:1>a:2;");
}

TEST(a_secret_is_said_to_differ_and_is_not_shown)
{
    assert_changes("\"env\":[" ENV("HF_TOKEN", "first") "]", "\"env\":[" ENV("HF_TOKEN", "second") "]",
                   "HF_TOKEN:***>***;");
    assert_changes("", "\"env\":[" ENV("HF_TOKEN", "second") "]", "HF_TOKEN:->***;");
    assert_changes("\"env\":[" ENV("HF_TOKEN", "first") "]",
                   "\"env\":[{\"name\":\"HF_TOKEN\",\"valueFrom\":{\"secretKeyRef\":{\"name\":\"hf\",\"key\":\"t\"}}}]",
                   "HF_TOKEN:***>(secretKeyRef hf/t);");
    char *found = changes("", "\"env\":[" ENV("REPO", "https://me:hunter2@example.com/r\\u001b[2J") "]");
    assert_contains(found, "example.com/r;");
    assert_null(strstr(found, "hunter2"));
    free(found);
}

TEST(a_script_is_said_to_differ_by_its_size_and_checksum)
{
    char *found = changes("\"command\":[\"sh\",\"-c\",\"a\\nb\"]", "\"command\":[\"sh\",\"-c\",\"a\\nb\\nc\"]");
    assert_contains(found, "script:2 lines, #");
    assert_contains(found, ">3 lines, #");
    free(found);
    assert_changes("\"command\":[\"sh\",\"-c\",\"a\"]", "\"command\":[\"sh\",\"-c\"],\"args\":[\"a\"]", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_are_compared_by_name),
        cmocka_unit_test(a_secret_is_said_to_differ_and_is_not_shown),
        cmocka_unit_test(a_script_is_said_to_differ_by_its_size_and_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
