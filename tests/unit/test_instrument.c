#include "unit.h"

#include "action/instrument/instrument.h"
#include "base/text.h"

#define PRELUDE_END "# rftop --instrument ends\n"

static cJSON *job_with(const char *containers)
{
    char *text = mem_printf("{\"spec\": {\"template\": {\"spec\": {\"containers\": [%s]}}}}", containers);
    cJSON *job = cJSON_Parse(text);
    free(text);
    assert_non_null(job);
    return job;
}

static cJSON *first_command(const cJSON *job)
{
    return json_at(cJSON_GetArrayItem(json_at(job, "spec.template.spec.containers"), 0), "command");
}

/* Also requires that adding twice changes nothing, and that removing gives back the very Job. */
static void expect_round_trip(cJSON *job)
{
    cJSON *original = cJSON_Duplicate(job, true);
    struct error error = {0};
    strings changes = {0};
    assert_false(instrument_present(job));
    assert_true(instrument_add(job, NULL, &error));
    assert_true(instrument_present(job));
    cJSON *again = cJSON_Duplicate(job, true);
    assert_true(instrument_add(again, &changes, &error));
    assert_int_equal(changes.count, 0);
    assert_true(cJSON_Compare(job, again, true));
    instrument_remove(again, NULL);
    assert_true(cJSON_Compare(original, again, true));
    cJSON_Delete(again);
    cJSON_Delete(original);
}

/* In `marked`, "^" stands where " --line-buffered" should be added, and "%" where the hook's folder should. */
static void expect_rewrite(const char *marked)
{
    struct buf before = {0}, after = {0};
    buf_add_text(&before, "torchrun x\n");
    buf_add_text(&after, "torchrun x\n");
    for (const char *at = marked; *at; at++) {
        buf_add(&before, at, !strchr("^%", *at));
        buf_printf(&after, "%s",
                   *at == '^'   ? " --line-buffered"
                   : *at == '%' ? "${RFTOP_HOOK:+$RFTOP_HOOK:}"
                                : (char[]){*at, 0});
    }
    cJSON *job = job_with("{\"command\": [\"/bin/bash\", \"-ec\"]}");
    cJSON_AddItemToArray(first_command(job), cJSON_CreateString(before.data));
    expect_round_trip(job);
    char *script = cJSON_GetArrayItem(first_command(job), 2)->valuestring, *end = strstr(script, PRELUDE_END);
    assert_string_equal(end + strlen(PRELUDE_END), after.data);
    *end = '\0';
    assert_null(strstr(script, "$$")); /* the kubelet would rewrite these */
    assert_null(strstr(script, "$("));
    cJSON_Delete(job);
    buf_free(&before);
    buf_free(&after);
}

TEST(greps_that_read_a_pass_from_tee_are_line_buffered)
{
    expect_rewrite("run 2>&1 | tee a.txt | grep^ -iE \"T5:|block +[0-9]\" || echo FAILED");
    expect_rewrite(
        "run \\\n  2>&1 | tee \"$dir/a b\" \\\n  | grep^ x\nrun |& tee b |\n  LC_ALL=C grep^ y | grep^ -v z");
    expect_rewrite("pass() { run | tee \"$1\" | grep^ x; }\nfor i in 1 2; do (run | tee $i | grep^ x | tee y); done");
    expect_rewrite("( run | tee a | grep^ x ) 2>&1 | tee all");
    expect_rewrite("run | tee a | grep --line-buffered x; run | tee b | grep^ x");
}

TEST(other_greps_are_left_alone)
{
    expect_rewrite("grep x clean.txt | head -3; run | grep x; tee a </dev/null | grep x");
    expect_rewrite("run | tee a | grep x | head -3; run | tee a | grep x | grep -m1 y; run | tee a | grep -q x");
    expect_rewrite("{ run | tee a | grep x; } | head; fps=$(run | tee a | grep x)");
    expect_rewrite("# run | tee a | grep x\necho 'run | tee a | grep x'\ncat <<END\nrun | tee a | grep x\nEND\n");
}

TEST(the_hook_stays_on_a_path_that_the_script_sets)
{
    expect_rewrite("export PYTHONPATH=%/repo:$PYTHONPATH; A=1 PYTHONPATH=%\"$PWD\" run; env -u A PYTHONPATH=%x run");
    expect_rewrite("export PYTHONPATH=; PYTHONPATH='' run; echo PYTHONPATH=x; MY_PYTHONPATH=x run");
}

TEST(the_script_may_be_anywhere_in_command_and_args)
{
    static const char *const containers[] = {
        "{\"command\": [\"sh\", \"-c\"], \"args\": [\"torchrun x\"]}",
        "{\"args\": [\"tini\", \"--\", \"bash\", \"-euo\", \"pipefail\", \"-c\", \"torchrun x\", \"name\"]}",
        "{\"command\": [\"sh\", \"-c\", \"sleep 9\"]}, {\"command\": [\"bash\", \"-lc\", \"x | tee a | grep b\"]}",
    };
    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        cJSON *job = job_with(containers[i]);
        expect_round_trip(job);
        cJSON_Delete(job);
    }
}

TEST(what_is_not_understood_is_declined_and_untouched)
{
    static const char *const cases[][2] = {
        {"", "no container's command"},
        {"{\"command\": [\"torchrun\", \"x.py\"]}", "no container's command"},
        {"{\"command\": [\"bash\", \"run.sh\"]}", "no container's command"},
        {"{\"command\": [\"bash\", \"-c\", 7]}", "no container's command"},
        {"{\"command\": [\"bash\", \"-c\", \"./run.sh # torchrun\"]}", "starts no ranks"},
        {"{\"command\": [\"sh\", \"-c\", \"torchrun\"]}, {\"command\": [\"sh\", \"-c\", \"torchrun\"]}",
         "more than one"},
        {"{\"command\": [\"sh\", \"-c\", \"RFTOP_HOOK=x torchrun\"]}", "earlier prelude"},
        {"{\"command\": [\"sh\", \"-c\", \"torchrun 3>a 4>a 5>a 6>a 7>a 8<a >&9\"]}", "every descriptor"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cJSON *job = job_with(cases[i][0]), *original = cJSON_Duplicate(job, true);
        struct error error = {0};
        assert_false(instrument_add(job, NULL, &error));
        assert_contains(error.message, cases[i][1]);
        assert_true(cJSON_Compare(job, original, true));
        cJSON_Delete(job);
        cJSON_Delete(original);
    }
}

TEST(a_script_is_not_grown_past_what_can_be_started)
{
    for (int length = 119000; length <= 131000; length += 3000) {
        char *container = mem_printf("{\"command\": [\"sh\", \"-c\", \"torchrun %0*d\"]}", length, 0);
        cJSON *job = job_with(container);
        struct error error = {0};
        assert_int_equal(instrument_add(job, NULL, &error), length == 119000);
        assert_in_range(strlen(cJSON_GetArrayItem(first_command(job), 2)->valuestring), 1, (128 << 10) - 1);
        cJSON_Delete(job);
        free(container);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greps_that_read_a_pass_from_tee_are_line_buffered),
        cmocka_unit_test(other_greps_are_left_alone),
        cmocka_unit_test(the_hook_stays_on_a_path_that_the_script_sets),
        cmocka_unit_test(the_script_may_be_anywhere_in_command_and_args),
        cmocka_unit_test(what_is_not_understood_is_declined_and_untouched),
        cmocka_unit_test(a_script_is_not_grown_past_what_can_be_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
